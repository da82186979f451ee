package toexpr

import "github.com/varmigrate/varmigrate/ast"

func pongoInfix(op ast.Op, left, right pongoValue, result pongoKinds) pongoValue {
	return pongoValue{&ast.Binary{Op: op, Left: left.node, Right: right.node}, result}
}

func pongoInteger(value int64) pongoValue { return pongoValue{&ast.Int{Value: value}, pongoInt} }

var pongoEmptyString = pongoValue{&ast.String{}, pongoString}

func (t *pongoTranslator) unary(n *ast.Unary) pongoValue {
	x := t.translate(n.X)
	switch n.Op {
	case ast.Plus:
		return x
	case ast.Not:
		return t.not(x)
	}
	result := pongoInt | x.kinds&pongoFloat
	if x.is(pongoFloat) {
		result = pongoFloat
	}
	if x.mayBe(pongoByte) {
		return t.arithmetic(ast.Multiply, pongoInteger(-1), x)
	}
	_, variable := x.node.(*ast.Name) // both engines fail unless it is a number
	t.stockIf(variable || x.is(pongoNumber))
	return pongoValue{&ast.Unary{Op: ast.Negate, X: x.node}, result}
}

// not gives a number for a number, and otherwise a bool.
func (t *pongoTranslator) not(x pongoValue) pongoValue {
	if in, ok := ast.Unparen(x.node).(*ast.Binary); ok && in.Op == ast.In {
		return pongoValue{&ast.Binary{Op: ast.NotIn, Left: in.Left, Right: in.Right}, pongoBool}
	}
	t.stockIf(x.is(pongoBool))
	result := x.kinds & pongoNumber
	if !x.is(pongoNumber) {
		result |= pongoBool
	}
	return pongoValue{&ast.Unary{Op: ast.Not, X: x.node}, result}
}

func (t *pongoTranslator) binary(n *ast.Binary) pongoValue {
	if n.Op == ast.And || n.Op == ast.Or {
		return t.logic(n)
	}
	left := t.translate(n.Left)
	right := t.translate(n.Right)
	switch {
	case n.Op == ast.Equal || n.Op == ast.NotEqual:
		return t.equality(n.Op, left, right)
	case n.Op.Orders():
		return t.ordering(n.Op, left, right)
	case n.Op == ast.In:
		return t.membership(left, right)
	default:
		return t.arithmetic(n.Op, left, right)
	}
}

// logic joins a run of one operator from the left, which needs no brackets and means the same.
//
//	admin or age > 17     admin || age > 17
//	name and email        truthy(name) && truthy(email)
func (t *pongoTranslator) logic(n *ast.Binary) pongoValue {
	operands := []pongoValue{t.condition(n.Left)}
	rest := n.Right
	for next, ok := rest.(*ast.Binary); ok && next.Op == n.Op; next, ok = rest.(*ast.Binary) {
		operands = append(operands, t.condition(next.Left))
		rest = next.Right
	}
	operands = append(operands, t.condition(rest))

	// Stock expr fails on the others unless they are bools, but hands back the last operand as it is, and drops a
	// literal.
	explicit := !operands[len(operands)-1].is(pongoBool)
	for _, operand := range operands {
		_, literal := ast.Unparen(operand.node).(*ast.Bool)
		explicit = explicit || literal
	}
	var joined pongoValue
	for i, operand := range operands {
		if explicit && !operand.is(pongoBool) {
			operand = t.call("truthy", pongoBool, operand)
		}
		t.stockIf(operand.is(pongoBool))
		if i > 0 {
			operand = pongoInfix(n.Op, joined, operand, pongoBool)
		}
		joined = operand
	}
	return joined
}

// condition translates an operand of and or or, of which only the truth matters.
func (t *pongoTranslator) condition(n ast.Node) pongoValue {
	test := ast.NotEqual
	if not, ok := n.(*ast.Unary); ok && not.Op == ast.Not {
		test = ast.Equal
		n = not.X
	}
	switch x := t.translate(n); {
	case x.is(pongoString):
		return pongoInfix(test, x, pongoEmptyString, pongoBool)
	case x.is(pongoNumber):
		return pongoInfix(test, x, pongoInteger(0), pongoBool)
	case test == ast.Equal:
		return pongoValue{t.not(x).node, pongoBool} // the library makes a bool of ! beside && and ||
	default:
		return x
	}
}

// equality keeps the operator unless an integer may meet a float or a list a list, where expr is the more generous,
// or the two sides cannot have one type, which expr refuses to compile.
func (t *pongoTranslator) equality(op ast.Op, left, right pongoValue) pongoValue {
	mixed := left.mayBe(pongoWhole) && right.mayBe(pongoFloat) || left.mayBe(pongoFloat) && right.mayBe(pongoWhole)
	shared := left.kinds & right.kinds
	if !mixed && shared != 0 && shared&pongoComposite == 0 {
		return pongoInfix(op, t.resolved(left), t.resolved(right), pongoBool)
	}
	same := t.call("same", pongoBool, left, right)
	if op == ast.NotEqual {
		return t.not(same)
	}
	return same
}

var pongoOrderings = map[ast.Op]string{
	ast.Less:         "less",
	ast.LessEqual:    "at_most",
	ast.Greater:      "greater",
	ast.GreaterEqual: "at_least",
}

// ordering keeps the operator unless both sides may be strings, which pongo2 reads as numbers.
func (t *pongoTranslator) ordering(op ast.Op, left, right pongoValue) pongoValue {
	if left.mayBe(pongoString) && right.mayBe(pongoString) {
		return t.call(pongoOrderings[op], pongoBool, left, right)
	}
	t.stockIf(left.is(pongoNumber) && right.is(pongoNumber))
	return pongoInfix(op, left, right, pongoBool)
}

func (t *pongoTranslator) membership(item, whole pongoValue) pongoValue {
	switch {
	case item.is(pongoString) && whole.is(pongoString):
		return pongoInfix(ast.Contains, whole, item, pongoBool)
	case item.is(pongoString|pongoBool) || !whole.mayBe(pongoComposite) || pongoIsSplit(whole):
		t.library = true
		return pongoInfix(ast.In, t.resolved(item), whole, pongoBool)
	default:
		return t.call("is_in", pongoBool, item, whole) // expr finds 1 in [1.0]
	}
}

func (t *pongoTranslator) arithmetic(op ast.Op, left, right pongoValue) pongoValue {
	numbers := left.is(pongoNumber) && right.is(pongoNumber)
	result := pongoInt | (left.kinds|right.kinds)&pongoFloat
	if left.is(pongoFloat) || right.is(pongoFloat) || op == ast.Power {
		result = pongoFloat
	}
	switch {
	case op == ast.Add && (left.is(pongoString) || right.is(pongoString)):
		t.stockIf(left.is(pongoString) && right.is(pongoString))
		return pongoInfix(op, left, right, pongoString)
	case op == ast.Add:
		result |= (left.kinds | right.kinds) & pongoString
	case op == ast.Divide && result != pongoFloat:
		return t.call("div", result, left, right)
	case op == ast.Remainder:
		numbers = left.is(pongoWhole) && pongoIsPositive(right)
		result = pongoInt // expr does not compile 1 % 0
	}
	t.stockIf(numbers)
	return pongoInfix(op, left, right, result)
}

func pongoIsPositive(x pongoValue) bool {
	literal, ok := x.node.(*ast.Int)
	return ok && literal.Value > 0
}
