package govaluate

import (
	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

// coalesce translates ?? and the : of a ternary, which are one operator to govaluate.
//
//	c ? 1 : y    c ? 1.0 : y
//	c ? x : y    (c ? x : nil) ?? y, since a nil x falls through
func (t *translator) coalesce(n *ast.Binary, u use) term {
	if then, ok := n.Left.(*ast.Binary); ok && then.Op == ast.Then && !t.kindsOf(then.Right).may(Nil) {
		return t.choose(then, n.Right, u)
	}
	first := u.like(t.kindsOf(n.Right))
	first.need |= Nil
	first.float = u.float && !t.kindsOf(n.Left).may(Other)
	second := u.perhaps()
	second.float = first.float || u.float && !t.kindsOf(n.Right).may(Other)
	left := t.term(n.Left, first)
	right := t.term(n.Right, second)
	return term{
		node: tree.Infix(left.node, ast.Coalesce, right.node), kinds: left.kinds&^Nil | right.kinds,
		bits: intBits(left, right), opaque: left.opaque && right.opaque, mistyped: left.mistyped || right.mistyped,
	}
}

// choose translates c ? x, with otherwise as its value when c is false.
func (t *translator) choose(n *ast.Binary, otherwise ast.Node, u use) term {
	condition := t.term(n.Left, u.operand(Bool))
	then := t.term(n.Right, u.perhaps())
	other := term{node: otherwise, kinds: Nil}
	if _, omitted := otherwise.(*ast.Nil); !omitted {
		other = t.term(otherwise, u.perhaps())
	}
	// expr's checker gives the whole the type of the first branch, and then compares ints by a path that fails on floats.
	if then.kinds == Number && !then.opaque && !other.whole {
		then = t.toFloat(then)
	}
	kinds := then.kinds | other.kinds
	return term{
		node: &ast.Conditional{Cond: condition.node, Then: then.node, Else: other.node}, kinds: kinds,
		bits: intBits(then, other), whole: then.whole && other.whole, mistyped: !kinds.single(),
	}
}

func intBits(terms ...term) (size int) {
	for _, x := range terms {
		if x.kinds.may(Number) {
			size = max(size, x.bits)
		}
	}
	return size
}
