package govaluate

import (
	"regexp"
	"slices"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

func (t *translator) equal(n *ast.Binary, u use) term {
	if x, ok := t.divisible(n, u); ok {
		return x
	}
	left := t.term(n.Left, u.operand(Anything).like(t.kindsOf(n.Right)))
	right := t.term(n.Right, u.operand(Anything).like(t.kindsOf(n.Left)))
	switch {
	case (left.kinds & right.kinds).may(List) && !(left.kinds & right.kinds).may(Other):
		// To govaluate a list of ints differs from a list of floats.
		same := t.library("identical", left.node, right.node)
		if n.Op == ast.NotEqual {
			same = &ast.Unary{Op: ast.Not, X: same}
		}
		return term{node: same, kinds: Bool}
	case clash(left, right):
		return boolean(n.Op, listOf(left.node), listOf(right.node))
	default:
		return boolean(n.Op, left.node, right.node)
	}
}

// clash reports whether expr's checker might refuse to compare two terms, or pick a comparison that fails.
func clash(a, b term) bool {
	return a.mistyped || b.mistyped || !a.opaque && !b.opaque && !a.kinds.may(b.kinds)
}

func (t *translator) order(n *ast.Binary, u use) term {
	need := t.kindsOf(n.Left) & t.kindsOf(n.Right) & (Number | String)
	if need == 0 {
		panic(alwaysFails(n, "only two numbers or two strings have an order"))
	}
	left := t.term(n.Left, u.operand(need))
	right := t.term(n.Right, u.operand(need))
	if left.mistyped && right.mistyped && !need.single() {
		left = t.widen(left)
	}
	return boolean(n.Op, left.node, right.node)
}

func (t *translator) match(n *ast.Binary, u use) term {
	if pattern, ok := ast.Unparen(n.Right).(*ast.String); ok {
		if _, err := regexp.Compile(pattern.Value); err != nil {
			panic(alwaysFails(pattern, err.Error()))
		}
	}
	return boolean(n.Op, t.term(n.Left, u.operand(String)).node, t.term(n.Right, u.operand(String)).node)
}

func (t *translator) in(n *ast.Binary, u use) term {
	right := n.Right
	if paren, ok := right.(*ast.Paren); ok && t.casbin && isLiteral(paren.X) {
		right = &ast.Tuple{Span: paren.Span, Items: []ast.Node{paren.X}}
	}
	if tuple, ok := ast.Unparen(right).(*ast.Tuple); ok {
		if items := flattened(tuple); !t.kindsOf(items[0]).may(List) {
			return t.inItems(n.Left, items, u)
		}
	}
	needle := t.term(n.Left, u.operand(Anything))
	list := t.term(right, u.operand(List)).node
	switch {
	case !needle.kinds.may(Number):
	case t.casbin:
		t.outcome.FindsInts = true
	default:
		// The original converts no item of a list, so its ints never match.
		list = t.builtin("filter", list, t.hasIntType(&ast.Element{}, ast.NotIn))
	}
	if _, written := ast.Unparen(right).(*ast.Binary); written && !needle.opaque {
		needle = t.widen(needle) // the checker knows the items of a list in a branch
	}
	return boolean(ast.In, needle.node, list)
}

func isLiteral(n ast.Node) bool {
	switch n.(type) {
	case *ast.Float, *ast.String, *ast.Bool, *ast.Time:
		return true
	default:
		return false
	}
}

// inItems translates x in (a, b). expr turns a list of string literals into a map, whose lookup fails for
// any other type and takes nil for "", so that form is kept only for an x that is sure to be a string.
func (t *translator) inItems(x ast.Node, items []ast.Node, u use) term {
	needle := t.term(x, u.operand(Anything).like(t.kindsOf(items[0])))
	list := listOf()
	allText := true
	clashes := false
	for _, item := range items {
		y := t.term(item, u.operand(Anything).like(needle.kinds))
		_, isText := ast.Unparen(y.node).(*ast.String)
		list.Items = append(list.Items, ast.Unparen(y.node))
		allText = allText && isText
		clashes = clashes || clash(needle, y)
	}
	if clashes && !needle.opaque {
		needle = t.widen(needle)
	}
	switch {
	case !allText || needle.kinds == String:
		return boolean(ast.In, needle.node, list)
	case len(items) == 1:
		return boolean(ast.Equal, needle.node, list.Items[0])
	case !isRead(x):
		return boolean(ast.In, needle.node, &ast.Slice{X: list}) // evaluates x once
	case len(items) == 2:
		return boolean(ast.Or,
			tree.Infix(needle.node, ast.Equal, list.Items[0]),
			tree.Infix(needle.node, ast.Equal, list.Items[1]))
	default:
		return term{node: t.builtin("any", list, tree.Infix(&ast.Element{}, ast.Equal, needle.node)), kinds: Bool}
	}
}

// flattened gives the items of a tuple. A comma appends to a list on its left, so ((1, 2), 3) has three.
func flattened(n *ast.Tuple) []ast.Node {
	if first, ok := ast.Unparen(n.Items[0]).(*ast.Tuple); ok {
		return slices.Concat(flattened(first), n.Items[1:])
	}
	return n.Items
}

func (t *translator) tuple(n *ast.Tuple, item use) term {
	items := flattened(n)
	appends := t.kindsOf(items[0]).may(List)
	item.float = !appends
	var nodes []ast.Node
	for _, x := range items {
		nodes = append(nodes, t.term(x, item).node)
	}
	if appends {
		return term{node: t.library("commaList", nodes...), kinds: List, opaque: true}
	}
	return term{node: listOf(nodes...), kinds: List}
}
