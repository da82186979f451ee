package source

import "errors"

// Placed returns the *Error in err, or one without a place.
func Placed(err error) *Error {
	if placed, ok := errors.AsType[*Error](err); ok {
		return placed
	}
	return &Error{Message: err.Error()}
}
