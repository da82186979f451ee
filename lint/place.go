package lint

import (
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/helm"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A place is a range in a file. Its subject is the text there, by which a baseline knows it.
type place struct {
	file                             *varfile.File
	line, column, endLine, endColumn int
	subject                          string
}

func between(f *varfile.File, start, end int, subject string) place {
	p := place{file: f, subject: subject}
	p.line, p.column = f.Position(start)
	p.endLine, p.endColumn = f.Position(max(start, end))
	return p
}

// onLine marks a word on a line, or all of the line if the word is not in it.
func onLine(f *varfile.File, line int, word string) place {
	line = max(line, 1)
	text := f.Line(line)
	marked := word
	if word == "" || !strings.Contains(text, word) {
		marked = strings.TrimSpace(text)
	}
	at := strings.Index(text, marked)
	for _, after := range []string{"=", ":"} { // a definition, rather than a part of another word
		if i := strings.Index(text, marked+after); i >= 0 {
			at = i
		}
	}
	column := utf8.RuneCountInString(text[:at]) + 1
	return place{f, line, column, line, column + utf8.RuneCountInString(marked), word}
}

func atVar(v *varfile.Var) place { return onLine(v.File, v.Line, v.Name) }

func atNode(f *varfile.File, n *yaml.Node) place {
	if n.Kind == yaml.ScalarNode && n.Value != "" {
		return text{file: f, scalar: n, value: n.Value}.at(ast.Span{End: len(n.Value)})
	}
	line := f.Line(n.Line)
	return place{f, n.Line, n.Column, n.Line, max(n.Column, utf8.RuneCountInString(line)+1), line}
}

func atError(f *varfile.File, err *source.Error) place {
	p := onLine(f, err.Line, "")
	if p.subject = f.Line(p.line); err.Column > 0 {
		p.column = err.Column
		p.endColumn = err.Column + 1
	}
	return p
}

// A text is what an engine parses: a YAML scalar, a part of one, or a whole file.
type text struct {
	file   *varfile.File
	scalar *yaml.Node
	value  string
	// standIn is set if the scalar is not the file's own, but of YAML that stands in for it.
	standIn *helm.StandIn
	// shift is where the value starts in the scalar or file.
	shift int
	// frozen is set if no edit of it is known to be safe, and oneWord if a blank would end it.
	frozen, oneWord bool
}

func (t text) at(span ast.Span) place {
	start := t.shift + span.Start
	end := t.shift + span.End
	if t.standIn != nil {
		at := t.standIn.Source(t.scalar, span)
		return between(t.file, at.Start, at.End, t.standIn.Template.Show(span.In(t.value)))
	}
	if t.scalar != nil {
		parsed, _ := t.file.YAML() // the scalar came from it
		// What follows the last byte may be on another line.
		start, end = parsed.Offset(
			t.scalar,
			start,
		), min(
			parsed.Offset(t.scalar, end),
			parsed.Offset(t.scalar, max(start, end-1))+1,
		)
	}
	return between(t.file, start, end, span.In(t.value))
}

// quoted spells a string with the quotes that need no escape in the text's YAML.
func (t text) quoted(word string) string {
	if t.scalar != nil && t.scalar.Style&yaml.SingleQuotedStyle != 0 {
		return `"` + word + `"`
	}
	return "'" + word + "'"
}

const briefLength = 60

// brief gives a part of the text for a message.
func (t text) brief(n ast.Node) string { return shortened(t.at(n.Range()).subject) }

func shortened(text string) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) <= briefLength {
		return string(runes)
	}
	return string(runes[:briefLength/2]) + " ... " + string(runes[len(runes)-briefLength/3:])
}
