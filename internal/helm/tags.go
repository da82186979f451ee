package helm

import (
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lazy"
)

// A Tag is one of Argo's tags in a template, whether or not a stand-in has it.
type Tag struct {
	Text string
	// At is where it starts in the file.
	At int
	// Named is set if it is in a define, and Computed if it is in a string that Helm does more with than print.
	Named, Computed bool
	// Output is its place in the template's output, unless it is computed.
	Output ast.Span
}

var anyTag = lazy.Regexp(`\{\{[^{}]*\}\}`)

// Tags lists the template's tags that look like Argo's, but for those on a line that is a YAML comment.
func (t *Template) Tags() []Tag {
	var tags []Tag
	printed := map[int]bool{}
	for _, at := range anyTag().FindAllStringIndex(t.output, -1) {
		span := ast.Span{Start: at[0], End: at[1]}
		tag := Tag{
			Text:   span.In(t.output),
			At:     t.Source(span).Start,
			Named:  t.touched(span)[0].branch.named,
			Output: span,
		}
		printed[tag.At] = true
		line, _ := t.File.Position(tag.At)
		if isArgos(tag.Text[2:len(tag.Text)-2]) && !strings.HasPrefix(strings.TrimSpace(t.File.Line(line)), "#") {
			tags = append(tags, tag)
		}
	}
	for _, a := range t.actions {
		start := a.Start + len("{{")
		inner := t.File.Text[start : a.End-len("}}")]
		if a.constant || strings.HasPrefix(strings.TrimLeft(inner, "-"+blanks), "/*") {
			continue
		}
		for _, at := range anyTag().FindAllStringIndex(inner, -1) {
			if !printed[start+at[0]] && isArgos(inner[at[0]+2:at[1]-2]) {
				tags = append(tags, Tag{Text: inner[at[0]:at[1]], At: start + at[0], Computed: true})
			}
		}
	}
	return tags
}
