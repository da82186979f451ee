package pongo2

import (
	"regexp"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/parse/expr"
	"github.com/varmigrate/varmigrate/parse/jinja"
)

// A Tag is a {{ }} or a {% %} of a template.
type Tag struct {
	ast.Span
	Keyword     string // empty for {{ }}
	Arguments   string // what follows the keyword
	SignAt      int    // where the = of a translated tag stands, or would stand
	Translated  bool
	Expressions []ast.Span // of {{ }}, if, elif, for, set and with
}

var (
	opening = lazy.Regexp(`\{[{%#]`)
	// A tag ends at the first closing delimiter outside a string, and on its line.
	wholeTag = lazy.Regexp(`^\{[{%]-?(=?)((?:` + quoted + `|[^\n"'])*?)-?[}%]\}`)
	aString  = lazy.Regexp(quoted)
	keyword  = lazy.Regexp(`^\s*(\w*)`)

	// In each of these, the group is an expression. They are matched against text without strings.
	wholeText   = lazy.Regexp(`^\s*(.*?)\s*$`)
	forClause   = lazy.Regexp(`^[\w\s,]*?\bin\b\s*(\S.*?)(?:\s+reversed)?(?:\s+sorted)?\s*$`)
	valueAsName = lazy.Regexp(`\s*(.*?)\s*\bas\s+\w+`)
	// Neither language has a single = inside an expression.
	nameAndSign = lazy.Regexp(`\w+\s*=+`)
)

const quoted = `"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|` + "`[^`\n]*`"

// IsTemplate reports whether a text has tags, and is no expression, of pongo2 or expr, with braces in a string.
func IsTemplate(text string) bool {
	if !opening().MatchString(text) {
		return false
	}
	_, asPongo2 := jinja.ParsePongo2(text)
	_, asExpr := expr.Parse(text)
	return asPongo2 != nil && asExpr != nil
}

// Tags finds the tags of a template, before or after its translation, except those in comments and verbatim blocks.
func Tags(text string) ([]Tag, error) {
	const verbatim = "{% verbatim %}"
	const endVerbatim = "{% endverbatim %}"
	var tags []Tag
	var inComment bool
	for at := 0; ; {
		found := opening().FindStringIndex(text[at:])
		if found == nil {
			return tags, nil
		}
		at += found[0]
		rest := text[at:]
		start := ast.Span{Start: at, End: at + len("{{")}
		switch {
		case strings.HasPrefix(rest, verbatim):
			// pongo2 does not see an end that follows at once.
			skipped := min(len(verbatim)+1, len(rest))
			body, _, closed := strings.Cut(rest[skipped:], endVerbatim)
			if !closed {
				return nil, ast.Errorf(text, start, "expected some text, and then %s", endVerbatim)
			}
			at += skipped + len(body) + len(endVerbatim)
		case strings.HasPrefix(rest, "{#"):
			body, _, closed := strings.Cut(rest[len("{#"):], "#}")
			if !closed || strings.Contains(body, "\n") {
				return nil, ast.Errorf(text, start, "expected #} on the same line to close this comment")
			}
			at += len("{##}") + len(body)
		default:
			tag, closed := tagAt(text, at)
			if !closed {
				return nil, ast.Errorf(text, start, "expected this tag and its strings to be closed on the same line")
			}
			if !inComment {
				tags = append(tags, tag)
			}
			inComment = tag.Keyword == "comment" || inComment && tag.Keyword != "endcomment"
			at = tag.End
		}
	}
}

func tagAt(text string, at int) (tag Tag, closed bool) {
	match := wholeTag().FindStringSubmatchIndex(text[at:])
	if match == nil {
		return Tag{}, false
	}
	tag = Tag{Span: ast.Span{Start: at, End: at + match[1]}, SignAt: at + match[2], Translated: match[3] > match[2]}
	arguments := ast.Span{Start: at + match[4], End: at + match[5]}
	prints := strings.HasPrefix(text[at:], "{{")
	if !prints {
		word := keyword().FindStringSubmatch(arguments.In(text))
		tag.Keyword = word[1]
		arguments.Start += len(word[0])
	}
	tag.Arguments = strings.TrimSpace(arguments.In(text))
	blanked := aString().ReplaceAllStringFunc(arguments.In(text), func(s string) string {
		return strings.Repeat(`"`, len(s))
	})
	for _, span := range expressionsOf(tag.Keyword, blanked) {
		tag.Expressions = append(
			tag.Expressions,
			ast.Span{Start: arguments.Start + span.Start, End: arguments.Start + span.End},
		)
	}
	return tag, true
}

func expressionsOf(keyword, arguments string) []ast.Span {
	switch {
	case keyword == "" || keyword == "if" || keyword == "elif":
		return groups(wholeText(), arguments)
	case keyword == "for":
		return groups(forClause(), arguments)
	case keyword == "with" && valueAsName().MatchString(arguments):
		return groups(valueAsName(), arguments)
	case keyword == "with" || keyword == "set":
		return assignedValues(arguments)
	default:
		return nil
	}
}

func groups(pattern *regexp.Regexp, text string) []ast.Span {
	var spans []ast.Span
	for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
		spans = append(spans, ast.Span{Start: match[2], End: match[3]})
	}
	return spans
}

// assignedValues finds the values in a=1 b=2.
func assignedValues(text string) []ast.Span {
	var spans []ast.Span
	for _, match := range nameAndSign().FindAllStringIndex(text, -1) {
		if strings.HasSuffix(text[:match[1]], "==") {
			continue
		}
		if len(spans) > 0 {
			spans[len(spans)-1].End = match[0]
		}
		spans = append(spans, ast.Span{Start: match[1], End: len(text)})
	}
	for i, span := range spans {
		value := groups(wholeText(), span.In(text))[0]
		spans[i] = ast.Span{Start: span.Start + value.Start, End: span.Start + value.End}
	}
	return spans
}
