package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"github.com/fatih/color"
	eastasian "golang.org/x/text/width"

	"github.com/varmigrate/varmigrate/lint"
)

var severityColours = map[lint.Severity]*color.Color{
	lint.Error:   color.New(color.FgRed, color.Bold),
	lint.Warning: color.New(color.FgYellow, color.Bold),
	lint.Note:    color.New(color.FgCyan),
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
		fmt.Fprintf(
			out,
			"%s:%d:%d: %s: %s [%s]\n",
			oneLine(f.File),
			f.Line,
			f.Column,
			paint(f.Severity),
			oneLine(f.Message),
			f.Rule,
		)
		before, marked, after := excerpt(f)
		number := fmt.Sprint(f.Line)
		if strings.TrimSpace(f.Source) != "" {
			fmt.Fprintf(out, "  %s | %s\n", number, before+marked+after)
			fmt.Fprintf(
				out,
				"  %s | %s%s\n",
				strings.Repeat(" ", len(number)),
				strings.Repeat(" ", width(before)),
				paint(strings.Repeat("^", max(1, width(marked)))),
			)
		}
		for i, other := range f.Related {
			if i == shownRelated {
				fmt.Fprintf(out, "  and %d more\n", len(f.Related)-i)
				break
			}
			fmt.Fprintf(out, "  %s:%d: %s\n", oneLine(other.File), other.Line, oneLine(other.Message))
		}
		if f.Advice != "" {
			label := "fix"
			if f.Fixable {
				label = "fix (--fix)"
			}
			fmt.Fprintf(out, "  %s: %s\n", label, oneLine(f.Advice))
		}
		fmt.Fprintln(out)
	}
	return out.Flush()
}

// excerpt cuts a finding's line in three, with a blank for each control character.
func excerpt(f lint.Finding) (before, marked, after string) {
	line := []rune(strings.Map(func(r rune) rune {
		if isInvisible(r) {
			return ' '
		}
		return r
	}, f.Source))
	start := min(max(cmp.Or(f.SourceColumn, f.Column)-1, 0), len(line))
	end := len(line)
	if f.EndLine == f.Line {
		end = min(max(cmp.Or(f.SourceEndColumn, f.EndColumn)-1, start), end)
	}
	first := max(0, min(start-shownColumns/4, len(line)-shownColumns))
	last := min(len(line), first+shownColumns)
	end = min(end, last)
	before = string(line[first:start])
	marked = string(line[start:end])
	after = string(line[end:last])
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
		if r <= unicode.MaxASCII {
			columns++
			continue
		}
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
