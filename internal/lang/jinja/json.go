package jinja

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
)

// FromJSON reads JSON as Python does: keys keep their order, and a number without a fraction or exponent is an int.
// One that needs more than 64 bits is a float.
func FromJSON(text string) (value any, err error) {
	defer returnFailure(&err)
	return readJSON(text), nil
}

// ToJSON writes a value on one line as Python does, so that 1.0 stays a float, but with non-ASCII text as it is.
func ToJSON(v any) (text string, err error) {
	defer returnFailure(&err)
	return jsonStyle{comma: ", ", colon: ": "}.format(v), nil
}

func readJSON(text string) any {
	// The token stream is lax about what follows the value, and vague about where a fault is.
	if err := json.Unmarshal([]byte(text), new(json.RawMessage)); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			fail("not JSON: %v, at byte %d", err, syntax.Offset)
		}
		fail("not JSON: %v", err)
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	return readJSONValue(decoder, 0)
}

func readJSONValue(decoder *json.Decoder, depth int) any {
	checkDepth(depth)
	token, err := decoder.Token()
	if err != nil {
		fail("not JSON: %v", err)
	}
	switch token {
	case json.Delim('['):
		list := &List{}
		for decoder.More() {
			list.Items = append(list.Items, readJSONValue(decoder, depth+1))
		}
		_, _ = decoder.Token() // the closing bracket of a text that is known to be valid
		return list
	case json.Delim('{'):
		mapping := &Mapping{}
		for decoder.More() {
			mapping.Set(readJSONValue(decoder, depth+1), readJSONValue(decoder, depth+1))
		}
		_, _ = decoder.Token()
		return mapping
	}
	number, ok := token.(json.Number)
	if !ok {
		return token
	}
	if whole, err := strconv.Atoi(string(number)); err == nil {
		return whole
	}
	fraction, _ := number.Float64() // out of range is infinite, as in Python
	return fraction
}

// A jsonStyle holds the options of Python's json.dumps.
type jsonStyle struct {
	comma, colon string
	multiline    bool
	indent       string
	sorted       bool
	ascii        bool
	textKeys     bool // keys become text before they are sorted, as in Ansible's own filters
}

func (s jsonStyle) format(v any) string {
	var out strings.Builder
	s.write(&out, v, 0)
	return out.String()
}

func (s jsonStyle) write(out *strings.Builder, v any, depth int) {
	checkDepth(depth)
	checkSize(float64(out.Len()))
	members := func(opener string, items []any, closer string, write func(item any)) {
		out.WriteString(opener)
		for i, item := range items {
			if i > 0 {
				out.WriteString(s.comma)
			}
			s.newline(out, depth+1)
			write(item)
		}
		if len(items) > 0 {
			s.newline(out, depth)
		}
		out.WriteString(closer)
	}
	switch v := v.(type) {
	case *Undefined:
		panic(v)
	case string:
		s.writeString(out, v)
	case *List, Tuple:
		members("[", Items(v), "]", func(item any) { s.write(out, item, depth+1) })
	case *Mapping:
		if s.textKeys {
			v = withTextKeys(v)
		}
		keys := v.Keys()
		if s.sorted {
			keys = slices.SortedStableFunc(slices.Values(keys), compare)
		}
		members("{", keys, "}", func(key any) {
			s.writeString(out, jsonScalar(key))
			out.WriteString(s.colon)
			value, _ := v.Get(key)
			s.write(out, value, depth+1)
		})
	case interface{ isoFormat() string }:
		s.writeString(out, v.isoFormat())
	default:
		out.WriteString(jsonScalar(v))
	}
}

func withTextKeys(mapping *Mapping) *Mapping {
	renamed := &Mapping{}
	for key, value := range mapping.All() {
		renamed.Set(jsonScalar(key), value)
	}
	return renamed
}

func (s jsonStyle) newline(out *strings.Builder, depth int) {
	if s.multiline {
		checkSize(float64(out.Len()) + float64(len(s.indent))*float64(depth))
		out.WriteString("\n" + strings.Repeat(s.indent, depth))
	}
}

// jsonScalar gives the text of a scalar, without quotes.
func jsonScalar(v any) string {
	switch v := v.(type) {
	case nil:
		return "null"
	case string:
		return v
	case bool, int:
		return fmt.Sprint(v)
	case float64:
		if math.IsNaN(v) {
			return "NaN"
		}
		return strings.Replace(formatFloat(v), "inf", "Infinity", 1)
	default:
		fail("'%s' cannot be written as JSON", TypeName(v))
		return ""
	}
}

func (s jsonStyle) writeString(out *strings.Builder, text string) {
	plain := 0
	for plain < len(text) && ' ' <= text[plain] && text[plain] <= '~' && text[plain] != '"' && text[plain] != '\\' {
		plain++
	}
	out.Grow(len(text) + len(`""`))
	out.WriteByte('"')
	out.WriteString(text[:plain])
	for _, r := range text[plain:] {
		switch short := strings.IndexRune("\"\\\n\r\t\b\f", r); {
		case short >= 0:
			out.WriteByte('\\')
			out.WriteByte(`"\nrtbf`[short])
		case r < ' ' || s.ascii && r > '~':
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(out, `\u%04x`, unit)
			}
		default:
			out.WriteRune(r)
		}
	}
	out.WriteByte('"')
}
