package tojinja

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/layout"
	"github.com/varmigrate/varmigrate/parse/jinja"
)

// text spells a string as the source does, or as nearly as Jinja allows.
func (s Style) text(n *ast.String) string {
	written := s.Source.Of(n)
	switch {
	case written == "":
		return s.quote(n.Value)
	case len(written) < 2 || !strings.Contains("'\"`", written[:1]): // a key without quotes
		s.DoubleQuotes = s.InSingleQuotes
		return s.quote(n.Value)
	}
	inner := written[1 : len(written)-1]
	s.DoubleQuotes = written[0] == '"'
	if written[0] == '`' {
		s.DoubleQuotes = s.InSingleQuotes || s.Unquoted && !strings.ContainsAny(inner, "\\\n")
	}
	mark := "'"
	if s.DoubleQuotes {
		mark = `"`
	}
	if s.reads(mark, layout.Unfolded(inner), n.Value) {
		return mark + inner + mark
	}
	return s.quote(n.Value)
}

// reads reports whether Jinja reads a text between two quotes as one string with a value.
func (s Style) reads(mark, inner, value string) bool {
	if !strings.ContainsAny(inner, mark+"\\\r") {
		return inner == value
	}
	template, err := jinja.ParseTemplate("{{"+mark+inner+mark+"}}", jinja.Options{InValue: s.RawStrings})
	if err != nil || len(template.Parts) != 1 {
		return false
	}
	read, ok := template.Parts[0].(*ast.Output).X.(*ast.String)
	return ok && read.Value == value
}

func (s Style) quote(text string) string {
	mark := "'"
	other := `"`
	if s.DoubleQuotes {
		mark, other = other, mark
	}
	if strings.Contains(text, mark) && !strings.Contains(text, other) {
		mark, other = other, mark
	}
	if s.RawStrings {
		return rawQuote(text, mark, other)
	}
	var quoted strings.Builder
	for _, r := range text {
		switch {
		case string(r) == mark || r == '\\':
			quoted.WriteString(`\` + string(r))
		case unicode.IsPrint(r):
			quoted.WriteRune(r)
		case strings.ContainsRune("\n\t\r", r):
			quoted.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		default:
			fmt.Fprintf(&quoted, `\U%08x`, r)
		}
	}
	return mark + quoted.String() + mark
}

// rawQuote spells a string where nothing can be escaped. Jinja joins literals that stand side by side.
func rawQuote(text, mark, other string) string {
	if before, after, ok := strings.Cut(text, "\r"); ok { // the lexer would make it a line feed
		return "(" + rawQuote(before, mark, other) + " ~ '%c' % 13 ~ " + rawQuote(after, mark, other) + ")"
	}
	if trimmed := strings.TrimRight(text, `\`); (len(text)-len(trimmed))%2 == 1 { // it would hide the closing quote
		return "(" + rawQuote(text[:len(text)-1], mark, other) + " ~ '%c' % 92)"
	}
	at := strings.Index(text, mark)
	if at < 0 {
		return mark + text + mark
	}
	first := rawQuote(text[:at], mark, other)
	rest := rawQuote(text[at:], other, mark)
	if strings.HasPrefix(first, "(") || strings.HasPrefix(rest, "(") {
		return "(" + first + " ~ " + rest + ")"
	}
	return first + " " + rest
}
