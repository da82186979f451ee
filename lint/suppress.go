package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// A directive may give a reason after " -- " or in brackets.
var directive = lazy.Regexp(`(\{#[-+]?|#|//)\s*varmigrate:\s*ignore(-file)?\b((?:[ \t,]+[a-z][a-z-]*[a-z])*)`)

// A suppression silences some rules, or all, from one line to another.
type suppression struct {
	rules       []string
	first, last int
}

func (s *round) suppressed(rule string, at check.Place) bool {
	all, ok := s.suppressions[at.File]
	if !ok {
		all = s.readSuppressions(at.File)
		s.suppressions[at.File] = all
	}
	return slices.ContainsFunc(all, func(one suppression) bool {
		return one.first <= at.Line && at.Line <= one.last && (len(one.rules) == 0 || slices.Contains(one.rules, rule))
	})
}

func (s *round) readSuppressions(f *varfile.File) []suppression {
	if !strings.Contains(f.Text, "varmigrate:") {
		return nil
	}
	var all []suppression
	lines, _ := f.Position(len(f.Text))
	for _, match := range directive().FindAllStringSubmatchIndex(f.Text, -1) {
		line, column := f.Position(match[0])
		one := suppression{strings.Fields(strings.ReplaceAll(f.Text[match[6]:match[7]], ",", " ")), line, line}
		if err := checkNames(one.rules); err != nil {
			s.Notes = append(s.Notes, fmt.Sprintf("%s:%d: %v", f.Path, line, err))
		}
		if indentOf(f.Line(line)) == column-1 { // it stands alone, and is for the next line that is no comment
			for one.last++; one.last < lines && isComment(f.Line(one.last)); one.last++ {
			}
		}
		switch {
		case match[4] >= 0:
			one.first = 1
			one.last = lines
		case workspace.IsData(f.Path):
			one.last = endOfEntry(f, one.last, lines)
		}
		all = append(all, one)
	}
	return all
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

func isComment(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || strings.HasPrefix(line, "#") || strings.HasPrefix(line, "{#") && strings.HasSuffix(line, "#}")
}

// endOfEntry returns the last line of the YAML entry or item that starts on a line.
func endOfEntry(f *varfile.File, first, lines int) int {
	isItem := func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line)+" ", "- ") }
	head := f.Line(first)
	last := first
	for n := first + 1; n <= lines; n++ {
		switch line := f.Line(n); {
		case isComment(line):
		case indentOf(line) > indentOf(head), indentOf(line) == indentOf(head) && isItem(line) && !isItem(head):
			last = n
		default:
			return last
		}
	}
	return last
}
