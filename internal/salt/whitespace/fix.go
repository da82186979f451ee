package whitespace

import (
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/source"
)

// emptyOutput prints nothing, and parts a tag from the whitespace beside it in every release of Jinja.
const emptyOutput = "{{ '' }}"

// Fix returns the edits after which every setting gives the text that the intended one does today. Lines keep their
// numbers.
// It marks tags with +, which needs Jinja 3.0, unless oldJinja is set.
func Fix(text string, template *ast.Template, intended Setting, oldJinja bool) []source.Edit {
	f := fixer{text: text, oldJinja: oldJinja}
	for _, g := range gapsOf(text, template) {
		lineStarts := true
		if g.dependsOn(Trim) {
			lineStarts = f.pinLineBreak(g, intended)
		}
		switch indent := g.indent(); {
		case !g.dependsOn(Lstrip):
		case intended&Lstrip != 0:
			f.edit(g.End-len(indent), g.End, "")
		case !lineStarts:
		case oldJinja && g.after.keyword != "endraw": // where it would be printed
			f.edit(g.End, g.End, emptyOutput)
		default:
			f.edit(g.End+len("{%"), g.End+len("{%"), "+")
		}
	}
	return f.edits
}

type fixer struct {
	text     string
	oldJinja bool
	edits    []source.Edit
}

func (f *fixer) edit(start, end int, text string) {
	f.edits = append(f.edits, source.Edit{Start: start, End: end, Text: text})
}

// mark puts something before the delimiter that closes a tag.
func (f *fixer) mark(t tag, sign string) {
	at := t.End - len("%}")
	if inside := f.text[t.Start+len("{#") : at]; strings.Trim(inside, "+-") == "" &&
		len(inside) < 2 { // in {#+#} the sign is the opening's
		sign = " " + sign
	}
	f.edit(at, at, sign)
}

// pinLineBreak settles the line break after a tag. It reports whether the gap still holds one.
func (f *fixer) pinLineBreak(g *gap, intended Setting) bool {
	lineBreak := f.text[g.Start : g.Start+1]
	rest := g.value[1:]
	if strings.HasPrefix(f.text[g.Start:], "\r\n") {
		lineBreak = "\r\n"
	}
	switch {
	case intended&Trim == 0:
		f.keepLineBreak(g, "")
		return true
	case strings.TrimLeftFunc(rest, isSpace) == rest:
		f.mark(g.before, "-")
		return false
	}
	// A - would take the whitespace after the line break too, so the break moves into the tag.
	if strings.HasPrefix(rest, "\n") {
		f.keepLineBreak(g, lineBreak)
	} else {
		f.mark(g.before, lineBreak)
	}
	f.edit(g.Start, g.Start+len(lineBreak), "")
	return strings.Contains(rest, "\n")
}

func (f *fixer) keepLineBreak(g *gap, inTag string) {
	if !f.oldJinja {
		f.mark(g.before, inTag+"+")
		return
	}
	if inTag != "" {
		f.mark(g.before, inTag)
	}
	f.edit(g.Start, g.Start, emptyOutput)
}
