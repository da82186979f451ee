package check

import (
	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/kinds"
)

// A Dialect is a language of expressions.
type Dialect string

// The dialects, as messages and the settings name them.
const (
	Jinja     Dialect = "Jinja"
	Expr      Dialect = "expr"
	Pongo2    Dialect = "pongo2"
	Govaluate Dialect = "govaluate"
	Casbin    Dialect = "govaluate-casbin"
)

// An Expression is a tree whose spans are in a snippet.
type Expression struct {
	Snippet
	Root    ast.Node
	Dialect Dialect
	// Values is nil if the host knows nothing of its variables.
	Values Values
}

// Values is what a host knows of the parts of an expression without running it.
type Values interface {
	KindOf(n ast.Node) kinds.Kind
	// HasText reports whether any written text that the part may be made of is as wanted.
	HasText(n ast.Node, wanted func(string) bool) bool
}

// EachExpression makes an expression an [ExpressionSource] of itself.
func (e Expression) EachExpression(visit func(Expression)) {
	visit(e)
}
