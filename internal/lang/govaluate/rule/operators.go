package rule

import (
	"cmp"
	"fmt"
	"math"
	"regexp"

	"github.com/varmigrate/varmigrate/ast"
)

// An operator combines two values that are both evaluated first.
type operator func(left, right value) (value, error)

var operators = map[ast.Op]operator{
	ast.Equal:    func(a, b value) (value, error) { return truth(a.equals(b)), nil },
	ast.NotEqual: func(a, b value) (value, error) { return truth(!a.equals(b)), nil },
	ast.Matches:  matches,

	ast.Less:         order("<", less[float64], less[string]),
	ast.LessEqual:    order("<=", lessOrEqual[float64], lessOrEqual[string]),
	ast.Greater:      order(">", greater[float64], greater[string]),
	ast.GreaterEqual: order(">=", greaterOrEqual[float64], greaterOrEqual[string]),

	ast.Add:       add,
	ast.Subtract:  arithmetic("-", func(a, b float64) float64 { return a - b }),
	ast.Multiply:  arithmetic("*", func(a, b float64) float64 { return a * b }),
	ast.Divide:    arithmetic("/", func(a, b float64) float64 { return a / b }),
	ast.Remainder: arithmetic("%", math.Mod),
	ast.Power:     arithmetic("**", math.Pow),

	ast.BitAnd:     arithmetic("bitand", func(a, b float64) float64 { return float64(int64(a) & int64(b)) }),
	ast.BitOr:      arithmetic("bitor", func(a, b float64) float64 { return float64(int64(a) | int64(b)) }),
	ast.BitXor:     arithmetic("bitxor", func(a, b float64) float64 { return float64(int64(a) ^ int64(b)) }),
	ast.ShiftLeft:  arithmetic("a shift", func(a, b float64) float64 { return float64(uint64(a) << uint64(b)) }),
	ast.ShiftRight: arithmetic("a shift", func(a, b float64) float64 { return float64(uint64(a) >> uint64(b)) }),
}

func wrongTypes(symbol, wanted string, a, b value) error {
	return fmt.Errorf("%s takes %s, not %s and %s", symbol, wanted, a.typeName(), b.typeName())
}

func wrongType(symbol, wanted string, x value) error {
	return fmt.Errorf("%s takes %s, not %s", symbol, wanted, x.typeName())
}

func less[T cmp.Ordered](a, b T) bool           { return a < b }
func lessOrEqual[T cmp.Ordered](a, b T) bool    { return a <= b }
func greater[T cmp.Ordered](a, b T) bool        { return a > b }
func greaterOrEqual[T cmp.Ordered](a, b T) bool { return a >= b }

func order(symbol string, ofNumbers func(a, b float64) bool, ofStrings func(a, b string) bool) operator {
	return func(a, b value) (value, error) {
		if a.isNumber && b.isNumber {
			return truth(ofNumbers(a.number, b.number)), nil
		}
		left, leftIsText := a.other.(string)
		right, rightIsText := b.other.(string)
		if !leftIsText || !rightIsText {
			return value{}, wrongTypes(symbol, "two numbers or two strings", a, b)
		}
		return truth(ofStrings(left, right)), nil
	}
}

func arithmetic(symbol string, calculate func(a, b float64) float64) operator {
	return func(a, b value) (value, error) {
		if !a.isNumber || !b.isNumber {
			return value{}, wrongTypes(symbol, "two numbers", a, b)
		}
		return number(calculate(a.number, b.number)), nil
	}
}

func add(a, b value) (value, error) {
	if a.isNumber && b.isNumber {
		return number(a.number + b.number), nil
	}
	_, leftIsText := a.other.(string)
	_, rightIsText := b.other.(string)
	if !leftIsText && !rightIsText {
		return value{}, wrongTypes("+", "two numbers, or a string", a, b)
	}
	return value{other: a.printed() + b.printed()}, nil
}

func matches(a, b value) (value, error) {
	subject, ok := a.other.(string)
	if !ok {
		return value{}, wrongType("matches", "a string", a)
	}
	switch pattern := b.other.(type) {
	case *regexp.Regexp:
		return truth(pattern.MatchString(subject)), nil
	case string:
		matched, err := regexp.MatchString(pattern, subject)
		return truth(matched), err
	default:
		return value{}, wrongType("matches", "a string or a *regexp.Regexp as its pattern", b)
	}
}

// membership gives the operator in. Only casbin's fork converts the items of the list.
func membership(casbin bool) operator {
	convert := asGiven
	if casbin {
		convert = widened
	}
	return func(needle, list value) (value, error) {
		items, ok := list.other.([]any)
		if !ok {
			return value{}, wrongType("in", "a []any", list)
		}
		for _, item := range items {
			if convert(item) == needle {
				return truth(true), nil
			}
		}
		return truth(false), nil
	}
}

var prefixOperators = map[ast.Op]func(value) (value, error){
	ast.Not:    not,
	ast.Negate: prefixArithmetic("-", func(x float64) float64 { return -x }),
	ast.BitNot: prefixArithmetic("bitnot", func(x float64) float64 { return float64(^int64(x)) }),
	ast.Plus:   prefixArithmetic("arithmetic", func(x float64) float64 { return x }),
}

func not(x value) (value, error) {
	b, ok := x.other.(bool)
	if !ok {
		return value{}, wrongType("!", "a bool", x)
	}
	return truth(!b), nil
}

func prefixArithmetic(symbol string, calculate func(float64) float64) func(value) (value, error) {
	return func(x value) (value, error) {
		if !x.isNumber {
			return value{}, wrongType(symbol, "a number", x)
		}
		return number(calculate(x.number)), nil
	}
}
