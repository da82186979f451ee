package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/rewrite"
)

// Rewrite is the summary of a run of rewrite.
type Rewrite struct {
	*rewrite.Result
	Writing   bool
	Unwritten []string // the changed files that could not be written
	Verbose   bool
}

const (
	sitesPerCause = 5
	excerptLength = 100
)

// Print writes the summary.
func (r Rewrite) Print(w io.Writer) error {
	var out strings.Builder
	var rewritten, current, suggestions int
	var skipped, unsafe []rewrite.Site
	for _, site := range r.Sites {
		switch {
		case site.Status == rewrite.Current:
			current++
		case site.Status == rewrite.Skipped:
			skipped = append(skipped, site)
		case slices.Contains(r.Unwritten, site.File):
		default:
			rewritten++
			if site.Unsafe {
				unsafe = append(unsafe, site)
			}
		}
		if site.Suggestion != "" && !site.Manual {
			suggestions++
		}
	}
	shortened := r.byCause(&out, "Skipped", skipped)
	shortened = r.byCause(&out, "Rewritten with --unsafe, although", unsafe) || shortened
	for _, err := range r.Errors {
		fmt.Fprintf(&out, "error: %s\n", oneLine(err.Error()))
	}
	out.WriteString(r.totals(rewritten, len(skipped), current))
	for _, note := range r.Notes {
		fmt.Fprintf(&out, "Note: %s\n", note)
	}
	out.WriteString(hostNotes(r.Sites))
	var next []string
	switch {
	case rewritten > 0 && r.Writing:
		next = append(next, "review the changes and commit them")
	case rewritten > 0:
		next = append(next, "add -w to make the changes")
	}
	if shortened {
		next = append(next, "--verbose lists every site")
	}
	if suggestions > 0 {
		next = append(
			next,
			fmt.Sprintf("--unsafe applies %s, which may change behaviour", count(suggestions, "suggestion")),
		)
	}
	if len(next) > 0 {
		fmt.Fprintf(&out, "Next: %s.\n", strings.Join(next, "; "))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (r Rewrite) totals(rewritten, skipped, current int) string {
	verb := "Would rewrite"
	if r.Writing {
		verb = "Rewrote"
	}
	totals := fmt.Sprintf("%s %s in %s; %d skipped, %d already expr.",
		verb, count(rewritten, "site"), count(len(r.Changes)-len(r.Unwritten), "file"), skipped, current)
	if len(r.Sites) == 0 {
		totals = "Found no expressions to migrate."
	}
	if len(r.Errors) > 0 {
		totals += fmt.Sprintf(" %s; those files are as they were.", count(len(r.Errors), "error"))
	}
	return totals + "\n"
}

// byCause lists sites under their causes, the commonest first, and reports whether it left any out.
func (r Rewrite) byCause(out *strings.Builder, heading string, sites []rewrite.Site) (shortened bool) {
	groups := map[string][]rewrite.Site{}
	for _, site := range sites {
		groups[site.Cause] = append(groups[site.Cause], site)
	}
	causes := slices.SortedFunc(
		maps.Keys(groups),
		func(a, b string) int { return cmp.Or(len(groups[b])-len(groups[a]), cmp.Compare(a, b)) },
	)
	for _, cause := range causes {
		group := groups[cause]
		fmt.Fprintf(out, "%s (%d): %s\n", heading, len(group), cause)
		for i, site := range group {
			if i == sitesPerCause && !r.Verbose {
				fmt.Fprintf(out, "  and %d more\n", len(group)-i)
				shortened = true
				break
			}
			describeSite(out, site)
		}
		out.WriteString("\n")
	}
	return shortened
}

func describeSite(out *strings.Builder, site rewrite.Site) {
	before := oneLine(site.Before)
	if runes := []rune(before); len(runes) > excerptLength {
		before = string(runes[:excerptLength]) + "..."
	}
	fmt.Fprintf(out, "  %s:%d:%d: %s\n", oneLine(site.File), site.Line, site.Column, before)
	detail := oneLine(strings.TrimPrefix(site.Reason[len(site.Cause):], ": "))
	if detail != "" && detail != before && "{{"+detail+"}}" != before {
		fmt.Fprintf(out, "      %s\n", detail)
	}
	if site.Suggestion != "" {
		fmt.Fprintf(out, "      suggestion: %s\n", oneLine(site.Suggestion))
		switch {
		case site.Plain:
			fmt.Fprintf(out, "      which needs %s\n", ruleCompiler(site.Library))
		case isLibrary(site.Library):
			fmt.Fprintf(out, "      which needs %s\n", libraryOption(site.Library))
		}
	}
}
