package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/golden"
)

// These are how many lines of a diff are shown. Of a file that is new or gone, the start says enough.
const (
	longestDiff      = 120
	longestWholeFile = 12
)

func destOf(f golden.FileChange) string            { return f.Dest }
func whereOfFile(f golden.FileChange) golden.Where { return f.Where }

// fileEntry gives the diffs of one destination. Inventories that have the same one share it.
func (g goldenText) fileEntry(changes []golden.FileChange) entry {
	change := func(f golden.FileChange) [3]string { return [3]string{f.Source, f.Status, f.Diff} }
	return variants(grouped(changes, change), whereOfFile, func(alike []golden.FileChange) []string {
		f := alike[0]
		at := mapped(alike, whereOfFile)
		heading := f.Dest
		limit := longestWholeFile
		switch f.Status {
		case golden.FileAdded:
			heading += " is now written"
		case golden.FileRemoved:
			heading += " is no longer written"
		default:
			limit = longestDiff
		}
		heading += onHosts(at) + " (" + f.Source + ")" + g.within(at)
		if slices.ContainsFunc(alike, func(f golden.FileChange) bool { return !f.Certain }) {
			heading += ", not certain"
		}
		return append([]string{heading}, diffLines(f.Diff, limit)...)
	})
}

func diffLines(diff string, limit int) []string {
	if diff == "" {
		return nil
	}
	lines := strings.Split(strings.TrimSuffix(diff, "\n"), "\n")
	if len(lines) > limit+1 {
		lines = append(lines[:limit], fmt.Sprintf("… and %d more lines", len(lines)-limit))
	}
	for i := 0; i < len(lines); i++ {
		if strings.HasPrefix(lines[i], " ") {
			lines[i] = cutAt(lines[i], longestValue)
		}
		// A long line that is replaced is cut to where it differs.
		if i+1 < len(lines) && strings.HasPrefix(lines[i], "-") && strings.HasPrefix(lines[i+1], "+") &&
			max(len(lines[i]), len(lines[i+1])) > longestLine {
			before, after := excerpts(lines[i][1:], lines[i+1][1:])
			lines[i] = "-" + before
			lines[i+1] = "+" + after
		}
	}
	return lines
}
