package check

import (
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A Place is a range in a file. Columns count characters, and the end is just past the last.
type Place struct {
	File      *varfile.File
	Line      int
	Column    int
	EndLine   int
	EndColumn int
	// Subject is the text there, by which a baseline knows the place.
	Subject string
}

// Between marks a range of bytes.
func Between(f *varfile.File, start, end int, subject string) Place {
	p := Place{File: f, Subject: subject}
	p.Line, p.Column = f.Position(start)
	p.EndLine, p.EndColumn = f.Position(max(start, end))
	return p
}

// OnLine marks a word on a line, or all of the line if the word is not in it.
func OnLine(f *varfile.File, line int, word string) Place {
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
	return Place{
		File:      f,
		Line:      line,
		Column:    column,
		EndLine:   line,
		EndColumn: column + utf8.RuneCountInString(marked),
		Subject:   word,
	}
}

// AtVar marks a definition's name.
func AtVar(v *varfile.Var) Place { return OnLine(v.File, v.Line, v.Name) }

// AtNode marks a scalar, or the rest of the line on which any other node starts.
func AtNode(f *varfile.File, n *yaml.Node) Place {
	if n.Kind == yaml.ScalarNode && n.Value != "" {
		return Snippet{File: f, Scalar: n, Value: n.Value}.At(ast.Span{End: len(n.Value)})
	}
	line := f.Line(n.Line)
	return Place{
		File:      f,
		Line:      n.Line,
		Column:    n.Column,
		EndLine:   n.Line,
		EndColumn: max(n.Column, utf8.RuneCountInString(line)+1),
		Subject:   line,
	}
}

// AtError marks the character that an error names, or else its line.
func AtError(f *varfile.File, err *source.Error) Place {
	p := OnLine(f, err.Line, "")
	p.Subject = f.Line(p.Line)
	if err.Column > 0 {
		p.Column = err.Column
		p.EndColumn = err.Column + 1
	}
	return p
}
