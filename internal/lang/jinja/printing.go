package jinja

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// Str is Python's str(v).
func Str(v any) string {
	switch v := mustBeDefined(v).(type) {
	case string:
		return v
	case timestamp:
		return v.text
	case *Undefined:
		return ""
	default:
		return Repr(v)
	}
}

// Repr is Python's repr(v).
func Repr(v any) string {
	var out strings.Builder
	writeRepr(&out, v, 0)
	return out.String()
}

func writeRepr(out *strings.Builder, v any, depth int) {
	checkDepth(depth)
	checkSize(float64(out.Len()))
	writeItems := func(opener string, items []any, closer string) {
		out.WriteString(opener)
		for i, item := range items {
			if i > 0 {
				out.WriteString(", ")
			}
			writeRepr(out, item, depth+1)
		}
		out.WriteString(closer)
	}
	switch v := mustBeDefined(v).(type) {
	case nil:
		out.WriteString("None")
	case bool:
		if v {
			out.WriteString("True")
		} else {
			out.WriteString("False")
		}
	case float64:
		out.WriteString(formatFloat(v))
	case string:
		out.WriteString(quotePython(v))
	case *List:
		if v.bounds != nil {
			out.WriteString(v.bounds.String())
		} else {
			writeItems("[", v.Items, "]")
		}
	case Tuple:
		if len(v) == 1 {
			writeItems("(", v, ",)")
		} else {
			writeItems("(", v, ")")
		}
	case *Mapping:
		out.WriteString("{")
		separator := ""
		for key, value := range v.All() {
			writeItems(separator, []any{key}, ": ")
			writeRepr(out, value, depth+1)
			separator = ", "
		}
		out.WriteString("}")
	case *Undefined:
		out.WriteString("Undefined")
	case timestamp:
		out.WriteString(v.repr())
	case Callable:
		fail("a function cannot be printed; call it")
	default:
		fmt.Fprint(out, v)
	}
}

func formatFloat(number float64) string {
	switch size := math.Abs(number); {
	case math.IsNaN(number):
		return "nan"
	case math.IsInf(number, 0):
		return strings.TrimPrefix(strings.ToLower(fmt.Sprint(number)), "+")
	case size >= 1e16 || size != 0 && size < 1e-4:
		return strconv.FormatFloat(number, 'e', -1, 64)
	case number == math.Trunc(number):
		return strconv.FormatFloat(number, 'f', 1, 64)
	default:
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
}

func quotePython(text string) string {
	mark := '\''
	if strings.Contains(text, "'") && !strings.Contains(text, `"`) {
		mark = '"'
	}
	var out strings.Builder
	out.WriteRune(mark)
	for _, r := range text {
		switch {
		case r == mark || r == '\\':
			out.WriteString(`\` + string(r))
		case r == '\n' || r == '\r' || r == '\t':
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		case unicode.IsPrint(r):
			out.WriteRune(r)
		case r < 0x100:
			fmt.Fprintf(&out, `\x%02x`, r)
		case r < 0x10000:
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			fmt.Fprintf(&out, `\U%08x`, r)
		}
	}
	out.WriteRune(mark)
	return out.String()
}
