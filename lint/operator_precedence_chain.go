package lint

import (
	"fmt"
	"slices"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/source"
)

func reportChain(p *pass, site *ansibleSite, e expression, chain *ast.Chain) {
	and := map[dialect]string{inJinja: " and ", inExpr: " && "}[e.dialect]
	var edits []source.Edit
	repeatable := true
	for _, middle := range chain.Operands[1 : len(chain.Operands)-1] {
		edits = append(edits, wrap(middle, "", and+middle.Range().In(e.value))[1])
		repeatable = repeatable && isPlain(middle) &&
			(site == nil || !variesByRead(site.project.kinds.SourcesOf(site.Site, middle)))
	}
	spelt, _ := source.ApplyWithin(chain.In(e.value), chain.Start, edits) // insertions do not overlap
	d := diagnostic{
		place:  e.at(chain.Span),
		advice: "write the comparisons apart",
		message: fmt.Sprintf(
			"%s reads this as `%s`, and not as `(%s)%s`",
			e.dialect,
			shortened(spelt),
			e.brief(spanning(chain, chain.Operands[1])),
			" "+shortened(e.value[chain.Operands[1].Range().End:chain.End]),
		),
	}
	if !standsAlone(e.root, chain) {
		edits = append(edits, wrap(chain, "(", ")")...)
	}
	if repeatable {
		d.fix = e.edit(edits...)
	}
	p.report(d)
}

// isPlain reports whether an expression only reads a variable or is a constant, so that it may be evaluated twice.
func isPlain(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.Member:
		return isPlain(n.X)
	case *ast.Index:
		return isPlain(n.X) && isPlain(n.Key)
	case *ast.Filter:
		return isPlain(n.X) && len(n.Args) == 0 && slices.Contains([]string{"int", "float", "length", "bool"}, n.Name)
	case *ast.Name, *ast.String, *ast.Int, *ast.Float, *ast.Bool, *ast.Nil:
		return true
	}
	return false
}

// standsAlone reports whether an and may take a node's place without brackets.
func standsAlone(root, n ast.Node) (alone bool) {
	ast.Walk(root, func(parent ast.Node) bool {
		switch parent := parent.(type) {
		case *ast.Paren:
			alone = alone || parent.X == n
		case *ast.Binary:
			alone = alone || parent.Op == ast.And && (parent.Left == n || parent.Right == n)
		}
		return true
	})
	return alone || root == n
}
