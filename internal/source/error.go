package source

import (
	"errors"
	"fmt"
)

// ErrNotUTF8 matches the error for a file in another encoding.
var ErrNotUTF8 = errors.New("not UTF-8")

// ErrTooLarge matches the error for a file that is larger than [MaxSize].
var ErrTooLarge = errors.New("too large")

// Error is a problem with a file. Line and Column are 0 if it has no place.
type Error struct {
	Path         string
	Line, Column int
	Message      string

	cause error
}

func (e *Error) Error() string {
	switch {
	case e.Line == 0:
		return fmt.Sprintf("%s: %s", e.Path, e.Message)
	case e.Column == 0:
		return fmt.Sprintf("%s:%d: %s", e.Path, e.Line, e.Message)
	}
	return fmt.Sprintf("%s:%d:%d: %s", e.Path, e.Line, e.Column, e.Message)
}

func (e *Error) Unwrap() error { return e.cause }

// SystemError words a failure of the operating system as "path: outcome:
// cause", without the call and the second path that err itself would show.
func SystemError(path, outcome string, err error) *Error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return &Error{Path: path, Message: outcome + ": " + err.Error(), cause: err}
}
