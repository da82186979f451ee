package rules

import (
	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/kinds"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

// ofOperators judges an operator that has another for an operand.
func (c *groupingCheck) ofOperators(n *ast.Binary) *grouping {
	if tree.IsLogical(n.Op) {
		if g := c.ofLogic(n); g != nil {
			return g
		}
	}
	if inner, ok := n.Left.(*ast.Binary); ok {
		if likelihood, mixed := c.mixes(n, inner); mixed {
			return leftFirst(n, inner).with(likelihood, "")
		}
		if earlier := binary(inner.Left, ast.Otherwise); earlier != nil && n.Op == ast.Otherwise && inner.Op == ast.Then {
			return leftFirst(n, earlier).with(likelyWrong, "the first result is taken for a condition")
		}
	}
	if inner, ok := n.Right.(*ast.Binary); ok {
		if likelihood, mixed := c.mixes(n, inner); mixed {
			return rightFirst(n, inner).with(likelihood, "")
		}
	}
	if prefix, ok := n.Left.(*ast.Unary); ok && mayCover(prefix.Op, n.Op) {
		return &grouping{actual: prefix.Span, other: spanning(prefix.X, n)}
	}
	return nil
}

// mixes reports whether an operator should have brackets where it is an operand of another.
func (c *groupingCheck) mixes(outer, inner *ast.Binary) (likelihood, bool) {
	switch a, b := outer.Op, inner.Op; {
	case a == ast.Otherwise && b == ast.Then, a == ast.Then && b == ast.Otherwise: // the : that follows has the finding
		return 0, false
	case a == ast.Coalesce: // a default is meant for one operand
		return likelyWrong, b != a
	case b == ast.Coalesce && (a == ast.Then || a == ast.Otherwise):
		return doubtful, true
	case b == ast.Coalesce:
		return unfamiliar, true
	case a == ast.Then || a == ast.Otherwise:
		return likelyWrong, b == ast.Then || b == ast.Otherwise
	case a == ast.Add && b == ast.Concat:
		return likelyWrong, c.typeOf(outer.Left) == kinds.Number || c.typeOf(outer.Right) == kinds.Number
	case a == ast.BitXor && tree.IsArithmetic(b), a == ast.Subtract && b == ast.Concat:
		return likelyWrong, true
	case a == ast.Power && b == a && inner == outer.Right: // as in mathematics
		return unfamiliar, true
	case tree.IsComparison(a) && tree.IsComparison(b) && b.Orders() && (a == ast.Equal || a == ast.NotEqual): // as in C
		return unfamiliar, true
	default:
		return likelyWrong, a == ast.Power && b == a || tree.IsComparison(a) && tree.IsComparison(b) ||
			a != b && tree.IsBitwise(a) && tree.IsBitwise(b)
	}
}

// mayCover reports whether a reader may take a prefix to apply to the result of the operator that follows it.
func mayCover(prefix, op ast.Op) bool {
	if prefix == ast.Negate {
		return op == ast.Power
	}
	return prefix == ast.Not && (tree.IsComparison(op) || tree.IsArithmetic(op))
}

// ofPrefix judges a prefix that applies to the result of an operator or a filter.
func (c *groupingCheck) ofPrefix(n *ast.Unary) *grouping {
	if inner, ok := n.X.(*ast.Binary); ok {
		if n.Op == ast.Not && c.Dialect == check.Jinja ||
			n.Op != ast.Not && inner.Op != ast.Power && inner.Op != ast.Coalesce {
			return nil
		}
		return &grouping{actual: inner.Span, other: spanning(n, inner.Left), likelihood: unfamiliar}
	}
	switch p := pipelineOf(n.X); {
	case p == nil:
	case n.Op == ast.Negate:
		return p.reaching(n).with(doubtful, "")
	case n.Op == ast.Not && c.Dialect == check.Jinja:
		return c.ofFilteredNegation(n, p)
	}
	return nil
}

// ofPipe judges expr's a + b | f(), where the pipe takes all that is before it, unlike Jinja's.
func ofPipe(n *ast.Pipe) *grouping {
	if sum, ok := n.X.(*ast.Binary); ok && sum.Op != ast.Coalesce {
		return &grouping{actual: sum.Span, other: spanning(sum.Right, n), likelihood: doubtful}
	}
	return nil
}
