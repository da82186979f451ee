package jinja

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/varmigrate/varmigrate/internal/lazy"
)

// The forms of YAML 1.1's types, as PyYAML accepts them.
var (
	yamlInt   = lazy.Regexp(`^[-+]?(0b[01_]+|0x[\da-fA-F_]+|0[0-7_]*|[1-9][\d_]*(:[0-5]?\d)*)$`)
	yamlFloat = lazy.Regexp(
		`^(([-+]?\d[\d_]*\.|\.\d)[\d_]*([eE][-+]\d+)?|[-+]?\d[\d_]*(:[0-5]?\d)+\.[\d_]*` +
			`|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$`,
	)
	yamlDate = lazy.Regexp(`^\d{4}-\d\d-\d\d$`)
	yamlTime = lazy.Regexp(
		`^(\d{4})-(\d\d?)-(\d\d?)(?:[Tt]|[ \t]+)(\d\d?):(\d\d):(\d\d)(?:\.(\d*))?(?:[ \t]*(Z|[-+]\d\d?(?::\d\d)?))?$`,
	)
)

// ResolvePlain gives the value of an unquoted YAML scalar as Ansible reads it, by YAML 1.1.
// Text that Ansible refuses, such as the date 2024-13-01, gives a broken *[Undefined].
func ResolvePlain(text string) any {
	var err error
	value := func() any {
		defer returnFailure(&err)
		return yamlScalar(plainTag(text), text)
	}()
	if err != nil {
		return &Undefined{Reason: err.Error(), broken: true}
	}
	return value
}

// plainTag gives the type that text has when it is written without quotes.
func plainTag(text string) string {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return "!!null"
	case "yes",
		"Yes",
		"YES",
		"no",
		"No",
		"NO",
		"true",
		"True",
		"TRUE",
		"false",
		"False",
		"FALSE",
		"on",
		"On",
		"ON",
		"off",
		"Off",
		"OFF":
		return "!!bool"
	case "<<":
		return "!!merge"
	case "=":
		return "!!value"
	}
	switch {
	case !strings.Contains("+-.0123456789", text[:1]), strings.Count(text, ".") > 1:
		return "!!str"
	case yamlInt().MatchString(text):
		return "!!int"
	case yamlFloat().MatchString(text):
		return "!!float"
	case yamlDate().MatchString(text), yamlTime().MatchString(text):
		return "!!timestamp"
	default:
		return "!!str"
	}
}

func yamlScalar(tag, text string) any {
	switch tag {
	case "!!str", "!!python/unicode":
		return text
	case "!!null":
		return nil
	case "!!bool":
		if word := strings.ToLower(text); plainTag(word) == tag {
			return word == "yes" || word == "true" || word == "on"
		}
	case "!!int":
		if yamlInt().MatchString(text) {
			return readYAMLInt(text)
		}
	case "!!float":
		return readYAMLFloat(text)
	case "!!timestamp":
		if plainTag(text) == tag {
			return readTimestamp(text)
		}
	}
	fail("cannot read %s as %s", Repr(text), tag)
	return nil
}

// readYAMLInt gives a float for what needs more than 64 bits, as [FromJSON] does.
func readYAMLInt(text string) any {
	total := new(big.Int)
	for i, digits := range strings.Split(strings.ReplaceAll(strings.TrimLeft(text, "+-"), "_", ""), ":") {
		base := 0 // the prefixes 0, 0b and 0x mean what they do in Go
		if i > 0 {
			base = 10
		}
		part, ok := new(big.Int).SetString(digits, base)
		if !ok {
			fail("%s is not an integer", Repr(text))
		}
		total.Add(total.Mul(total, big.NewInt(60)), part)
	}
	if text[0] == '-' {
		total.Neg(total)
	}
	if !total.IsInt64() {
		rounded, _ := total.Float64()
		return rounded
	}
	return int(total.Int64())
}

func readYAMLFloat(text string) float64 {
	unsigned := strings.NewReplacer(
		"_",
		"",
		".inf",
		"inf",
		".nan",
		"nan",
	).Replace(strings.ToLower(strings.TrimLeft(text, "+-")))
	total := 0.0
	weight := 1.0
	for _, digits := range slices.Backward(strings.Split(unsigned, ":")) {
		part, err := strconv.ParseFloat(digits, 64)
		if err != nil && !math.IsInf(part, 0) {
			fail("%s is not a number", Repr(text))
		}
		total += float64(part * weight)
		weight *= 60
	}
	if text[0] == '-' {
		return -total
	}
	return total
}

func readTimestamp(written string) timestamp {
	text := written
	layout := time.DateOnly
	rest := ""
	if part := yamlTime().FindStringSubmatch(written); part != nil {
		text = fmt.Sprintf("%s-%02s-%02s %02s:%s:%s", part[1], part[2], part[3], part[4], part[5], part[6])
		layout = time.DateTime
		if microseconds := (part[7] + "000000")[:6]; microseconds != "000000" {
			rest = "." + microseconds
		}
		if zone := part[8]; zone != "" {
			hours, minutes, _ := strings.Cut(zone[1:], ":")
			if strings.Trim(hours+minutes, "0") == "" {
				zone = "+"
			}
			rest += fmt.Sprintf("%c%02s:%02s", zone[0], hours, minutes)
		}
	}
	if parsed, err := time.Parse(layout, text); err != nil || parsed.Year() == 0 {
		fail("%s is not a date", Repr(written))
	}
	return timestamp{text + rest}
}
