package jinja

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
)

func not(v any) any { return !Truth(v) }

var unaryOperators = map[string]func(any) any{"!": not, "not": not, "-": negate, "+": plus}

// ordered makes an operator that holds where [compare] gives one of some orders.
func ordered(accepted ...int) func(a, b any) any {
	return func(a, b any) any { return slices.Contains(accepted, compare(a, b)) }
}

func onText(test func(a, b string) bool) func(a, b any) any {
	return func(a, b any) any { return a != nil && b != nil && test(mustString(a), mustString(b)) }
}

// Each of these gives expr's own result wherever expr has one. The exceptions are listed in docs/jinja.md.
var binaryOperators = map[string]func(a, b any) any{
	"==": func(a, b any) any { return equal(a, b) },
	"!=": func(a, b any) any { return !equal(a, b) },
	"<":  ordered(-1),
	"<=": ordered(-1, 0),
	">":  ordered(1),
	">=": ordered(1, 0),
	"in": func(a, b any) any { return b != nil && contains(b, a) },
	"+":  add,
	"-":  subtract,
	"*":  multiply,
	"/":  divide,
	"%":  remainder,
	"**": floatPower,
	"^":  floatPower,
	"..": inclusiveRange,

	"contains":   onText(strings.Contains),
	"startsWith": onText(strings.HasPrefix),
	"endsWith":   onText(strings.HasSuffix),
	"matches": onText(func(text, pattern string) bool {
		matched, err := regexp.MatchString(pattern, text)
		if err != nil {
			fail("%v", err)
		}
		return matched
	}),
}

func remainder(a, b any) any {
	x, xWhole := a.(int)
	if y, yWhole := b.(int); xWhole && yWhole && y != 0 {
		return x % y
	}
	return modulo(a, b)
}

func floatPower(a, b any) any { return math.Pow(mustFloat(a), mustFloat(b)) }

func inclusiveRange(a, b any) any {
	checkSize(mustFloat(b) - mustFloat(a))
	list := &List{}
	if mustInt(b) < mustInt(a) {
		return list // the difference could overflow
	}
	for i := range mustInt(b) - mustInt(a) + 1 {
		list.Items = append(list.Items, mustInt(a)+i)
	}
	return list
}

func (p *patcher) binary(n *ast.BinaryNode) ast.Node {
	left := p.patch(n.Left)
	right := p.patch(n.Right)
	switch n.Operator {
	case "&&", "and":
		return p.let(left, func(use func() ast.Node) ast.Node { return p.choose(n, Truth, use(), right, use()) })
	case "||", "or":
		return p.let(left, func(use func() ast.Node) ast.Node { return p.choose(n, Truth, use(), use(), right) })
	case "??":
		return p.let(left, func(use func() ast.Node) ast.Node { return p.choose(n, isNilOrUndefined, use(), right, use()) })
	}
	operator := binaryOperators[n.Operator]
	if n.Operator == "+" || n.Operator == "*" {
		return p.call(n, func(r *run, args []any) any { return r.noteCopy(operator(args[0], args[1])) }, left, right)
	}
	return p.call(n, func(_ *run, args []any) any { return operator(args[0], args[1]) }, left, right)
}
