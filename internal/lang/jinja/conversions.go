package jinja

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/varmigrate/varmigrate/internal/lazy"
)

func init() { filters.add(table{"bool": boolFilter, "int": intFilter, "float": floatFilter}) }

func boolFilter(c *Call) any {
	if text, ok := c.Value.(string); ok {
		return slices.Contains([]string{"yes", "on", "true", "1"}, strings.ToLower(text))
	}
	return equal(c.Value, 1)
}

// plainNumeral trims text and turns the digits of every script into ASCII, as Python does before it reads a number.
func plainNumeral(text string) string {
	return strings.Map(func(r rune) rune {
		if r <= unicode.MaxASCII {
			return unicode.ToLower(r)
		}
		if !unicode.IsDigit(r) {
			return r
		}
		zero := r // Unicode lays digits out in runs of ten, some of them back to back.
		for unicode.IsDigit(zero - 1) {
			zero--
		}
		return '0' + (r-zero)%10
	}, strings.TrimSpace(text))
}

var (
	wholeSyntax = lazy.Regexp(`^([+-]?)([0-9a-z](?:_?[0-9a-z])*)$`)
	floatSyntax = lazy.Regexp(
		strings.ReplaceAll(`^[+-]?(?:(?:D\.?|D?\.D)(?:e[+-]?D)?|inf|infinity|nan)$`, "D", `(?:\d(?:_?\d)*)`),
	)
)

// parseWhole is Python's int(text, base).
func parseWhole(text string, base int) (int, bool) {
	parts := wholeSyntax().FindStringSubmatch(plainNumeral(text))
	if parts == nil {
		return 0, false
	}
	digits := parts[2]
	if named, ok := map[string]int{"0b": 2, "0o": 8, "0x": 16}[digits[:min(2, len(digits))]]; ok &&
		(base == 0 || base == named) {
		base = named
		digits = digits[2:]
	} else if base == 0 &&
		digits[0] != '0' {
		base = 10
	}
	if base < 2 || base > 36 {
		return 0, false
	}
	digits = strings.ReplaceAll(digits, "_", "")
	if digits == "" || strings.Trim(digits, "0123456789abcdefghijklmnopqrstuvwxyz"[:base]) != "" {
		return 0, false
	}
	whole, err := strconv.ParseInt(parts[1]+digits, base, 64)
	if err != nil {
		panic(errWideInteger)
	}
	return int(whole), true
}

// convertToFloat is Python's float(v).
func convertToFloat(v any) (float64, bool) {
	switch v := v.(type) {
	case *Undefined:
		fail("%s", v.Reason)
	case string:
		numeral := plainNumeral(v)
		if !floatSyntax().MatchString(numeral) {
			return 0, false
		}
		if strings.HasSuffix(numeral, "nan") {
			return math.NaN(), true
		}
		// The only error left is that of range, which comes with the infinity that Python gives.
		number, _ := strconv.ParseFloat(strings.ReplaceAll(numeral, "_", ""), 64)
		return number, true
	}
	return asFloat(v)
}

// wholePart is Python's int(number).
func wholePart(number float64) int {
	if !isFiniteFloat(number) {
		fail("cannot convert %s to an integer", formatFloat(number))
	}
	whole, _ := big.NewFloat(number).Int(nil)
	return smallInt(whole)
}

func intFilter(c *Call) any {
	fallback := c.Arg(0, "default", 0)
	base, validBase := asInt(c.Arg(1, "base", 10))
	if whole, ok := asInt(c.Value); ok {
		return whole
	}
	text, isText := c.Value.(string)
	if isText && validBase {
		if whole, ok := parseWhole(text, base); ok {
			return whole
		}
	}
	number, ok := convertToFloat(c.Value)
	if !ok || math.IsNaN(number) || isText && math.IsInf(number, 0) {
		return fallback
	}
	return wholePart(number)
}

func floatFilter(c *Call) any {
	fallback := c.Arg(0, "default", 0.0)
	if number, ok := convertToFloat(c.Value); ok {
		return number
	}
	return fallback
}
