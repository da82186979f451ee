package toexpr

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/varmigrate/varmigrate/ast"
)

var keywords = []string{
	"and",
	"contains",
	"else",
	"endsWith",
	"false",
	"if",
	"in",
	"let",
	"matches",
	"nil",
	"not",
	"or",
	"startsWith",
	"true",
}

// IsName reports whether expr reads text as a plain name.
func IsName(text string) bool { return isIdentifier(text) && !slices.Contains(keywords, text) }

// isIdentifier reports whether text can follow a dot, as keywords can.
func isIdentifier(text string) bool {
	for i, r := range text {
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || !unicode.IsDigit(r)) {
			return false
		}
	}
	return text != ""
}

func number(n ast.Node) string {
	if whole, ok := n.(*ast.Int); ok {
		return strconv.FormatInt(whole.Value, 10)
	}
	value := n.(*ast.Float).Value
	if size := math.Abs(value); size >= 1e21 || size != 0 && size < 1e-6 {
		return strconv.FormatFloat(value, 'e', -1, 64)
	}
	text := strconv.FormatFloat(value, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

func quote(text string, style Style) string {
	mark := '"'
	if style.SingleQuotes {
		mark = '\''
	}
	var quoted strings.Builder
	quoted.WriteRune(mark)
	for _, r := range text {
		switch {
		case r == mark || r == '\\':
			quoted.WriteString(`\` + string(r))
		case strconv.IsPrint(r):
			quoted.WriteRune(r)
		default:
			quoted.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	quoted.WriteRune(mark)
	return quoted.String()
}

func quoteBytes(data string) string {
	var quoted strings.Builder
	for _, b := range []byte(data) {
		if b < ' ' || b > '~' || b == '"' || b == '\\' {
			fmt.Fprintf(&quoted, `\x%02x`, b)
		} else {
			quoted.WriteByte(b)
		}
	}
	return `b"` + quoted.String() + `"`
}
