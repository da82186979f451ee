package equivalence

import (
	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/tojinja"
)

// Spelling gives one text for all the expressions that are the [Rules.Same] as n.
func (r Rules) Spelling(n ast.Node, readWhole bool) string {
	return tojinja.Print(r.normal(n, readWhole), tojinja.Style{})
}
