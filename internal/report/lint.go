package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/fatih/color"
	eastasian "golang.org/x/text/width"

	"github.com/varmigrate/varmigrate/lint"
)

var severityColours = map[lint.Severity]*color.Color{
	lint.Error: color.New(color.FgRed, color.Bold), lint.Warning: color.New(color.FgYellow, color.Bold), lint.Note: color.New(color.FgCyan),
}

const (
	shownRelated = 6
	// A longer line is cut to the part around the finding.
	shownColumns = 160
)

// Findings writes each finding with its source line, in colour if that goes to a terminal.
func Findings(w io.Writer, findings []lint.Finding) error {
	out := bufio.NewWriter(w)
	for _, f := range findings {
		paint := fmt.Sprint
		if w == os.Stdout {
			paint = severityColours[f.Severity].Sprint
		}
		fmt.Fprintf(out, "%s:%d:%d: %s: %s [%s]\n", oneLine(f.File), f.Line, f.Column, paint(f.Severity), oneLine(f.Message), f.Rule)
		before, marked, after := excerpt(f)
		number := fmt.Sprint(f.Line)
		if strings.TrimSpace(f.Source) != "" {
			fmt.Fprintf(out, "  %s | %s\n", number, before+marked+after)
			fmt.Fprintf(out, "  %s | %s%s\n", strings.Repeat(" ", len(number)), strings.Repeat(" ", width(before)), paint(strings.Repeat("^", max(1, width(marked)))))
		}
		for i, other := range f.Related {
			if i == shownRelated {
				fmt.Fprintf(out, "  and %d more\n", len(f.Related)-i)
				break
			}
			fmt.Fprintf(out, "  %s:%d: %s\n", oneLine(other.File), other.Line, oneLine(other.Message))
		}
		if f.Advice != "" {
			fmt.Fprintf(out, "  %s: %s\n", map[bool]string{true: "fix (--fix)", false: "fix"}[f.Fixable], oneLine(f.Advice))
		}
		fmt.Fprintln(out)
	}
	return out.Flush()
}

// excerpt cuts a finding's line in three, with a blank for each control character.
func excerpt(f lint.Finding) (before, marked, after string) {
	line := []rune(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return ' '
		}
		return r
	}, f.Source))
	start, end := min(max(f.Column-1, 0), len(line)), len(line)
	if f.EndLine == f.Line {
		end = min(max(f.EndColumn-1, start), end)
	}
	first := max(0, min(start-shownColumns/4, len(line)-shownColumns))
	last := min(len(line), first+shownColumns)
	end = min(end, last)
	before, marked, after = string(line[first:start]), string(line[start:end]), string(line[end:last])
	if first > 0 {
		before = "..." + before
	}
	if last < len(line) {
		after += "..."
	}
	return before, marked, after
}

// width counts the columns that a text takes on a terminal.
func width(text string) (columns int) {
	for _, r := range text {
		switch kind := eastasian.LookupRune(r).Kind(); {
		case unicode.Is(unicode.Mn, r):
		case kind == eastasian.EastAsianWide || kind == eastasian.EastAsianFullwidth:
			columns += 2
		default:
			columns++
		}
	}
	return columns
}

var (
	escapeData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// Annotations writes the findings as workflow commands of GitHub Actions.
func Annotations(w io.Writer, findings []lint.Finding) error {
	out := bufio.NewWriter(w)
	for _, f := range findings {
		message := fullMessage(f)
		for _, other := range f.Related {
			message += fmt.Sprintf("\n%s:%d: %s", filepath.ToSlash(other.File), other.Line, other.Message)
		}
		columns := ""
		if f.EndLine == f.Line { // GitHub takes columns only within one line
			columns = fmt.Sprintf(",col=%d,endColumn=%d", f.Column, max(f.Column, f.EndColumn-1))
		}
		fmt.Fprintf(out, "::%s file=%s,line=%d,endLine=%d%s,title=%s::%s\n", strings.Replace(string(f.Severity), "note", "notice", 1),
			escapeProperty.Replace(filepath.ToSlash(f.File)), f.Line, f.EndLine, columns, f.Rule, escapeData.Replace(message))
	}
	return out.Flush()
}

func fullMessage(f lint.Finding) string {
	if f.Advice == "" {
		return f.Message
	}
	return f.Message + "\nFix: " + f.Advice
}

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
	bySeverity, fixable := map[lint.Severity]int{}, 0
	for _, f := range l.Findings {
		if bySeverity[f.Severity]++; f.Fixable {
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
