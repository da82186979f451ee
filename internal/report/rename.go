package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/varmigrate/varmigrate/internal/refactor"
	"github.com/varmigrate/varmigrate/rewrite"
)

// Rename is the result of rename.
type Rename struct {
	Old string `json:"old"`
	New string `json:"new"`
	// Edits is empty for a rename that is refused. Its places and lines are those from before it.
	Edits    []Reference         `json:"edits"`
	Refusals []Reference         `json:"refusals"`
	Mentions []Reference         `json:"mentions"`
	Written  bool                `json:"written"`
	Errors   []rewrite.FileError `json:"errors"`
	Notes    []string            `json:"notes,omitempty"`
}

// NewRename returns a result with no places.
func NewRename(oldName, newName string) *Rename {
	none := []Reference{}
	return &Rename{Old: oldName, New: newName, Edits: none, Refusals: none, Mentions: none, Errors: []rewrite.FileError{}}
}

// Add adds what the rename does in one project.
func (r *Rename) Add(renaming *refactor.Renaming, quoter *refactor.Quoter) {
	for _, change := range renaming.Changes {
		for _, edit := range change.Edits {
			r.Edits = append(r.Edits, newReference(refactor.Place{File: change.File, Start: edit.Start}, quoter))
		}
	}
	r.Refusals = appendRemarks(r.Refusals, renaming.Refusals, quoter)
	r.Mentions = appendRemarks(r.Mentions, renaming.Mentions, quoter)
	r.Notes = append(r.Notes, renaming.Notes...)
}

// Print writes the summary for people.
func (r *Rename) Print(w io.Writer) error {
	var out strings.Builder
	files := map[string]bool{}
	for _, edit := range r.Edits {
		files[edit.File] = true
	}
	names := visible(r.Old + " to " + r.New)
	extent := fmt.Sprintf("%s in %s", count(len(r.Edits), "place"), count(len(files), "file"))
	for _, err := range r.Errors {
		fmt.Fprintln(&out, visible(err.Error()))
	}
	switch {
	case len(r.Edits) == 0:
		fmt.Fprintf(&out, "Cannot rename %s. Nothing was written.\n", names)
		writeRemarks(&out, "Behaviour could change:", r.Refusals)
	case r.Written:
		fmt.Fprintf(&out, "Renamed %s: %s.\n", names, extent)
	case len(r.Errors) == 0:
		fmt.Fprintf(&out, "Would rename %s: %s. Add -w to write.\n", names, extent)
	}
	if len(r.Edits) > 0 {
		writeRemarks(&out, "Check these, which --unsafe has passed over:", r.Refusals)
	}
	if len(r.Mentions) > 0 {
		out.WriteString("\nMentions that are left as they are:\n")
	}
	for _, mention := range r.Mentions {
		fmt.Fprintf(&out, "  %s\t%s\n", mention.place(), mention.quoted())
	}
	for _, note := range r.Notes {
		fmt.Fprintln(&out, "Note:", visible(note))
	}
	return writeAligned(w, out.String())
}
