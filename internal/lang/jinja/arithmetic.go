package jinja

import (
	"math"
	"math/big"
	"slices"
	"strings"
)

// arithmetic applies an operator to two numbers: exact to integers if it is given, and otherwise approximate.
func arithmetic(
	symbol string,
	a, b any,
	exact func(result, x, y *big.Int) *big.Int,
	approximate func(x, y float64) float64,
) any {
	x, xNumber := asFloat(mustBeDefined(a))
	y, yNumber := asFloat(mustBeDefined(b))
	if !xNumber || !yNumber {
		fail("unsupported operand types for %s: '%s' and '%s'", symbol, TypeName(a), TypeName(b))
	}
	if y == 0 && strings.ContainsAny(symbol, "/%") {
		fail("division by zero")
	}
	i, iWhole := asInt(a)
	j, jWhole := asInt(b)
	if !iWhole || !jWhole || exact == nil {
		return approximate(x, y)
	}
	return smallInt(exact(new(big.Int), big.NewInt(int64(i)), big.NewInt(int64(j))))
}

const errWideInteger limitError = "the integer needs more than 64 bits, which is the limit"

// smallInt refuses an integer that Python would hold but an int cannot, since a wrapped one would be silently wrong.
func smallInt(whole *big.Int) int {
	if !whole.IsInt64() {
		panic(errWideInteger)
	}
	return int(whole.Int64())
}

func add(a, b any) any {
	if TypeName(mustBeDefined(a)) == TypeName(mustBeDefined(b)) {
		switch a := a.(type) {
		case string:
			checkSize(float64(len(a) + len(b.(string))))
			return a + b.(string)
		case *List:
			checkSize(float64(len(a.Items) + lengthOf(b)))
			return NewList(slices.Concat(a.Items, Items(b))...)
		case Tuple:
			checkSize(float64(len(a) + lengthOf(b)))
			return slices.Concat(a, b.(Tuple))
		}
	}
	return arithmetic("+", a, b, (*big.Int).Add, func(x, y float64) float64 { return x + y })
}

func subtract(a, b any) any {
	return arithmetic("-", a, b, (*big.Int).Sub, func(x, y float64) float64 { return x - y })
}

func multiply(a, b any) any {
	for _, pair := range [][2]any{{a, b}, {b, a}} {
		times, whole := asInt(pair[1])
		if _, listed := sequence(pair[0]); !whole || !listed && TypeName(pair[0]) != "str" {
			continue
		}
		times = max(times, 0)
		if lengthOf(pair[0]) == 0 {
			times = 0
		}
		checkSize(float64(lengthOf(pair[0])) * float64(times))
		switch repeated := pair[0].(type) {
		case string:
			return strings.Repeat(repeated, times)
		case Tuple:
			return slices.Repeat(repeated, times)
		default:
			return NewList(slices.Repeat(Items(repeated), times)...)
		}
	}
	return arithmetic("*", a, b, (*big.Int).Mul, func(x, y float64) float64 { return x * y })
}

func divide(a, b any) any {
	return arithmetic("/", a, b, nil, func(x, y float64) float64 { return x / y })
}

func flooredRemainder(result, x, y *big.Int) *big.Int {
	result.Rem(x, y)
	if result.Sign()*y.Sign() < 0 {
		result.Add(result, y)
	}
	return result
}

func flooredMod(x, y float64) float64 {
	switch remainder := math.Mod(x, y); {
	case remainder == 0:
		return math.Copysign(0, y)
	case remainder < 0 != (y < 0):
		return remainder + y
	default:
		return remainder
	}
}

func modulo(a, b any) any {
	if format, ok := a.(string); ok {
		return percentFormat(format, b)
	}
	return arithmetic("%", a, b, flooredRemainder, flooredMod)
}

func floorDivide(a, b any) any {
	return arithmetic("//", a, b,
		func(result, x, y *big.Int) *big.Int {
			return result.Quo(result.Sub(x, flooredRemainder(result, x, y)), y)
		},
		func(x, y float64) float64 {
			if quotient := math.Round((x - flooredMod(x, y)) / y); quotient != 0 {
				return quotient
			}
			return math.Copysign(0, x/y)
		})
}

func power(a, b any) any {
	exact := func(result, x, y *big.Int) *big.Int {
		if x.CmpAbs(big.NewInt(1)) > 0 && y.Cmp(big.NewInt(64)) > 0 {
			y = big.NewInt(64) // already too large, and far cheaper
		}
		return result.Exp(x, y, nil)
	}
	if exponent, ok := asInt(b); ok && exponent < 0 {
		exact = nil
	}
	return arithmetic("**", a, b, exact, func(x, y float64) float64 {
		result := precisePower(x, y)
		if isFiniteFloat(x+y) && !isFiniteFloat(result) {
			fail("%s ** %s is not a real number in range", Repr(a), Repr(b))
		}
		return result
	})
}

// precisePower rounds once, as C's pow does. Go's may be off in the last place.
func precisePower(x, y float64) float64 {
	if y != math.Trunc(y) || math.Abs(y) > 1024 || x == 0 || !isFiniteFloat(x) {
		return preciseFractionalPower(x, y)
	}
	product := big.NewFloat(1).SetPrec(256)
	for range int(math.Abs(y)) {
		product.Mul(product, big.NewFloat(x))
	}
	if y < 0 {
		product.Quo(big.NewFloat(1), product)
	}
	result, _ := product.Float64()
	return result
}

func negate(v any) any {
	if number, ok := v.(float64); ok {
		return -number
	}
	return subtract(0, v)
}

func plus(v any) any {
	if number, ok := v.(float64); ok {
		return number
	}
	return add(0, v)
}
