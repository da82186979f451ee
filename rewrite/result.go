package rewrite

import (
	"github.com/varmigrate/varmigrate/internal/source"
)

// A Result is what a run found. Nothing has been written yet.
type Result struct {
	// Sites holds every expression found, in the order of files and then of places.
	Sites []Site `json:"sites"`
	// Errors holds the files that could not be read or parsed. They are left as they were.
	Errors []FileError `json:"errors"`
	// Notes says what was assumed or left alone, and what to do next.
	Notes []string `json:"notes,omitempty"`
	// Changes holds the files that have something to rewrite.
	Changes []Change `json:"-"`
}

// A Site is one expression where it stands, and what became of it.
type Site struct {
	File    string  `json:"file"`
	Line    int     `json:"line"`
	Column  int     `json:"column"`
	Dialect Dialect `json:"dialect"`
	Status  Status  `json:"status"`
	Before  string  `json:"before"`
	After   string  `json:"after,omitempty"`
	Check   Check   `json:"check,omitempty"`

	// Construct is set for the dialect [AnsibleConstruct]: set_fact, vars_files, include_vars, vars_prompt, role or
	// template.
	Construct string `json:"construct,omitempty"`

	// Reason says why the site was skipped or, if Unsafe is set, why it would have been.
	Reason string `json:"reason,omitempty"`
	// Cause is the start of Reason: the part that is the same for every site of its kind.
	Cause string `json:"cause,omitempty"`
	// Suggestion is a rewrite that may change behaviour. [Options.Unsafe] applies it.
	Suggestion string `json:"suggestion,omitempty"`
	// Unsafe is set if After is such a suggestion.
	Unsafe bool `json:"unsafe,omitempty"`
	// Caveat names an accepted exception that is particular to the rewrite. No pass has one.
	Caveat string `json:"caveat,omitempty"`

	// Library, Plain and Needs are those of the [Translation], for an expression that the user's own program evaluates.
	Library string   `json:"lib,omitempty"`
	Plain   bool     `json:"plain,omitempty"`
	Needs   []string `json:"needs,omitempty"`
	// Manual is set if the code around the site must change too, so that not even [Options.Unsafe] applies Suggestion.
	Manual bool `json:"manual,omitempty"`
}

// A Status is what became of a site.
type Status string

// The statuses.
const (
	Rewritten Status = "rewritten"
	Skipped   Status = "skipped"
	Current   Status = "current" // it is expr already
)

// A Check is the evidence that a rewrite keeps behaviour.
type Check string

// The checks.
const (
	Executed Check = "executed" // the old engine and expr gave the same results on the inputs tried
	Rule     Check = "rule"     // the rules that were applied are tested against the real engine
)

// A FileError is a file that could not be handled. Line is 0 if the fault has no place.
type FileError struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Column  int    `json:"column,omitempty"`
	Message string `json:"message"`
}

// Error gives the message after the file and, if there is one, the place.
func (e FileError) Error() string {
	return (&source.Error{Path: e.File, Line: e.Line, Column: e.Column, Message: e.Message}).Error()
}

// A Change is the new text of one file.
type Change struct {
	Path string
	Text string
	// Group is the same for changes that must be made all together or not at all. It is empty for one that stands alone.
	Group string
	// Private is set if git holds the file encrypted, so that its diff should not be shown.
	Private bool
	file    *source.File
}

// Diff returns the change as a unified diff that git apply accepts.
func (c Change) Diff() string { return c.file.Diff(c.Text) }

// Write replaces the file in one step, unless it has changed since it was read. An error is a [FileError].
func (c Change) Write() error {
	if err := c.file.Write(c.Text); err != nil {
		return fileError(c.Path, err)
	}
	return nil
}

// Undo puts back the text that [Change.Write] replaced.
func (c Change) Undo() error {
	return Change{Path: c.Path, Text: c.file.Text, file: source.New(c.Path, c.Text)}.Write()
}
