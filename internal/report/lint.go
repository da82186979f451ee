package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/varmigrate/varmigrate/lint"
)

// Lint is the summary of a run of lint.
type Lint struct {
	*lint.Result
	// Written counts the files that the fixes were written to, unless they were only previewed.
	Written int
	Preview bool
}

// Print writes the summary.
func (l Lint) Print(w io.Writer) error {
	var out strings.Builder
	for _, err := range l.Errors {
		fmt.Fprintf(&out, "error: %s\n", oneLine(err.Error()))
	}
	switch {
	case l.Preview:
		fmt.Fprintf(&out, "Would fix %s in %s.\n", count(l.Fixed, "finding"), count(len(l.Changes), "file"))
	case l.Written == len(l.Changes) && l.Written > 0:
		fmt.Fprintf(&out, "Fixed %s in %s.\n", count(l.Fixed, "finding"), count(l.Written, "file"))
	case len(l.Changes) > 0:
		fmt.Fprintf(&out, "Fixed %d of %s; the others are as they were.\n", l.Written, count(len(l.Changes), "file"))
	}
	bySeverity := map[lint.Severity]int{}
	fixable := 0
	for _, f := range l.Findings {
		bySeverity[f.Severity]++
		if f.Fixable {
			fixable++
		}
	}
	var totals []string
	for _, severity := range []lint.Severity{lint.Error, lint.Warning, lint.Note} {
		if bySeverity[severity] > 0 {
			totals = append(totals, count(bySeverity[severity], string(severity)))
		}
	}
	out.WriteString(cmp.Or(strings.Join(totals, ", "), "No findings"))
	if len(l.Changes) > 0 {
		out.WriteString(" left")
	}
	if l.Accepted > 0 {
		fmt.Fprintf(&out, "; %d in the baseline", l.Accepted)
	}
	if fixable > 0 {
		fmt.Fprintf(&out, "; --fix fixes %d", fixable)
	}
	out.WriteString(".\n")
	for _, note := range l.Notes {
		fmt.Fprintf(&out, "Note: %s\n", oneLine(note))
	}
	_, err := io.WriteString(w, out.String())
	return err
}
