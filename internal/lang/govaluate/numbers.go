package govaluate

import (
	"math"
	"math/bits"
	"strings"
	"time"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

// Every govaluate number is a float64. Ints give the same answers up to exactBits, and read better,
// so a term is made a float only where its type shows or it may grow past that.
const (
	exactBits    = 53
	variableBits = 26
	dateBits     = 36
)

func literal(value float64) term {
	if value != math.Trunc(value) || value >= 1<<exactBits {
		return term{node: &ast.Float{Value: value}, kinds: Number}
	}
	return term{
		node:  &ast.Int{Value: int64(value)},
		kinds: Number,
		bits:  max(1, bits.Len64(uint64(value))),
		whole: true,
	}
}

// constant gives the value of a number literal, which is never negative.
func constant(n ast.Node) (float64, bool) {
	number, ok := ast.Unparen(n).(*ast.Float)
	if !ok {
		return 0, false
	}
	return number.Value, true
}

func isPositive(n ast.Node) bool {
	value, _ := constant(n)
	return value > 0
}

func (t *translator) date(n *ast.Time) term {
	return term{node: unixSeconds(t.builtin("date", dateArguments(n)...)), kinds: Number, bits: dateBits}
}

func unixSeconds(date ast.Node) ast.Node { return &ast.Call{Func: &ast.Member{X: date, Name: "Unix"}} }

func dateArguments(n *ast.Time) []ast.Node {
	args := []ast.Node{text(n.Text)}
	if n.Layout != time.RFC3339 {
		args = append(args, text(n.Layout))
	}
	if !strings.Contains(n.Layout, "07") { // no offset, so govaluate takes the host's zone
		args = append(args, text("Local"))
	}
	return args
}

// floatLiteral respells 2 as 2.0 and -2 as -2.0. It returns nil for anything else.
func floatLiteral(n ast.Node) ast.Node {
	switch n := ast.Unparen(n).(type) {
	case *ast.Int:
		return &ast.Float{Value: float64(n.Value)}
	case *ast.Unary:
		if x := floatLiteral(n.X); x != nil {
			return &ast.Unary{Op: n.Op, X: x}
		}
	}
	return nil
}

// toFloat makes x a float64 if it is a number, and leaves any other value as it is.
func (t *translator) toFloat(x term) term {
	if x.bits == 0 || !x.kinds.may(Number) {
		return x
	}
	switch respelt := floatLiteral(x.node); {
	case respelt != nil:
		return term{node: respelt, kinds: Number}
	case x.kinds == Number:
		return term{node: t.builtin("float", x.node), kinds: Number}
	case t.spellWidening && isRead(x.node):
		t.spelt++
		choice := &ast.Conditional{Cond: t.hasIntType(x.node, ast.In), Then: t.builtin("float", x.node), Else: x.node}
		return term{node: &ast.Paren{X: choice}, kinds: x.kinds, mistyped: true}
	default:
		return t.widen(x)
	}
}

// widen also hides the type of x from expr's checker.
func (t *translator) widen(x term) term {
	return term{node: t.library("widen", x.node), kinds: x.kinds, opaque: true}
}

func (t *translator) hasIntType(x ast.Node, op ast.Op) ast.Node {
	return tree.Infix(t.builtin("type", x), op, listOf(text("int"), text("uint")))
}

// eitherFloat makes one of two operands a float, which is enough for their result.
func (t *translator) eitherFloat(left, right term) (term, term) {
	switch {
	case left.bits == 0 || right.bits == 0:
		return left, right
	case floatLiteral(right.node) != nil:
		return left, t.toFloat(right)
	default:
		return t.toFloat(left), right
	}
}

func (t *translator) negate(n *ast.Unary, u use) term {
	operand := u.operand(Number).withSign(u.signed)
	operand.float = u.float || u.signed && !isPositive(n.X)
	x := t.term(n.X, operand)
	if !x.whole && !u.base {
		x = t.toFloat(x) // expr's minus wraps around on an unsigned variable
	}
	x.node = &ast.Unary{Op: ast.Negate, X: x.node}
	return x
}

// arithmetic translates +, - and * of two numbers.
func (t *translator) arithmetic(n *ast.Binary, u use) term {
	operand := u.operand(Number).withSign(u.signed)
	left := t.term(n.Left, operand)
	right := t.term(n.Right, operand)
	size := max(left.bits, right.bits)
	float := u.float
	if n.Op == ast.Multiply {
		square := isRead(n.Left) && isRead(n.Right) && keyOf(n.Left) == keyOf(n.Right)
		size = left.bits + right.bits
		float = float || size > exactBits || u.signed && !square && !isPositive(n.Left) && !isPositive(n.Right)
	}
	if float {
		left, right = t.eitherFloat(left, right)
	}
	if left.bits == 0 || right.bits == 0 {
		size = 0
	}
	node := tree.Infix(left.node, n.Op, right.node)
	return term{node: node, kinds: Number, bits: size, whole: left.whole && right.whole}
}

// add translates +, which joins the printed forms of its operands if either is a string.
func (t *translator) add(n *ast.Binary, u use) term {
	kinds := t.kindsOf(n) & u.need
	if kinds == Number {
		return t.arithmetic(n, u)
	}
	operand := func(x, other ast.Node) term {
		need := Anything
		if !t.kindsOf(other).may(String) {
			need = String | t.kindsOf(other)&kinds&Number
		}
		return t.term(x, u.operand(need).withSign(true).like(kinds))
	}
	left := operand(n.Left, n.Right)
	right := operand(n.Right, n.Left)
	if left.kinds.single() && right.kinds.single() && (left.kinds == String || right.kinds == String) {
		return term{node: tree.Infix(t.printed(left), ast.Add, t.printed(right)), kinds: String}
	}
	t.outcome.Library = true
	if u.float && kinds.may(Number) {
		left, right = t.eitherFloat(left, right)
	}
	size := 0
	if left.bits > 0 && right.bits > 0 {
		size = max(left.bits, right.bits)
	}
	return term{node: tree.Infix(left.node, ast.Add, right.node), kinds: kinds, bits: size, opaque: true}
}

func (t *translator) printed(x term) ast.Node {
	if x.kinds == String {
		return x.node
	}
	return t.builtin("string", t.toFloat(x).node)
}

// fractional translates / and **, which give a float in expr too.
func (t *translator) fractional(n *ast.Binary, u use) term {
	_, constantRight := constant(n.Right)
	// The sign of a zero divisor, or of a zero with a negative exponent, is that of the infinity.
	first := u.operand(Number).withSign(u.signed || n.Op == ast.Power && !constantRight)
	if negated, ok := ast.Unparen(n.Left).(*ast.Unary); ok {
		first.base = n.Op == ast.Power && isRead(negated.X)
	}
	left := t.term(n.Left, first)
	right := t.term(n.Right, u.operand(Number).withSign(n.Op == ast.Divide))
	return term{node: tree.Infix(left.node, n.Op, right.node), kinds: Number}
}

func (t *translator) remainder(n *ast.Binary, u use) term {
	left := t.term(n.Left, u.operand(Number).withSign(u.signed))
	right := t.term(n.Right, u.operand(Number))
	if left.whole && right.whole && isPositive(n.Right) && !u.signed {
		return term{node: tree.Infix(left.node, ast.Remainder, right.node), kinds: Number, bits: right.bits, whole: true}
	}
	t.outcome.Library = true
	if u.float || u.signed {
		left, right = t.eitherFloat(left, right)
	}
	return term{node: tree.Infix(left.node, ast.Remainder, right.node), kinds: Number, bits: min(left.bits, right.bits)}
}

// divisible translates x % 3 == 0 to x == 3 * int(x / 3), since stock expr has % only for ints.
func (t *translator) divisible(n *ast.Binary, u use) (term, bool) {
	remainder, ok := ast.Unparen(n.Left).(*ast.Binary)
	zero, isConstant := constant(n.Right)
	if !ok || remainder.Op != ast.Remainder || !isRead(remainder.Left) || !isConstant || zero != 0 {
		return term{}, false
	}
	value, _ := constant(remainder.Right)
	divisor := literal(value)
	if value == 0 || !divisor.whole {
		return term{}, false
	}
	x := t.term(remainder.Left, u.operand(Number)).node
	quotient := t.builtin("int", tree.Infix(x, ast.Divide, divisor.node))
	return boolean(n.Op, x, tree.Infix(divisor.node, ast.Multiply, quotient)), true
}

func (t *translator) bitwise(function string, u use, operands ...ast.Node) term {
	var args []ast.Node
	for _, operand := range operands {
		x := t.term(operand, u.operand(Number))
		if !x.whole {
			x.node = t.builtin("int", x.node)
		}
		args = append(args, x.node)
	}
	return term{node: t.builtin(function, args...), kinds: Number, bits: variableBits, whole: true}
}

// shift translates << and >>, which are unsigned. Stock expr agrees only where the top bit is sure to end up clear.
func (t *translator) shift(n *ast.Binary, u use) term {
	if count, _ := constant(n.Right); n.Op == ast.ShiftRight && count >= 1 && count < 64 && isRead(n.Left) {
		x := t.bitwise("bitushr", u, n.Left, n.Right)
		t.reads[keyOf(n.Left)].Shifted = true
		return x
	}
	name := "shiftLeft"
	if n.Op == ast.ShiftRight {
		name = "shiftRight"
	}
	return term{
		node:  t.library(name, t.term(n.Left, u.operand(Number)).node, t.term(n.Right, u.operand(Number)).node),
		kinds: Number,
	}
}
