package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/varmigrate/varmigrate/golden"
	"github.com/varmigrate/varmigrate/internal/golden/store"
	"github.com/varmigrate/varmigrate/rewrite"
)

const (
	mostNames    = 12
	longestValue = 160
)

// A section is one kind of difference. Each entry is one or more lines of plain text.
type section struct {
	title   string
	entries []string
}

// some lists the first few of some names, and counts the rest.
func some(names []string, separator string) string {
	if len(names) > mostNames {
		return strings.Join(names[:mostNames-2], separator) + fmt.Sprintf(" and %d more", len(names)-mostNames+2)
	}
	return strings.Join(names, separator)
}

func hostList(hosts []string) string {
	if len(hosts) <= mostNames {
		return some(hosts, ", ")
	}
	ranges := store.Ranges(hosts, func(name string) string { return name })
	if len(ranges) > mostNames {
		return some(hosts, ", ")
	}
	return count(len(hosts), "host") + ", " + strings.Join(ranges, ", ")
}

// excerpts shortens two long texts to the part around their first difference.
func excerpts(before, after string) (string, string) {
	a := []rune(before)
	b := []rune(after)
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	cut := func(text []rune) string {
		start := 0
		lead := ""
		if max(len(a), len(b)) > longestValue && same > longestValue/4 {
			start = same - longestValue/4
			lead = "…"
		}
		if len(text)-start > longestValue {
			return lead + string(text[start:start+longestValue]) + "…"
		}
		return lead + string(text[start:])
	}
	return cut(a), cut(b)
}

// goldenText words a report.
type goldenText struct {
	*golden.Report
	severalTargets bool
}

func newGoldenText(r *golden.Report) goldenText {
	targets := map[string]bool{}
	note := func(where golden.Where) {
		if where.Hosts != nil {
			targets[where.Target] = true
		}
	}
	for _, v := range r.Values {
		note(v.Where)
	}
	for _, v := range r.Unknown {
		note(v.Where)
	}
	return goldenText{r, len(targets) > 1}
}

func (g goldenText) where(where golden.Where, file string) (text string) {
	if where.Hosts != nil {
		text = " on " + hostList(where.Hosts)
	}
	text += " (" + file + ")"
	if g.severalTargets && where.Hosts != nil {
		text += ", with " + where.Target
	}
	if where.Plays != nil {
		text += ", in " + some(where.Plays, "; ")
	}
	return text
}

func placed(file string, line int) string {
	if line == 0 {
		return file
	}
	return fmt.Sprintf("%s:%d", file, line)
}

func (g goldenText) sections() []section {
	values := section{title: "Changed values"}
	unknown := section{title: "Values that cannot be known, with a changed input"}
	hosts := section{title: "Hosts and plays"}
	expressions := section{title: "Changed expressions"}
	for _, v := range g.Values {
		before, after := excerpts(v.Before, v.After)
		text := v.Name + ": " + before + " -> " + after + g.where(v.Where, v.File)
		if !v.Certain && !strings.HasPrefix(after, "(") {
			text += ", not certain"
		}
		values.entries = append(values.entries, visible(text))
	}
	for _, v := range g.Unknown {
		unknown.entries = append(unknown.entries, visible(v.Name+": reads "+some(v.Inputs, ", ")+g.where(v.Where, v.File)))
	}
	for _, h := range g.Hosts {
		subject := cmp.Or(some(h.Plays, "; "), h.Target)
		if h.Added != nil {
			hosts.entries = append(hosts.entries, visible(subject+": gains "+hostList(h.Added)))
		}
		if h.Removed != nil {
			hosts.entries = append(hosts.entries, visible(subject+": loses "+hostList(h.Removed)))
		}
	}
	for _, e := range g.Expressions {
		text := visible(strings.TrimSuffix(placed(e.File, e.Line)+": "+e.Label, ": "))
		before, after := excerpts(e.Before, e.After)
		if before != "" {
			text += "\n  - " + visible(before)
		}
		if after != "" {
			text += "\n  + " + visible(after)
		}
		expressions.entries = append(expressions.entries, text)
	}
	missing := g.Missing
	if g.NoSnapshots { // which the verdict says
		missing = nil
	}
	return []section{
		values,
		unknown,
		hosts,
		expressions,
		findingSection("New findings", g.NewFindings),
		findingSection("Resolved findings", g.ResolvedFindings),
		fileSection("Missing snapshots", missing),
		fileSection("Stale snapshots", g.Stale),
	}
}

func findingSection(title string, findings []golden.Finding) section {
	s := section{title: title}
	for _, f := range findings {
		subject, _ := excerpts(f.Subject, "")
		s.entries = append(s.entries, visible(placed(f.File, f.Line)+": "+f.Rule+": "+cmp.Or(f.Message, subject)))
	}
	return s
}

func fileSection(title string, paths []string) section {
	s := section{title: title}
	for _, path := range paths {
		s.entries = append(s.entries, visible(path))
	}
	return s
}

// verdict is the one line about the values.
func (g goldenText) verdict() string {
	counts := fmt.Sprintf("%d compared, %d could not be known", g.Compared, g.NotKnown)
	switch {
	case g.NoSnapshots:
		return "There are no snapshots: all are missing. " +
			"Run 'varmigrate golden update', or compare with a revision by --base."
	case len(g.Values) == 0:
		return "No resolved value changed: " + counts + "."
	}
	return count(len(g.Values), "resolved value") + " changed: " + counts + "."
}

func (g goldenText) advice() string {
	if files := len(g.Missing) + len(g.Outdated) + len(g.Stale); files > 0 && !g.NoSnapshots {
		return count(
			files,
			"snapshot",
		) + " out of date. If the change is meant, run 'varmigrate golden update' and commit the result."
	}
	return ""
}

// Golden writes a report for a terminal, with the values first.
func Golden(w io.Writer, r *golden.Report) error {
	g := newGoldenText(r)
	var out strings.Builder
	for i, s := range g.sections() {
		if i > 0 && len(s.entries) > 0 {
			out.WriteString("\n" + s.title + ":\n")
		}
		for _, entry := range s.entries {
			out.WriteString(entry + "\n")
		}
		if i == 0 {
			out.WriteString(g.verdict() + "\n")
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
