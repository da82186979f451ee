package helm

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
)

// Delims are the marks that a chart writes expr between, in place of Argo's {{= and }}.
type Delims struct{ Open, Close string }

// ParseDelims reads two delimiters with a blank between them.
func ParseDelims(text string) (Delims, error) {
	words := strings.Fields(text)
	switch {
	case len(words) != 2:
		return Delims{}, fmt.Errorf(
			"%q is not a pair of delimiters; write two with a blank between them, such as '@( )'",
			text,
		)
	case strings.Contains(text, "{{") || strings.Contains(text, "}}"):
		return Delims{}, fmt.Errorf("the delimiters %q have double braces, which Helm and Argo take for their own", text)
	case strings.ContainsAny(text, "'\"`\\#") ||
		strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }):
		return Delims{}, fmt.Errorf(
			"the delimiters %q may hold no letter, digit, quote mark, backslash or #, which expr or YAML would read",
			text,
		)
	}
	return Delims{words[0], words[1]}, nil
}

// Tags finds the delimited tags of a text. A closing delimiter inside a string, a comment or brackets does not end one.
func (d Delims) Tags(text string) ([]*ast.Tag, error) {
	var tags []*ast.Tag
	for at := 0; ; {
		gap := strings.Index(text[at:], d.Open)
		if gap < 0 {
			return tags, nil
		}
		start := at + gap
		body := at + gap + len(d.Open)
		size := d.bodySize(text[body:])
		if size < 0 {
			return tags, ast.Errorf(text, ast.Span{Start: start, End: body}, "this %s is never closed by %s", d.Open, d.Close)
		}
		at = body + size + len(d.Close)
		tags = append(tags, &ast.Tag{Span: ast.Span{Start: start, End: at}, Body: text[body : body+size]})
	}
}

func (d Delims) bodySize(text string) int {
	var quote byte
	for at, depth := 0, 0; at < len(text); at++ {
		switch c := text[at]; {
		case quote != 0 && c == '\\' && quote != '`':
			at++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case depth == 0 && strings.HasPrefix(text[at:], d.Close):
			return at
		case strings.HasPrefix(text[at:], "/*"):
			comment, _, _ := strings.Cut(text[at+len("/*"):], "*/")
			at += len("/*") + len(comment) + len("*/") - 1
		case c == '"' || c == '\'' || c == '`':
			quote = c
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth = max(depth-1, 0)
		}
	}
	return -1
}

// MayHoldDelimited reports whether a text seems to read Argo's variables outside Argo's own tags, as between delimiters
// of the user's.
func MayHoldDelimited(text string) bool {
	return argo.MentionsVariable(anyTag().ReplaceAllString(text, ""))
}
