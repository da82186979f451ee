package ast

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// A SyntaxError is text that its dialect's engine rejects, or that is past one of the parser's limits.
type SyntaxError struct {
	Span
	Line, Column int // of Start, from 1; the column is in characters
	Message      string
}

// Errorf returns a syntax error at a span of text.
func Errorf(text string, at Span, format string, args ...any) *SyntaxError {
	before := text[:at.Start]
	return &SyntaxError{
		Span:    at,
		Line:    strings.Count(before, "\n") + 1,
		Column:  utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1,
		Message: fmt.Sprintf(format, args...),
	}
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("%d:%d: %s", e.Line, e.Column, e.Message)
}
