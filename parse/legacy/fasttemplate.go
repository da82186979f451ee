package legacy

import (
	"strings"

	"github.com/varmigrate/varmigrate/ast"
)

const (
	openTag  = "{{"
	closeTag = "}}"
)

// ParseTemplate splits a fasttemplate text into [ast.Text] and [ast.Tag] parts.
// A tag runs from a {{ to the first }} after it; there is no nesting, quoting or trimming.
//
// A {{ that is never closed is an error. The template is returned with it, and holds the rest as text.
func ParseTemplate(text string) (*ast.Template, error) {
	template := &ast.Template{Span: ast.Span{End: len(text)}}
	addText := func(span ast.Span) {
		if span.Start < span.End {
			template.Parts = append(template.Parts, &ast.Text{Span: span, Value: span.In(text)})
		}
	}
	for at := 0; ; {
		before, rest, opened := strings.Cut(text[at:], openTag)
		body, _, closed := strings.Cut(rest, closeTag)
		start := at + len(before)
		if !closed {
			addText(ast.Span{Start: at, End: len(text)})
			if opened {
				return template, ast.Errorf(
					text,
					ast.Span{Start: start, End: start + len(openTag)},
					"this {{ is never closed by }}",
				)
			}
			return template, nil
		}
		addText(ast.Span{Start: at, End: start})
		at = start + len(openTag) + len(body) + len(closeTag)
		template.Parts = append(template.Parts, &ast.Tag{Span: ast.Span{Start: start, End: at}, Body: body})
	}
}
