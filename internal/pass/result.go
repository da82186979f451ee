package pass

import (
	"errors"

	"github.com/varmigrate/varmigrate/internal/source"
)

// A Result is what a run found.
type Result struct {
	Sites   []Site
	Errors  []FileError
	Notes   []string
	Changes []Change
}

// A FileResult is what the passes found in one file. Change is nil if there is nothing to rewrite.
type FileResult struct {
	Sites  []Site
	Change *Change
	Err    error
}

// A Site is one expression where it stands, and what became of it.
type Site struct {
	File          string
	Line, Column  int
	Dialect       Dialect
	Construct     string
	Status        Status
	Before, After string
	Check         Check

	Reason, Cause  string
	Suggestion     string
	Unsafe, Manual bool

	Library string
	Plain   bool
	Needs   []string
}

// A Status is what became of a site.
type Status string

// The statuses.
const (
	Rewritten Status = "rewritten"
	Skipped   Status = "skipped"
	Current   Status = "current"
)

// A Check is the evidence that a rewrite keeps behaviour.
type Check string

// The checks.
const (
	Executed Check = "executed"
	Rule     Check = "rule"
)

// A Change is the new text of one file. Those of one Group must be made all together or not at all.
type Change struct {
	File  *source.File
	Text  string
	Group string
	// Private is set if its diff must not be shown.
	Private bool
}

// A FileError is a file that could not be handled. It converts to rewrite.FileError.
type FileError struct {
	File    string
	Line    int
	Column  int
	Message string
}

// NewFileError places an error: where it says itself, or else in the file at path.
func NewFileError(path string, err error) FileError {
	if placed, ok := errors.AsType[*source.Error](err); ok {
		return FileError{File: placed.Path, Line: placed.Line, Column: placed.Column, Message: placed.Message}
	}
	return FileError{File: path, Message: err.Error()}
}
