package check

import (
	"errors"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A Diagnostic is a finding as a rule gives it. The runner adds the severity, and masks secrets.
type Diagnostic struct {
	Place
	// Message gives the consequence, and Advice what to do.
	Message string
	Advice  string
	// Minor makes it a note.
	Minor   bool
	Fix     *Fix
	Related []Related
	// Quoted holds the values in the messages that are not on the lines of those places.
	Quoted []QuotedValue
}

// Related is another place that has a part in a finding.
type Related struct {
	Place
	Message string
}

// Labeled makes a place a related one.
func (p Place) Labeled(message string) Related { return Related{Place: p, Message: message} }

// A QuotedValue is a value that a message shows, with the name and file that it has.
type QuotedValue struct {
	Name  string
	Value string
	File  *varfile.File
	// Shown is the phrase of the message that has it, and Masked is that phrase without it.
	Shown  string
	Masked string
}

// Rejected reports that an engine cannot parse a snippet.
func Rejected(t Snippet, engine string, err error) Diagnostic {
	d := Diagnostic{Place: t.At(ast.Span{}), Message: engine + " rejects this: " + err.Error()}
	if syntax, ok := errors.AsType[*ast.SyntaxError](err); ok {
		d.Place = t.At(syntax.Span)
		d.Message = engine + " rejects this: " + syntax.Message
	}
	d.Subject = d.File.Line(d.Line)
	return d
}
