package jinja

import (
	"math"
	"math/big"
	"slices"
)

func init() {
	filters.add(table{
		"abs": absFilter, "round": roundFilter, "log": logFilter, "pow": powFilter, "root": rootFilter, "sum": sumFilter,
	})
	tests.add(table{
		"odd":         func(c *Call) any { return equal(modulo(c.Value, 2), 1) },
		"even":        func(c *Call) any { return equal(modulo(c.Value, 2), 0) },
		"divisibleby": func(c *Call) any { return equal(modulo(c.Value, c.required(0, "num")), 0) },
		"nan":         nanTest, "isnan": nanTest,
	})
	methods["int"].add(table{
		"bit_length": func(c *Call) any { return big.NewInt(int64(mustInt(c.Value))).BitLen() },
		"is_integer": func(*Call) any { return true },
		"__and__":    bitMethod((*big.Int).And), "__or__": bitMethod((*big.Int).Or), "__xor__": bitMethod((*big.Int).Xor),
		"__lshift__": shiftMethod((*big.Int).Lsh), "__rshift__": shiftMethod((*big.Int).Rsh),
	})
	methods["bool"] = methods["int"]
	methods["float"].add(table{"is_integer": func(c *Call) any { return math.Mod(mustFloat(c.Value), 1) == 0 }})
}

func bitMethod(operate func(result, x, y *big.Int) *big.Int) Callable {
	return func(c *Call) any {
		return smallInt(
			operate(new(big.Int), big.NewInt(int64(mustInt(c.Value))), big.NewInt(int64(mustInt(c.required(0, ""))))),
		)
	}
}

func shiftMethod(shift func(result, x *big.Int, n uint) *big.Int) Callable {
	return bitMethod(func(result, x, y *big.Int) *big.Int {
		if y.Sign() < 0 {
			fail("negative shift count")
		}
		return shift(result, x, uint(min(y.Int64(), 65)))
	})
}

func nanTest(c *Call) any {
	number, ok := c.Value.(float64)
	return ok && math.IsNaN(number)
}

func absFilter(c *Call) any {
	if number, ok := c.Value.(float64); ok {
		return math.Abs(number)
	}
	if mustFloat(c.Value) < 0 {
		return negate(c.Value)
	}
	return plus(c.Value)
}

func roundFilter(c *Call) any {
	precision := c.Arg(0, "precision", 0)
	method := mustString(c.Arg(1, "method", "common"))
	number := mustFloat(c.Value)
	if direct, ok := map[string]func(float64) float64{"ceil": math.Ceil, "floor": math.Floor}[method]; ok {
		scale := power(10, precision)
		scaled := multiply(c.Value, scale)
		if fraction, ok := scaled.(float64); ok {
			// Python makes an integer of it, which has no sign at zero and cannot be infinite.
			scaled = realResult(direct(fraction))
			if scaled == 0.0 {
				scaled = 0
			}
		}
		return divide(scaled, scale)
	}
	whole, isWhole := asInt(c.Value)
	switch {
	case method != "common":
		fail("the method must be common, ceil or floor")
	case precision == nil && isWhole:
		return whole
	case precision == nil:
		return wholePart(math.RoundToEven(number))
	case isWhole:
		return smallInt(roundHalfEven(big.NewRat(int64(whole), 1), mustInt(precision)).Num())
	case !isFiniteFloat(number):
		return number
	}
	rounded, _ := roundHalfEven(new(big.Rat).SetFloat64(number), mustInt(precision)).Float64()
	return realResult(math.Copysign(rounded, number), number)
}

func roundHalfEven(x *big.Rat, places int) *big.Rat {
	const beyondFloats = 400
	scale := new(
		big.Rat,
	).SetInt(
		new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(min(math.Abs(float64(places)), beyondFloats))), nil),
	)
	if places < 0 {
		scale.Inv(scale)
	}
	x.Mul(x, scale)
	floor, remainder := new(big.Int).DivMod(x.Num(), x.Denom(), new(big.Int))
	if half := remainder.Lsh(remainder, 1).Cmp(x.Denom()); half > 0 || half == 0 && floor.Bit(0) == 1 {
		floor.Add(floor, big.NewInt(1))
	}
	return x.Quo(x.SetInt(floor), scale)
}

// realResult fails where Python's math module does: when finite operands give a result that is not.
func realResult(result float64, operands ...float64) float64 {
	if !isFiniteFloat(result) && !slices.ContainsFunc(operands, func(x float64) bool { return !isFiniteFloat(x) }) {
		fail("the result is not a real number in range")
	}
	return result
}

func logFilter(c *Call) any {
	x := mustFloat(c.Value)
	base := mustFloat(c.Arg(0, "base", math.E))
	switch {
	case x <= 0 || base <= 0 || base == 1:
		fail("the logarithm of %s to the base %s is not a real number", formatFloat(x), formatFloat(base))
	case base == 10:
		return preciseLog10(x)
	}
	return preciseLog(x) / preciseLog(base)
}

func powFilter(c *Call) any {
	x := mustFloat(c.Value)
	y := mustFloat(c.required(0, "y"))
	return realResult(precisePower(x, y), x, y)
}

func rootFilter(c *Call) any {
	x := mustFloat(c.Value)
	given := c.Arg(0, "base", 2)
	if equal(given, 2) {
		return realResult(math.Sqrt(x), x)
	}
	base, ok := convertToFloat(given)
	if !ok || base == 0 {
		fail("the base must be a number other than zero")
	}
	return realResult(precisePower(x, 1/base), x, base)
}

func sumFilter(c *Call) any {
	path := attributePath(c.Arg(0, "attribute", nil))
	total := c.Arg(1, "start", 0)
	if _, ok := total.(string); ok {
		fail("cannot sum strings; use join")
	}
	// Python keeps what each addition of floats rounds away, and adds it at the end.
	lost := 0.0
	for _, element := range definedItems(c.Value) {
		element = path.definedIn(element)
		next := add(total, element)
		if before, ok := total.(float64); ok {
			larger := before
			smaller := mustFloat(element)
			if math.Abs(larger) < math.Abs(smaller) {
				larger, smaller = smaller, larger
			}
			lost += larger - mustFloat(next) + smaller
		}
		total = next
	}
	if lost != 0 && isFiniteFloat(lost) {
		return mustFloat(total) + lost
	}
	return total
}
