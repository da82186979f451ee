package jinja

import (
	"math"
	"math/big"
	"strconv"
	"strings"
)

// A numeral is a formatted number, in the parts between which padding can go.
type numeral struct {
	negative       bool
	prefix, digits string
}

// lead gives the sign and prefix. A + or a space among the flags is the sign of a positive number.
func (n numeral) lead(flags string) string {
	switch {
	case n.negative:
		return "-" + n.prefix
	case strings.Contains(flags, "+"):
		return "+" + n.prefix
	case strings.Contains(flags, " "):
		return " " + n.prefix
	default:
		return n.prefix
	}
}

var numeralBases = map[string]int{"b": 2, "o": 8, "x": 16, "X": 16}

func integerNumeral(whole *big.Int, kind string, alternate bool) numeral {
	base, prefixed := numeralBases[kind]
	if !prefixed {
		base = 10
	}
	n := numeral{negative: whole.Sign() < 0, digits: new(big.Int).Abs(whole).Text(base)}
	if alternate && prefixed {
		n.prefix = "0" + kind
	}
	if kind == "X" {
		n.digits = strings.ToUpper(n.digits)
	}
	return n
}

// fractionNumeral takes a negative precision for none. The kind "" is that of {}, which keeps a digit after the point.
func fractionNumeral(number float64, kind string, precision int, alternate bool) numeral {
	checkSize(float64(precision))
	var digits string
	size := math.Abs(number)
	finite := isFiniteFloat(size)
	if precision < 0 && kind != "" {
		precision = 6
	}
	switch lower := strings.ToLower(kind); {
	case !finite || precision < 0:
		digits = formatFloat(size)
	case lower == "e" || lower == "f":
		digits = strconv.FormatFloat(size, lower[0], precision, 64)
	default:
		digits = generalDigits(size, max(precision, 1), kind == "", alternate)
	}
	if mantissa, _, _ := strings.Cut(digits, "e"); alternate && finite && !strings.Contains(digits, ".") {
		digits = mantissa + "." + digits[len(mantissa):]
	}
	if kind < "a" && kind != "" {
		digits = strings.ToUpper(digits)
	}
	return numeral{negative: math.Signbit(number) && !math.IsNaN(number), digits: digits}
}

// generalDigits is C's %g. Go's chooses between the two notations differently.
func generalDigits(size float64, precision int, keepPoint, keepZeros bool) string {
	mantissa, power, _ := strings.Cut(strconv.FormatFloat(size, 'e', precision-1, 64), "e")
	exponent, _ := strconv.Atoi(power) // just formatted
	suffix := "e" + power
	if -4 <= exponent && exponent < precision && (!keepPoint || exponent < precision-1) {
		mantissa = strconv.FormatFloat(size, 'f', precision-1-exponent, 64)
		suffix = ""
	}
	if !keepZeros && strings.Contains(mantissa, ".") {
		mantissa = strings.TrimSuffix(strings.TrimRight(mantissa, "0"), ".")
	}
	if keepPoint && suffix == "" && !strings.Contains(mantissa, ".") {
		suffix = ".0"
	}
	return mantissa + suffix
}
