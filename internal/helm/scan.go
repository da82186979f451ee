package helm

import (
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/lazy"
)

const blanks = " \t\r\n"

// wholeAction matches an action, which a }} in one of its strings or in a comment does not end.
var wholeAction = lazy.Regexp(
	`^(?s)\{\{(?:(?:-\s)?/\*.*?\*/\s*-?|(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|` + "`[^`]*`|[^\"'`])*?)" + `\}\}`,
)

// scan finds the extents of Helm's actions, which Go's tree does not give, and of Argo's tags that have no escape.
func scan(text string) (actions, clashes []ast.Span) {
	for at := 0; ; {
		gap := strings.Index(text[at:], "{{")
		if gap < 0 {
			return actions, clashes
		}
		start := at + gap
		at = endOfTag(text, start)
		if at > 0 && isArgos(text[start+len("{{"):at-len("}}")]) {
			clashes = append(clashes, ast.Span{Start: start, End: at})
		} else if at = start + len(wholeAction().FindString(text[start:])); at > start {
			actions = append(actions, ast.Span{Start: start, End: at})
		} else {
			return actions, clashes // Go's parser reports it
		}
	}
}

func isArgos(body string) bool {
	return argo.LooksOwn(&ast.Tag{Body: body}) && !strings.HasPrefix(body, "{")
}

// endOfTag returns the offset after the tag that starts at an offset, with the tags nested in it, or 0.
func endOfTag(text string, start int) int {
	first := 0
	for at, open := start+len("{{"), 1; ; {
		body, _, closed := strings.Cut(text[at:], "}}")
		if !closed || first > 0 && strings.Contains(body, "\n") {
			return first
		}
		at += len(body) + len("}}")
		open += strings.Count(body, "{{") - 1
		if open == 0 || !isArgos(text[start+len("{{"):at-len("}}")]) {
			return at
		}
		if first == 0 {
			first = at
		}
	}
}

// Clashes finds Argo's tags that Helm would take for actions of its own.
func Clashes(text string) []ast.Span {
	_, clashes := scan(text)
	return clashes
}
