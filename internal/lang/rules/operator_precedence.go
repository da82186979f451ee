package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

var operatorPrecedence = &check.Rule{
	Name:     "operator-precedence",
	Severity: check.Warning,
	Summary:  "Grouping that differs between dialects, or that readers get wrong",
	Doc: check.Doc(`
Reports ´-a ** 2´, ´a ** b ** c´, ´a or b and c´, ´not a == b´, ´a + b | string´, ´a ~ b + 1´, chained comparisons, nested ternaries,
´??´ beside another operator, and govaluate's mixed bit operators. The fix brackets today's reading; a chain such as ´a < b < c´
becomes two comparisons, unless ´b´ may be another value when it is read again.

The clear idioms are left alone: ´a | int + b | int´, ´'v' + n | string´, ´a + b | default([])´, ´not x | bool´ and ´a + b * c´.
´not x in y´ is only a note.`),
	Example: `-- site.yml --
- hosts: all
  vars: {forced: false, ready: true, approved: true}
  tasks:
    - debug: {msg: deploying}
      when: forced or ready and approved
`,
	LocalFix: true,
	Run: check.On(func(p *check.Pass, subject check.ExpressionSource) {
		subject.EachExpression(func(e check.Expression, varies func(ast.Node) bool) { checkGroupings(p, e, varies) })
	}),
}

func checkGroupings(p *check.Pass, e check.Expression, varies func(ast.Node) bool) {
	var continued ast.Node
	ast.Walk(e.Root, func(n ast.Node) bool {
		if chain, ok := n.(*ast.Chain); ok {
			reportChain(p, e, chain, varies)
		} else if g, ok := ambiguity(e, n); ok && n != continued {
			reportGrouping(p, e, n, g)
		}
		if choice, ok := n.(*ast.Conditional); ok { // a run of alternatives is one finding
			continued = choice.Else
		}
		return true
	})
}

// A grouping is the part of a node that binds first, and the part that a reader may take to.
type grouping struct {
	actual, other ast.Span
	minor         bool
}

func spanning(first, last ast.Node) ast.Span {
	return ast.Span{Start: first.Range().Start, End: last.Range().End}
}

// leftFirst and rightFirst describe an operator that has another for an operand.
func leftFirst(outer, inner *ast.Binary) (grouping, bool) {
	return grouping{actual: inner.Span, other: spanning(inner.Right, outer)}, true
}

func rightFirst(outer, inner *ast.Binary) (grouping, bool) {
	return grouping{actual: inner.Span, other: spanning(outer, inner.Left)}, true
}

func reportGrouping(p *check.Pass, e check.Expression, n ast.Node, g grouping) {
	reading := func(part ast.Span) string {
		whole := n.Range()
		before := e.Value[whole.Start:part.Start]
		after := e.Value[part.End:whole.End]
		bracketed := "(" + check.Shorten(part.In(e.Value)) + ")"
		return check.Shorten(before) + blankAtEnd(before) + bracketed + blankAtStart(after) + check.Shorten(after)
	}
	message := fmt.Sprintf("%s reads this as `%s`", e.Dialect, reading(g.actual))
	if g.other != (ast.Span{}) {
		message += fmt.Sprintf(", and not as `%s`", reading(g.other))
	}
	edits := check.Wrap(g.actual, "(", ")")
	for choice, ok := n.(*ast.Conditional); ok; choice, ok = choice.Else.(*ast.Conditional) {
		if next, ok := choice.Else.(*ast.Conditional); ok && next.Span != g.actual {
			edits = append(edits, check.Wrap(next, "(", ")")...)
		}
	}
	p.Report(check.Diagnostic{
		Place:   e.At(n.Range()),
		Message: message,
		Minor:   g.minor,
		Advice:  "bracket the first reading, or the second if that was meant",
		Fix:     e.Edit(edits...),
	})
}

const blanks = " \t\r\n"

// blankAtStart and blankAtEnd give the blank that shortening a text would lose, if it has one.
func blankAtStart(text string) string {
	if strings.TrimLeft(text, blanks) != text {
		return " "
	}
	return ""
}

func blankAtEnd(text string) string {
	if strings.TrimRight(text, blanks) != text {
		return " "
	}
	return ""
}

func ambiguity(e check.Expression, n ast.Node) (grouping, bool) {
	switch n := n.(type) {
	case *ast.Binary:
		return ambiguousOperator(e.Dialect, n)
	case *ast.Unary:
		return ambiguousPrefix(e.Dialect, n)
	case *ast.Conditional:
		return ambiguousConditional(e.Dialect, n)
	case *ast.Filter:
		if sign, ok := n.X.(*ast.Unary); ok && !tree.IsLiteral(sign.X) {
			return grouping{actual: sign.Span, other: spanning(sign.X, n)}, true
		}
	case *ast.Pipe:
		if sum, ok := n.X.(*ast.Binary); ok && sum.Op != ast.Coalesce {
			return grouping{actual: sum.Span, other: spanning(sum.Right, n)}, true
		}
	}
	return grouping{}, false
}

// mixes reports whether an operator should have brackets where it is an operand of another.
func mixes(outer, inner *ast.Binary) bool {
	switch a, b := outer.Op, inner.Op; {
	case a == ast.Otherwise && b == ast.Then, a == ast.Then && b == ast.Otherwise: // the : that follows has the finding
		return false
	case a == ast.Coalesce || b == ast.Coalesce:
		return a != b
	case a == ast.Then || a == ast.Otherwise:
		return b == ast.Then || b == ast.Otherwise
	case a == ast.Add && b == ast.Concat:
		return slices.ContainsFunc([]ast.Node{outer.Left, outer.Right}, tree.IsNumber)
	case a == ast.BitXor && tree.IsArithmetic(b), a == ast.Subtract && b == ast.Concat:
		return true
	default:
		return a == ast.Power && b == a || tree.IsComparison(a) && tree.IsComparison(b) ||
			a != b && (tree.IsLogical(a) && tree.IsLogical(b) || tree.IsBitwise(a) && tree.IsBitwise(b))
	}
}

// mayCover reports whether a reader may take a prefix to apply to the result of the operator that follows it.
func mayCover(prefix, op ast.Op) bool {
	if prefix == ast.Negate {
		return op == ast.Power
	}
	return prefix == ast.Not && (tree.IsComparison(op) || tree.IsArithmetic(op))
}

func ambiguousOperator(written check.Dialect, n *ast.Binary) (grouping, bool) {
	if inner, ok := n.Left.(*ast.Binary); ok && mixes(n, inner) {
		return leftFirst(n, inner)
	} else if ok && n.Op == ast.Otherwise && inner.Op == ast.Then {
		if earlier, ok := inner.Left.(*ast.Binary); ok && earlier.Op == ast.Otherwise {
			return leftFirst(n, earlier)
		}
	}
	if inner, ok := n.Right.(*ast.Binary); ok && mixes(n, inner) {
		return rightFirst(n, inner)
	}
	if prefix, ok := n.Left.(*ast.Unary); ok && mayCover(prefix.Op, n.Op) {
		return grouping{actual: prefix.Span, other: spanning(prefix.X, n)}, true
	}
	subject := tree.SubjectOf(n.Right)
	if tree.IsArithmetic(n.Op) && subject != n.Right && !isClearFilter(n) && written != check.Expr {
		return grouping{actual: n.Right.Range(), other: spanning(n, subject)}, true
	}
	return grouping{}, false
}

// isClearFilter reports whether nobody would take the filters on the right of an operator to be for its result.
func isClearFilter(n *ast.Binary) bool {
	var names []string
	for filter, ok := n.Right.(*ast.Filter); ok; filter, ok = filter.X.(*ast.Filter) {
		names = append(names, jinjanames.Short(filter.Name))
	}
	if len(names) == 0 {
		return false
	}
	isAmong := func(name, list string) bool { return slices.Contains(strings.Fields(list), name) }
	only := func(allowed string) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return !isAmong(name, allowed) })
	}
	outermost := names[0]
	innermost := names[len(names)-1]
	// Such a filter makes an operand of what would be none.
	if only("default d") || n.Op == ast.Concat && only("default d string") ||
		n.Op != ast.Add && isAmong(innermost, "length count join to_json dict2items items2dict") {
		return true
	}
	operands := []ast.Node{n.Left}
	for inner, ok := n.Left.(*ast.Binary); ok && tree.IsArithmetic(inner.Op); inner, ok = inner.Left.(*ast.Binary) {
		operands = append(operands, inner.Left, inner.Right)
	}
	return slices.ContainsFunc(operands, func(operand ast.Node) bool {
		_, filtered := ast.Unparen(operand).(*ast.Filter)
		filtered = filtered || only("int float") && len(ast.All[*ast.Filter](operand)) > 0
		_, isText := operand.(*ast.String)
		return filtered ||
			tree.IsLiteral(operand) && only("default d string int float length count list") ||
			isText && isAmong(outermost, "join to_json quote basename dirname first last")
	})
}

func ambiguousPrefix(written check.Dialect, n *ast.Unary) (grouping, bool) {
	if inner, ok := n.X.(*ast.Binary); ok && (inner.Op == ast.Power || inner.Op == ast.Coalesce || n.Op == ast.Not) {
		return grouping{
			actual: inner.Span,
			other:  spanning(n, inner.Left),
			minor:  written == check.Jinja && inner.Op == ast.In,
		}, true
	}
	if subject := tree.SubjectOf(n.X); n.Op == ast.Negate && subject != n.X {
		return grouping{actual: n.X.Range(), other: spanning(n, subject)}, true
	}
	return grouping{}, false
}

func ambiguousConditional(written check.Dialect, n *ast.Conditional) (grouping, bool) {
	if inner, ok := n.Else.(*ast.Conditional); ok {
		first := inner.Cond
		if written == check.Jinja {
			first = inner.Then
		}
		return grouping{actual: inner.Span, other: spanning(n, first)}, true
	}
	if inner, ok := n.Then.(*ast.Conditional); ok {
		if written == check.Jinja {
			return grouping{actual: inner.Span, other: spanning(inner.Cond, n)}, true
		}
		return grouping{actual: inner.Span}, true
	}
	return grouping{}, false
}
