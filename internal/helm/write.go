package helm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/source"
)

// Rewrite returns the text of the template with the replacements made. An escape stays where the new text fits in it.
// Otherwise, or if nothing is left to escape, it dissolves into the text around it, and the tags there are escaped
// anew.
//
// The result is read again, and anything but the intended output is a [*source.Error].
func (t *Template) Rewrite(replacements []Replacement) (string, error) {
	var outputEdits []source.Edit
	dissolved := map[*action]bool{}
	freed := map[*action]int{}
	for _, r := range replacements {
		edits, fits := t.inPlace(r)
		if !fits {
			edits = []source.Edit{r.edit()}
		}
		outputEdits = append(outputEdits, edits...)
		whole := r.edit()
		for _, p := range t.touched(ast.Span{Start: whole.Start, End: whole.End}) {
			switch a := p.action; {
			case a == nil || !a.constant:
			case !fits:
				dissolved[a] = true
			case !strings.Contains(r.text, "{{"):
				freed[a] += strings.Count(t.output[max(p.at, r.Start):max(p.at, r.Start, min(p.end(), r.End))], "{{")
			}
		}
	}
	for a, count := range freed {
		dissolved[a] = dissolved[a] ||
			count == strings.Count(t.output[a.pieces[0].at:a.pieces[len(a.pieces)-1].end()], "{{")
	}
	slices.SortFunc(outputEdits, func(a, b source.Edit) int { return cmp.Compare(a.Start, b.Start) })
	intended, err := source.Apply(t.output, outputEdits)
	if err != nil {
		return "", &source.Error{Path: t.File.Path, Message: err.Error()}
	}
	text, err := source.Apply(t.File.Text, t.sourceEdits(outputEdits, dissolved))
	if err == nil {
		after, err := read(source.New(t.File.Path, text))
		if err == nil && len(after.Clashes) == 0 && withoutDigests(after.output) == withoutDigests(intended) {
			return text, nil
		}
	}
	return "", &source.Error{Path: t.File.Path, Message: "the edited template would not print what was intended"}
}

// withoutDigests makes all placeholders alike, since they depend on the actions before them.
func withoutDigests(output string) string {
	return placeholder().ReplaceAllString(output, argo.Unknown)
}

// sourceEdits carries sorted edits of the output back to the file.
func (t *Template) sourceEdits(edits []source.Edit, dissolved map[*action]bool) (all []source.Edit) {
	isText := func(p *piece) bool { return p.action == nil || dissolved[p.action] }
	for rest := t.pieces; len(rest) > 0; {
		size := 1
		for isText(rest[0]) && size < len(rest) && isText(rest[size]) && t.adjacent(rest[size-1], rest[size]) {
			size++
		}
		run := rest[:size]
		count := 0
		for count < len(edits) && edits[count].Start < run[size-1].end() {
			count++
		}
		if isText(run[0]) && (count > 0 || slices.ContainsFunc(run, func(p *piece) bool { return p.action != nil })) {
			all = append(all, t.asText(run, edits[:count]))
		} else {
			for _, e := range edits[:count] {
				spelt, _ := run[0].spell(e.Text) // it fits
				all = append(
					all,
					source.Edit{Start: run[0].source(e.Start, false), End: run[0].source(e.End, true), Text: spelt},
				)
			}
		}
		rest = rest[size:]
		edits = edits[count:]
	}
	return all
}

// asText writes a run of pieces, with its edits made, as the template's own text.
func (t *Template) asText(run []*piece, edits []source.Edit) source.Edit {
	first := run[0]
	last := run[len(run)-1]
	file := t.File.Text
	edits = slices.Clone(edits)
	for i := range edits {
		edits[i].Start = edits[i].Start - first.at
		edits[i].End = edits[i].End - first.at
	}
	text, _ := source.Apply(t.output[first.at:last.end()], edits) // they have been applied to the whole
	e := source.Edit{Start: first.extent().Start, End: last.extent().End}
	if first.action != nil {
		e.Start = first.action.outer.Start
	}
	if last.action != nil {
		e.End = last.action.outer.End
	}
	style := t.styleOf(run)
	// A neighbour's - would trim blanks that were safe in a string, and a { would run into its {{.
	var head, tail string
	if first.action != nil && strings.HasSuffix(file[:e.Start], "-}}") {
		head = text[:len(text)-len(strings.TrimLeft(text, blanks))]
	}
	text = text[len(head):]
	if last.action != nil && strings.HasPrefix(file[e.End:], "{{-") {
		tail = text[len(strings.TrimRight(text, blanks)):]
	}
	if tail == "" && strings.HasPrefix(file[e.End:], "{{") {
		tail = text[len(strings.TrimRight(text, "{")):]
	}
	e.Text = style.escape(head) + style.escapeTags(text[:len(text)-len(tail)]) + style.escape(tail)
	return e
}

// An escapeStyle is how an author writes an escape.
type escapeStyle struct {
	tight, backQuoted bool
}

func (t *Template) styleOf(run []*piece) escapeStyle {
	for _, p := range run {
		if p.kind == literal {
			return escapeStyle{tight: t.File.Text[p.action.Start+len("{{")] == p.quote, backQuoted: p.quote == '`'}
		}
	}
	return escapeStyle{}
}

// Escape writes an action that prints a text.
func Escape(text string) string { return escapeStyle{backQuoted: true}.escape(text) }

func (s escapeStyle) escape(text string) string {
	if text == "" {
		return ""
	}
	literal := `"` + goEscaped(text) + `"`
	if !strings.ContainsAny(text, "`\r") && (s.backQuoted || len(literal) > len(text)+len(`""`)) {
		literal = "`" + text + "`"
	}
	if s.tight {
		return "{{" + literal + "}}"
	}
	return "{{ " + literal + " }}"
}

func (s escapeStyle) escapeTags(text string) string {
	var out strings.Builder
	for {
		start := strings.Index(text, "{{")
		if start < 0 {
			return out.String() + text
		}
		end := endOfTag(text, start)
		if end == 0 {
			end = len(text) - len(strings.TrimLeft(text[start:], "{="))
		}
		out.WriteString(text[:start] + s.escape(text[start:end]))
		text = text[end:]
	}
}
