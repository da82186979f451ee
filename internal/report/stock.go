package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/varmigrate/varmigrate/rewrite"
)

// StockDiffs prints the changes of compile --in-place. It leaves out those of private files, and notes each.
func StockDiffs(w io.Writer, stock *rewrite.Stock) error {
	var showable []interface{ Diff() string }
	for _, change := range stock.Changes {
		if change.Private {
			stock.Notes = append(stock.Notes, change.Path+" is private, so its diff is not shown; it is still compiled.")
		} else {
			showable = append(showable, change)
		}
	}
	for _, added := range stock.Added {
		showable = append(showable, added)
	}
	return Diffs(w, showable)
}

// Stock writes the summary of compile --in-place, which was only a preview unless written is set.
func Stock(w io.Writer, stock *rewrite.Stock, written bool) error {
	var out strings.Builder
	for _, warning := range stock.Warnings {
		fmt.Fprintf(&out, "warning: %s\n", oneLine(warning.Error()))
	}
	for _, err := range stock.Errors {
		fmt.Fprintf(&out, "error: %s\n", oneLine(err.Error()))
	}
	files := count(len(stock.Changes), "file")
	notes := stock.Notes
	switch {
	case len(stock.Errors) > 0 && len(stock.Changes) > 0: // each error of a write says what became of the files
		notes = nil
	case len(stock.Errors) > 0:
		fmt.Fprintf(&out, "%s; nothing was written.\n", count(len(stock.Errors), "error"))
	case len(stock.Changes) == 0:
		out.WriteString("The project is stock Ansible already.\n")
	case written:
		fmt.Fprintf(&out, "Turned %s back into stock Ansible.\n", files)
	default:
		fmt.Fprintf(&out, "Would turn %s back into stock Ansible.\n", files)
	}
	for _, note := range notes {
		fmt.Fprintf(&out, "Note: %s\n", note)
	}
	switch {
	case len(stock.Errors) > 0 || len(stock.Changes) == 0:
	case written:
		out.WriteString("Next: review the changes and commit them; Ansible now runs here, and needs no compiled tree.\n")
	default:
		out.WriteString("Next: compile --in-place without --diff makes the changes.\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}
