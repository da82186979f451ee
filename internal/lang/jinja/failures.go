package jinja

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// A failure is what Python would raise.
type failure string

func (f failure) Error() string { return string(f) }

func fail(format string, args ...any) { panic(failure(fmt.Sprintf(format, args...))) }

// A limitError is not deferred as other failures are, so that the run ends at once.
type limitError string

func (e limitError) Error() string { return string(e) }

// maxItems bounds the length of any list or string that an expression builds.
const maxItems = 10_000_000

// checkSize must be called before anything is allocated whose size comes from a value.
func checkSize(size float64) {
	if size > maxItems {
		panic(limitError(fmt.Sprintf("the result would have more than %d items, which is the limit", maxItems)))
	}
}

// maxDepth bounds the walks of a value, which append can make cyclic.
const maxDepth = 500

func checkDepth(depth int) {
	if depth > maxDepth {
		panic(limitError(fmt.Sprintf("a value is nested more than %d levels deep, which is the limit", maxDepth)))
	}
}

// A missingError is not deferred as other failures are, or default would hide it.
type missingError string

func (e missingError) Error() string { return string(e) }

// IsUnsupported reports whether an error is a limit of this library, where Ansible may well give a value.
func IsUnsupported(err error) bool {
	switch err.(type) { //nolint:errorlint // these are never wrapped
	case limitError, missingError:
		return true
	}
	return false
}

// A bug is one of Go's runtime errors, met inside an expression. It carries its stack, which expr would lose:
// expr turns every panic into the error of the run.
type bug struct {
	cause runtime.Error
	stack []byte
}

func (b *bug) Error() string { return fmt.Sprintf("%v\n%s", b.cause, b.stack) }

// markBug is deferred where expr calls the library, to tell the library's runtime errors from expr's own.
func markBug() {
	switch cause := recover().(type) {
	case nil:
	case runtime.Error:
		panic(&bug{cause: cause, stack: debug.Stack()})
	default:
		panic(cause)
	}
}

// Catch runs a function that uses this package's values, and returns the error with which it fails, if any.
// One of Go's runtime errors is a bug and no template's failure, so it is not caught.
func Catch(use func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case runtime.Error, *bug:
			panic(cause)
		case error:
			err = cause
		default:
			panic(cause)
		}
	}()
	use()
	return nil
}

// returnFailure is deferred by the functions that convert data for other packages.
func returnFailure(err *error) {
	switch cause := recover().(type) {
	case nil:
	case failure, limitError, *Undefined:
		*err = cause.(error)
	default:
		panic(cause)
	}
}

// failureAsResult is deferred where Ansible puts a failure off until its result is used. The function's name, if given,
// starts the reason.
func failureAsResult(result *any, name string) {
	switch cause := recover().(type) {
	case nil:
	case *Undefined:
		*result = cause
	case failure:
		reason := string(cause)
		if name != "" {
			reason = name + ": " + reason
		}
		*result = &Undefined{Reason: reason, broken: true}
	default:
		panic(cause)
	}
}
