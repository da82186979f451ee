package rules

import (
	"fmt"
	"slices"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/source"
)

func (c *groupingCheck) reportChain(chain *ast.Chain) {
	e := c.Expression
	and := map[check.Dialect]string{check.Jinja: " and ", check.Expr: " && "}[e.Dialect]
	var edits []source.Edit
	for _, middle := range chain.Operands[1 : len(chain.Operands)-1] {
		if text := middle.Range().In(e.Value); binary(middle, ast.Coalesce) != nil { // expr refuses ?? beside &&
			edits = append(edits, check.Wrap(middle, "(", ")"+and+"("+text+")")...)
		} else {
			edits = append(edits, check.Wrap(middle, "", and+text)[1])
		}
	}
	spelt, _ := source.ApplyWithin(chain.In(e.Value), chain.Start, edits) // insertions do not overlap
	d := check.Diagnostic{
		Place:  e.At(chain.Span),
		Advice: "write the comparisons apart",
		Message: fmt.Sprintf(
			"%s reads this as `%s`, and not as `(%s)%s`",
			e.Dialect,
			check.Shorten(spelt),
			e.Brief(spanning(chain, chain.Operands[1])),
			" "+check.Shorten(e.Value[chain.Operands[1].Range().End:chain.End]),
		),
	}
	if comparesAResult(chain) {
		d.Advice = "write the second reading, or write the comparisons apart if that was meant"
	} else {
		d.Minor = true
	}
	c.pass.Report(d)
}

// comparesAResult reports whether a chain is no range or run of equal values, as x in l == false is not.
func comparesAResult(chain *ast.Chain) bool {
	if is[*ast.Bool](chain.Operands[len(chain.Operands)-1]) {
		return true
	}
	isMembership := func(op ast.Op) bool { return op == ast.In || op == ast.NotIn }
	return isMembership(chain.Ops[0]) && !isMembership(chain.Ops[1]) ||
		chain.Ops[0].Orders() && slices.Contains([]ast.Op{ast.Equal, ast.NotEqual}, chain.Ops[1]) &&
			isConstant(chain.Operands[1])
}
