package jinja

import (
	"math"
	"math/big"
)

// C's log and pow, which Python calls, all but always give the nearest float. Go's are often off in the last place,
// so these work with more bits and round once.
const widePrecision = 160

func wideFloat(x float64) *big.Float { return big.NewFloat(x).SetPrec(widePrecision) }

// wideExp sums the series for a small fraction of x, and squares that back up. x must be within the logarithms of
// floats.
func wideExp(x *big.Float) *big.Float {
	const halvings, terms = 20, 16
	small := new(big.Float).SetMantExp(x, -halvings)
	sum := wideFloat(1)
	term := wideFloat(1)
	for n := 1.0; n <= terms; n++ {
		sum.Add(sum, term.Quo(term.Mul(term, small), wideFloat(n)))
	}
	for range halvings {
		sum.Mul(sum, sum)
	}
	return sum
}

// wideLog improves Go's logarithm by Newton's method.
func wideLog(x float64) *big.Float {
	if x == 1 {
		return wideFloat(0)
	}
	fraction, exponent := math.Frexp(x)
	y := wideFloat(math.Log(fraction) + float64(exponent)*math.Ln2)
	for range 2 {
		step := wideFloat(x)
		y.Add(y, step.Sub(step.Quo(step, wideExp(y)), wideFloat(1)))
	}
	return y
}

func preciseLog(x float64) float64 {
	if !isFiniteFloat(x) {
		return x
	}
	result, _ := wideLog(x).Float64()
	return result
}

func preciseLog10(x float64) float64 {
	if !isFiniteFloat(x) {
		return x
	}
	result, _ := new(big.Float).Quo(wideLog(x), wideLog(10)).Float64()
	return result
}

// preciseFractionalPower is x ** y for a positive x.
func preciseFractionalPower(x, y float64) float64 {
	rough := math.Pow(x, y)
	if x <= 0 || rough == 0 || !isFiniteFloat(rough+x+y) {
		return rough
	}
	result, _ := wideExp(new(big.Float).Mul(wideLog(x), wideFloat(y))).Float64()
	return result
}
