package source

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// syntaxError places and words an error of the YAML library. The library's own
// text has no line, or that of the enclosing collection, often off by one. The
// real place is only in the decoder's private state; the tests pin its layout.
func (y *YAML) syntaxError(decoder *yaml.Decoder, err error) *Error {
	cause := regexp.MustCompile(`^yaml: (line \d+: )?`).ReplaceAllString(err.Error(), "")
	state := field(reflect.ValueOf(decoder), "parser")
	problem, context := field(state, "parser", "problem_mark"), field(state, "parser", "context_mark")
	if !problem.IsValid() || !context.IsValid() {
		return &Error{Path: y.File.Path, Message: "invalid YAML: " + cause}
	}
	offset := y.markOffset(problem)
	switch {
	case strings.HasPrefix(cause, "unknown anchor"):
		offset = y.markOffset(field(state, "event", "start_mark"))
	case strings.HasPrefix(cause, "control characters"):
		offset = number(field(state, "parser", "problem_offset"))
	case strings.HasPrefix(cause, "exceeded max depth"):
		return y.File.ErrorAt(offset, tooDeep)
	case cause == "could not find expected ':'":
		offset = y.markOffset(context)
	case cause == "found unexpected end of stream", cause == "found unexpected document indicator":
		offset, cause = y.markOffset(context), "this quote is never closed"
	case strings.HasPrefix(cause, "did not find expected ','"):
		if opened := y.markOffset(context); offset == len(y.File.Text) {
			offset, cause = opened, "this bracket is never closed"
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
	if at := strings.LastIndex(y.File.Text[:offset], ":\u00a0"); at >= 0 && strings.Count(y.File.Text[at:offset], "\n") <= 1 {
		offset, cause = at+1, "a no-break space follows the colon; use a plain space"
	}
	return y.File.ErrorAt(offset, "invalid YAML: "+cause)
}

func (y *YAML) markOffset(mark reflect.Value) int {
	return y.lines().offset(number(field(mark, "line"))+1, number(field(mark, "column"))+1)
}

// field follows field names through structs, to the zero Value if one is missing.
func field(v reflect.Value, names ...string) reflect.Value {
	for _, name := range names {
		if v = reflect.Indirect(v); v.Kind() != reflect.Struct {
			return reflect.Value{}
		}
		v = v.FieldByName(name)
	}
	return v
}

func number(v reflect.Value) int {
	if !v.CanInt() {
		return 0
	}
	return int(v.Int())
}
