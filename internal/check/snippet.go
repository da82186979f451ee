package check

import (
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A Snippet is what an engine parses: a YAML scalar, a part of one, or a whole file.
type Snippet struct {
	File   *varfile.File
	Scalar *yaml.Node
	Value  string
	// SourceMap is set if the scalar is not the file's own, but of YAML that was derived from it.
	SourceMap SourceMap
	// Shift is where the value starts in the scalar or file.
	Shift int
	// ReadOnly is set if no edit of it is known to be safe.
	ReadOnly bool
	// OneWord is set if a blank would end it.
	OneWord bool
}

// A SourceMap leads from derived YAML back to the file that it was derived from.
type SourceMap interface {
	// Locate returns where a span of a scalar is in the file, and its text as a reader would know it.
	Locate(scalar *yaml.Node, span ast.Span) (ast.Span, string)
}

// At returns the place of a span of the value.
func (t Snippet) At(span ast.Span) Place {
	if t.SourceMap != nil {
		at, subject := t.SourceMap.Locate(t.Scalar, span)
		return Between(t.File, at.Start, at.End, subject)
	}
	start := t.Shift + span.Start
	end := t.Shift + span.End
	if t.Scalar != nil {
		parsed, _ := t.File.YAML() // the scalar came from it
		// What follows the last byte may be on another line.
		lastByte := parsed.Offset(t.Scalar, max(start, end-1))
		start = parsed.Offset(t.Scalar, start)
		end = min(parsed.Offset(t.Scalar, end), lastByte+1)
	}
	return Between(t.File, start, end, span.In(t.Value))
}

// Quoted spells a string with the quotes that need no escape in the snippet's YAML.
func (t Snippet) Quoted(word string) string {
	if t.Scalar != nil && t.Scalar.Style&yaml.SingleQuotedStyle != 0 {
		return `"` + word + `"`
	}
	return "'" + word + "'"
}

// Brief gives a part of the snippet for a message.
func (t Snippet) Brief(n ast.Node) string { return Shorten(t.At(n.Range()).Subject) }

const briefLength = 60

// Shorten puts a text on one line, and cuts the middle out of a long one.
func Shorten(text string) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) <= briefLength {
		return string(runes)
	}
	return string(runes[:briefLength/2]) + " ... " + string(runes[len(runes)-briefLength/3:])
}
