package hiera

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"

	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
)

var ciphertext = lazy.Regexp(`ENC\[[^\]]*\]`)

func (v *Value) shownText() string {
	if v.Encrypted {
		return ciphertext().ReplaceAllString(v.Text, "(encrypted)")
	}
	return v.Text
}

// String gives the value as JSON on one line, with its keys in order.
func (v *Value) String() string {
	switch {
	case v.isNull():
		return "null"
	case v.Kind >= Array:
		return v.joined((*Value).String, func(key *Value) string { return source.JSONString(key.shownText()) + ": " })
	case v.Kind == String || v.Kind == Symbol || !json.Valid([]byte(v.Text)): // JSON has no infinity
		return source.JSONString(v.shownText())
	}
	return v.Text
}

// MarshalJSON gives the same text as String.
func (v *Value) MarshalJSON() ([]byte, error) { return []byte(v.String()), nil }

func (v *Value) joined(item, key func(*Value) string) string {
	parts := make([]string, len(v.Items))
	for i, one := range v.Items {
		parts[i] = item(one)
		if v.Kind == Hash {
			parts[i] = key(v.Keys[i]) + parts[i]
		}
	}
	if v.Kind == Hash {
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

// rubyText is Ruby's to_s, which interpolation uses.
func (v *Value) rubyText() string {
	if v.Kind < Array {
		return v.Text
	}
	return v.inspect()
}

var rubyEscapes = strings.NewReplacer(
	`\\`,
	`\\`,
	`\x1b`,
	`\e`,
	`\x7f`,
	`\x7F`,
	`\x`,
	`\u00`,
	"#{",
	`\#{`,
	"#$",
	`\#$`,
	"#@",
	`\#@`,
)

func (v *Value) inspect() string {
	switch v.Kind {
	case Null:
		return "nil"
	case String:
		return rubyEscapes.Replace(strconv.QuoteToGraphic(v.Text))
	case Array, Hash:
		return v.joined((*Value).inspect, func(key *Value) string { return key.inspect() + "=>" })
	}
	return v.Text
}

func floatText(f float64) string {
	format := byte('f')
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return "NaN"
	case math.IsInf(f, 1):
		return "Infinity"
	case math.IsInf(f, -1):
		return "-Infinity"
	case size >= 1e16 || size < 1e-4 && size != 0:
		format = 'e'
	}
	digits, exponent, scientific := strings.Cut(strconv.FormatFloat(f, format, -1, 64), "e")
	if !strings.Contains(digits, ".") {
		digits += ".0"
	}
	if scientific {
		return digits + "e" + exponent
	}
	return digits
}
