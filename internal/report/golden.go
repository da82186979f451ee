package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/varmigrate/varmigrate/golden"
	"github.com/varmigrate/varmigrate/rewrite"
)

// Golden writes a report for a terminal: a summary, and then each kind of difference.
func Golden(w io.Writer, r *golden.Report) error {
	g := newGoldenText(r)
	var out strings.Builder
	out.WriteString(strings.Join(g.summary(), "\n") + "\n")
	for _, s := range g.sections() {
		out.WriteString("\n" + s.title + ":\n")
		for i, e := range s.entries {
			if s.isDiff && i > 0 {
				out.WriteString("\n")
			}
			out.WriteString(e.text())
		}
	}
	if advice := g.advice(); advice != "" {
		out.WriteString("\n" + advice + "\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// GoldenRemarks writes what a run of golden could not read, and what it assumed.
func GoldenRemarks(out *strings.Builder, errors []rewrite.FileError, notes []string) {
	for _, err := range errors {
		out.WriteString(visible(err.Error()) + "\n")
	}
	for _, note := range notes {
		out.WriteString("Note: " + visible(note) + "\n")
	}
}

// GoldenUpdated writes the summary of an update.
func GoldenUpdated(out *strings.Builder, done *golden.Updated) {
	GoldenRemarks(out, done.Errors, done.Notes)
	if len(done.Errors) > 0 {
		out.WriteString("No snapshot was written, since they would lack what these files hold.\n")
		return
	}
	fmt.Fprintf(
		out,
		"%s: %s written, %d removed, %d unchanged.\n",
		done.Dir,
		count(done.Written, "snapshot"),
		done.Removed,
		done.Current,
	)
}
