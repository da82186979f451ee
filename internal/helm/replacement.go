package helm

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/source"
)

// A Replacement is a new text for a span of a template's output.
type Replacement struct {
	ast.Span
	text string
	// quote is the mark to put around it, and requotes is set if that takes the place of another.
	quote    string
	requotes bool
}

var doubleQuoted = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// Replace spells the edits of a span of a scalar as its YAML needs them. It fails if the template cannot be made to
// print that.
func (s *StandIn) Replace(scalar *yaml.Node, span ast.Span, edits []source.Edit) (Replacement, bool) {
	spelt := s.spanOf(scalar, span)
	r := Replacement{Span: s.outputSpan(spelt)}
	text := s.yaml.File.Text
	value, _ := source.Apply(scalar.Value, edits) // a pass edits no range twice
	whole := span.End-span.Start == len(scalar.Value)
	style := scalar.Style &^ yaml.TaggedStyle
	switch {
	case style == 0 && whole && !staysPlain(value, scalar.Value),
		style == yaml.SingleQuotedStyle && whole && prefersDouble(value, spelt.In(text)):
		r.quote = `"`
		r.requotes = style != 0
		style = yaml.DoubleQuotedStyle
	case style == 0 && !staysPlain(value, scalar.Value):
		return r, false
	}
	var respelt []source.Edit
	for _, e := range edits {
		at := s.spanOf(scalar, ast.Span{Start: e.Start, End: e.End})
		switch style {
		case yaml.DoubleQuotedStyle:
			e.Text = doubleQuoted.Replace(e.Text)
		case yaml.SingleQuotedStyle:
			e.Text = strings.ReplaceAll(e.Text, "'", "''")
		}
		respelt = append(
			respelt,
			source.Edit{
				Start: min(at.Start, spelt.End) - spelt.Start,
				End:   min(at.End, spelt.End) - spelt.Start,
				Text:  e.Text,
			},
		)
	}
	var err error
	r.text, err = source.Apply(spelt.In(text), respelt)
	if r.requotes && (r.Start == 0 || !strings.HasPrefix(s.Template.output[r.Start-1:], "'"+spelt.In(text)+"'")) {
		return r, false
	}
	return r, err == nil && s.Template.canWrite(r)
}

func staysPlain(value, old string) bool {
	return !strings.Contains(value, ": ") && !strings.Contains(value, " #") &&
		(value[0] == old[0] || value[0] >= 'a' && value[0] <= 'z')
}

// prefersDouble reports whether a value in single quotes has gained some, and needs no escape in double ones.
func prefersDouble(value, oldSpelling string) bool {
	return strings.Contains(value, "'") && !strings.ContainsAny(value, `"\`) && !strings.Contains(oldSpelling, "'")
}

// edit gives the replacement as one edit of the output.
func (r Replacement) edit() source.Edit {
	e := source.Edit{Start: r.Start, End: r.End, Text: r.quote + r.text + r.quote}
	if r.requotes {
		e.Start = e.Start - 1
		e.End = e.End + 1
	}
	return e
}

// inPlace cuts a replacement into edits of the output that each fit one piece, so that the escapes can stay as they
// are.
func (t *Template) inPlace(r Replacement) ([]source.Edit, bool) {
	edits := []source.Edit{{Start: r.Start, End: r.End, Text: r.text}}
	if old := r.In(t.output); !t.fits(edits[0]) && isOneTag(old) && isOneTag(r.text) {
		edits = []source.Edit{
			{Start: r.Start, End: r.Start + len("{{"), Text: r.text[:len("{{=")]},
			narrowed(
				source.Edit{
					Start: r.Start + len("{{"),
					End:   r.End - len("}}"),
					Text:  r.text[len("{{=") : len(r.text)-len("}}")],
				},
				t.output,
			),
		}
		edits = slices.DeleteFunc(edits, func(e source.Edit) bool { return e.Text == t.output[e.Start:e.End] })
	}
	switch {
	case r.requotes:
		edits = append(
			edits,
			source.Edit{Start: r.Start - 1, End: r.Start, Text: r.quote},
			source.Edit{Start: r.End, End: r.End + 1, Text: r.quote},
		)
	case r.quote != "":
		edits = []source.Edit{r.edit()}
	}
	return edits, !slices.ContainsFunc(edits, func(e source.Edit) bool { return !t.fits(e) })
}

// narrowed leaves out of an edit what it does not change at either end, but for one old byte to place it by.
func narrowed(e source.Edit, text string) source.Edit {
	for e.End-e.Start > 1 && e.Text != "" && text[e.Start] == e.Text[0] && e.Text[0] < 0x80 {
		e.Start = e.Start + 1
		e.Text = e.Text[1:]
	}
	for e.End-e.Start > 1 && e.Text != "" && text[e.End-1] == e.Text[len(e.Text)-1] && text[e.End-1] < 0x80 {
		e.End = e.End - 1
		e.Text = e.Text[:len(e.Text)-1]
	}
	return e
}

func isOneTag(text string) bool {
	return strings.LastIndex(text, "{{") == 0 && strings.Index(text, "}}") == len(text)-len("}}")
}

func (t *Template) fits(e source.Edit) bool {
	pieces := t.touched(ast.Span{Start: e.Start, End: e.End})
	if len(pieces) != 1 || pieces[0].kind != literal {
		return len(pieces) == 1 && pieces[0].kind == verbatim && !strings.Contains(e.Text, "{{")
	}
	_, ok := pieces[0].spell(e.Text)
	return ok
}

func (t *Template) canWrite(r Replacement) bool {
	e := r.edit()
	pieces := t.touched(ast.Span{Start: e.Start, End: e.End})
	_, fits := t.inPlace(r)
	return inOneBranch(pieces) && (fits || t.canDissolve(pieces))
}

// canDissolve reports whether pieces can become one text, with no action of Helm's own in or between them.
func (t *Template) canDissolve(pieces []*piece) bool {
	for i, p := range pieces {
		if p.action != nil && !p.action.constant || i > 0 && !t.adjacent(pieces[i-1], p) {
			return false
		}
	}
	return true
}

// adjacent reports whether nothing stands between two pieces in the file, not even a comment.
func (t *Template) adjacent(a, b *piece) bool {
	return a.extent().End >= b.extent().Start || strings.Trim(t.File.Text[a.extent().End:b.extent().Start], blanks) == ""
}
