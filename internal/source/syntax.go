package source

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v4"
)

// syntaxError places and words an error of the YAML library.
func (y *YAML) syntaxError(problem *yaml.LoadError) *Error {
	cause := problem.Message
	context := problem.ContextMark
	offset := y.markOffset(problem.Mark)
	switch {
	case problem.Stage == yaml.ReaderStage: // which counts bytes, and no lines
		offset = min(problem.Mark.Index, len(y.File.Text))
		cause, _, _ = strings.Cut(cause, " (value:")
	case strings.HasPrefix(cause, "exceeded max depth"):
		return y.File.ErrorAt(offset, tooDeep)
	case cause == "could not find expected ':'":
		offset = y.markOffset(context)
	case cause == "found unexpected end of stream", cause == "found unexpected document indicator":
		offset = y.markOffset(context)
		cause = "this quote is never closed"
	case strings.HasPrefix(cause, "did not find expected ','"):
		if opened := y.markOffset(context); offset == len(y.File.Text) {
			offset = opened
			cause = "this bracket is never closed"
		} else {
			line, _ := y.File.Position(opened)
			cause += fmt.Sprintf(" for the bracket on line %d", line)
		}
	case strings.HasSuffix(cause, "cannot start any token") && strings.HasPrefix(y.File.Text[offset:], "\t"):
		cause = "a tab cannot indent a line; use spaces"
	case strings.HasSuffix(cause, "cannot start any token"):
		cause = fmt.Sprintf("a value that starts with %.1q needs quotes", y.File.Text[offset:])
	}
	// The line looks right in an editor, and the error may come a line later.
	at := strings.LastIndex(y.File.Text[:offset], ":\u00a0")
	if at >= 0 && strings.Count(y.File.Text[at:offset], "\n") <= 1 {
		offset = at + 1
		cause = "a no-break space follows the colon; use a plain space"
	}
	return y.File.ErrorAt(offset, "invalid YAML: "+cause)
}

func (y *YAML) markOffset(mark yaml.Mark) int {
	return y.lines().offset(max(mark.Line, 1), max(mark.Column, 1))
}
