package jinja

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/varmigrate/varmigrate/internal/lazy"
)

func init() {
	filters.add(table{"format": func(c *Call) any {
		if c.Named.Len() > 0 { // positional arguments are then left unread, which is an error
			return percentFormat(Str(c.Value), c.RestNamed())
		}
		return percentFormat(Str(c.Value), Tuple(c.Rest(0)))
	}})
}

var percentField = lazy.Regexp(`^(\([^()]*\))?([-+ #0]*)(\*|\d*)(\.(?:\*|\d*))?[hlL]?([sracdiuoxXeEfFgG])`)

// percentFormat is Python's format % values.
func percentFormat(format string, values any) string {
	waiting, isTuple := mustBeDefined(values).(Tuple)
	if !isTuple {
		waiting = Tuple{values}
	}
	next := func() (value any) {
		if len(waiting) == 0 {
			fail("not enough arguments for the format")
		}
		value = waiting[0]
		waiting = waiting[1:]
		return value
	}
	count := func(digits string) int {
		if digits == "*" {
			return mustInt(next())
		}
		return formatCount(digits)
	}
	var out strings.Builder
	for {
		literal, rest, found := strings.Cut(format, "%")
		out.WriteString(literal)
		if !found {
			break
		}
		format, found = strings.CutPrefix(rest, "%")
		if found {
			out.WriteByte('%')
			continue
		}
		field := percentField().FindStringSubmatch(rest)
		if field == nil {
			fail("the format %s is incomplete or not supported", Repr("%"+rest))
		}
		format = rest[len(field[0]):]
		if field[1] != "" {
			waiting = Tuple{mustKey(mustMapping(values), strings.Trim(field[1], "()"))}
		}
		flags := field[2]
		width := count(field[3])
		precision := -1
		if field[4] != "" {
			precision = max(count(field[4][1:]), 0)
		}
		out.WriteString(percentConvert(next(), flags, width, precision, field[5]))
		checkSize(float64(out.Len()))
	}
	// Python lets whatever can be indexed go unused.
	switch values.(type) {
	case *Mapping, *List, *Undefined:
	default:
		if len(waiting) > 0 {
			fail("not all arguments were used by the format")
		}
	}
	return out.String()
}

func mustKey(mapping *Mapping, key any) any {
	value, ok := mapping.Get(key)
	if !ok {
		fail("no value is named %s", Repr(key))
	}
	return value
}

// formatCount reads a width or precision.
func formatCount(digits string) int {
	count, _ := strconv.ParseFloat("0"+digits, 64) // too many digits give infinity
	checkSize(count)
	return int(count)
}

func percentConvert(value any, flags string, width, precision int, kind string) string {
	has := func(flag string) bool { return strings.Contains(flags, flag) }
	align := ">"
	if has("-") || width < 0 {
		align = "<"
		width = max(width, -width)
	}
	var number numeral
	switch kind {
	case "s", "r", "a":
		return padText(firstCharacters(convertText(value, kind), precision), width, " ", align)
	case "c":
		if text, ok := value.(string); ok && lengthOf(text) == 1 {
			return padText(text, width, " ", align)
		}
		return padText(characterOf(mustInt(value)), width, " ", align)
	case "d", "i", "u":
		if fraction, ok := value.(float64); ok {
			number = integerNumeral(truncatedFloat(fraction), "d", false)
			number.digits = padText(number.digits, precision, "0", ">")
			break
		}
		fallthrough
	case "o", "x", "X":
		number = integerNumeral(big.NewInt(int64(mustInt(value))), kind, has("#"))
		number.digits = padText(number.digits, precision, "0", ">")
	default:
		number = fractionNumeral(mustFloat(value), kind, precision, has("#"))
	}
	if has("0") && align == ">" {
		return number.lead(flags) + padText(number.digits, width-len(number.lead(flags)), "0", ">")
	}
	return padText(number.lead(flags)+number.digits, width, " ", align)
}

func truncatedFloat(number float64) *big.Int {
	if !isFiniteFloat(number) {
		fail("%s is not an integer", formatFloat(number))
	}
	whole, _ := big.NewFloat(number).Int(nil)
	return whole
}

func characterOf(code int) string {
	if code != int(rune(code)) || !utf8.ValidRune(rune(code)) {
		fail("%d is not the code of a character", code)
	}
	return string(rune(code))
}

// firstCharacters keeps all the text if count is negative.
func firstCharacters(text string, count int) string {
	for at := range text {
		count--
		if count == -1 {
			return text[:at]
		}
	}
	return text
}

// convertText applies Python's str (s), repr (r) or ascii (a).
func convertText(value any, conversion string) string {
	if conversion == "s" {
		return Str(value)
	}
	var out strings.Builder
	for _, r := range Repr(value) {
		switch {
		case conversion == "r" || r < utf8.RuneSelf:
			out.WriteRune(r)
		case r <= 0xff:
			fmt.Fprintf(&out, `\x%02x`, r)
		default:
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return out.String()
}
