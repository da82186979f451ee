package migrate

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/rewrite/toexpr"
)

// style chooses the quotes of the strings that the author did not write: those of the others, or else those that fit the
// text around the tag.
func (t *tag) style() toexpr.Style {
	inSingleQuotes := t.site.HasStyle(yaml.SingleQuotedStyle)
	if t.laidOut == "" && t.site.Form == ansible.Condition {
		return toexpr.Style{SingleQuotes: !inSingleQuotes}
	}
	if quote := t.site.FirstQuote(t.Span); quote != 0 {
		return toexpr.Style{SingleQuotes: quote == '\''}
	}
	return toexpr.Style{
		SingleQuotes: t.site.Scalar == nil || !inSingleQuotes && strings.Count(t.site.Text[:t.Start], "'")%2 == 0,
	}
}

// original allows raw strings only for the quotes that compile gives back for them.
func (t *tag) original() toexpr.Original {
	original := toexpr.Original{
		Text:      string(t.laidOut),
		RawQuote:  '\'',
		RawBreaks: t.site.Scalar == nil || t.site.HasStyle(yaml.LiteralStyle|yaml.FoldedStyle),
	}
	if t.site.HasStyle(yaml.SingleQuotedStyle) {
		original.RawQuote = '"'
	}
	return original
}

func (t *tag) print(n ast.Node) string {
	original := t.original()
	text := original.Print(n, t.style())
	// A plain condition gets quotes, and neither kind can hold both without escapes.
	isPlain := t.laidOut != "" && t.site.Expression != nil && t.site.Scalar != nil && t.site.Scalar.Style == 0
	if isPlain && strings.Contains(text, "'") && strings.Contains(text, `"`) {
		original.NoDoubleQuotes = true
		if raw := original.Print(n, toexpr.Style{SingleQuotes: true}); !strings.ContainsAny(raw, `"\`) {
			return raw
		}
	}
	return text
}

func (t *tag) edits() []source.Edit {
	edits := make([]source.Edit, 0, 3)
	insert := func(at int, text string) { edits = append(edits, source.Edit{Start: at, End: at, Text: text}) }
	switch {
	case t.site.Expression != nil:
		insert(t.Start, "{{= ")
	case !t.Marks.Expr:
		insert(t.SignAt().Start, "=")
	}
	for i, root := range t.Exprs {
		edits = append(edits, t.site.Respell(t.laidOut, root.Range(), t.print(t.trees[i]))...)
	}
	if t.site.Expression != nil {
		insert(t.End, " }}")
	}
	return edits
}

func (m *migration) editTags() {
	parallel.Each(m.files, func(_ int, f *fileTags) {
		for _, t := range f.tags {
			if t.listed {
				m.editTag(f, t)
			}
		}
	})
	for _, f := range m.files {
		m.Sites = append(m.Sites, f.reported...)
	}
}

func (m *migration) editTag(f *fileTags, t *tag) {
	site := &Site{Place: t.place(), Before: t.In(t.site.Text), Refusal: t.refusal, Current: t.Marks.Expr && !t.changed}
	site.Line, site.Column = t.site.Position(t.Start)
	f.reported = append(f.reported, site)
	if t.refusal != nil || !t.changed {
		return
	}
	edits := t.edits()
	if !m.replaced[t.site.Scalar] {
		f.changes = append(f.changes, source.Change{Scalar: t.site.Scalar, Edits: edits})
	}
	site.After, _ = source.ApplyWithin(site.Before, t.Start, edits) // the file's own edit reports an overlap
}

func (m *migration) write() {
	files := slices.DeleteFunc(
		slices.Clone(m.files),
		func(f *fileTags) bool { return len(f.changes)+len(m.structural[f.file]) == 0 },
	)
	edited := make([]*varfile.File, len(files))
	errs := make([]error, len(files))
	parallel.Each(files, func(i int, f *fileTags) {
		edited[i], errs[i] = ansible.EditedFile(f.file, f.changes, m.structural[f.file])
	})
	for i, f := range files {
		if errs[i] != nil {
			m.Failed[f.file] = errs[i]
		} else if edited[i].Text != f.file.Text {
			m.Edited[f.file] = edited[i]
		}
	}
}
