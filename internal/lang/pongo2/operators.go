package pongo2

import (
	"math"

	"github.com/expr-lang/expr/vm/runtime"
	engine "github.com/flosch/pongo2/v6"
)

type operation func(a, b *engine.Value) any

// An operator is expr's where that gives a result, and otherwise pongo2's.
type operator struct {
	stock  func(a, b any) any
	pongo2 operation
}

var (
	less    = ordering(runtime.Less)
	atMost  = ordering(runtime.LessOrEqual)
	greater = ordering(runtime.More)
	atLeast = ordering(runtime.MoreOrEqual)
	divide  = arithmetic(func(a, b int) int { return a / b }, func(a, b float64) float64 { return a / b })
	sum     = arithmetic(func(a, b int) int { return a + b }, func(a, b float64) float64 { return a + b })
	power   = operator{untyped(runtime.Exponent), func(a, b *engine.Value) any { return math.Pow(a.Float(), b.Float()) }}
)

var operators = map[string]operator{
	"<":  {untyped(runtime.Less), less},
	"<=": {untyped(runtime.LessOrEqual), atMost},
	">":  {untyped(runtime.More), greater},
	">=": {untyped(runtime.MoreOrEqual), atLeast},
	"in": {untyped(runtime.In), isIn},
	"+":  {runtime.Add, plus},
	"-": {
		runtime.Subtract,
		arithmetic(func(a, b int) int { return a - b }, func(a, b float64) float64 { return a - b }),
	},
	"*": {
		runtime.Multiply,
		arithmetic(func(a, b int) int { return a * b }, func(a, b float64) float64 { return a * b }),
	},
	"/":  {untyped(runtime.Divide), func(a, b *engine.Value) any { return a.Float() / b.Float() }},
	"%":  {untyped(runtime.Modulo), func(a, b *engine.Value) any { return a.Integer() % b.Integer() }},
	"**": power,
	"^":  power,
}

func (o operator) extended(args ...any) (any, error) {
	if result, ok := inStock(o.stock, args[0], args[1]); ok {
		return result, nil
	}
	return o.pongo2(value(args[0]), value(args[1])), nil
}

// inStock runs one of expr's own operations, which fail by panicking: for 1 % 0, with a runtime error.
// None of this package's code runs under the recover.
func inStock(stock func(a, b any) any, a, b any) (result any, ok bool) {
	defer func() { ok = recover() == nil }()
	return stock(a, b), true
}

func untyped[T any](run func(a, b any) T) func(a, b any) any {
	return func(a, b any) any { return run(a, b) }
}

func arithmetic(ints func(a, b int) int, floats func(a, b float64) float64) operation {
	return func(a, b *engine.Value) any {
		if a.IsFloat() || b.IsFloat() {
			return floats(a.Float(), b.Float())
		}
		return ints(a.Integer(), b.Integer())
	}
}

func ordering(holds func(a, b any) bool) operation {
	return func(a, b *engine.Value) any {
		switch {
		case a.IsFloat() || b.IsFloat():
			return holds(a.Float(), b.Float())
		case a.IsTime() && b.IsTime():
			return holds(a.Time(), b.Time())
		default:
			return holds(a.Integer(), b.Integer())
		}
	}
}

func plus(a, b *engine.Value) any {
	if a.IsString() || b.IsString() {
		return a.String() + b.String()
	}
	return sum(a, b)
}

func same(a, b *engine.Value) any { return a.EqualValueTo(b) }

func isIn(a, b *engine.Value) any { return b.Contains(a) }

func truthy(args ...any) (any, error) { return value(args[0]).IsTrue(), nil }

// not gives a number for a number, as pongo2 does.
func not(args ...any) (any, error) { return value(args[0]).Negate().Interface(), nil }

func negative(args ...any) (any, error) { return runtime.Negate(value(args[0]).Interface()), nil }
