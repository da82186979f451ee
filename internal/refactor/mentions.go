package refactor

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

var (
	// afterExtraVars matches a line up to a name among the extra vars of a command.
	afterExtraVars  = lazy.Regexp(`(^|[\s"'\[])(-e|--extra-vars?|extra[-_]?vars)\b`)
	inAssignedValue = lazy.Regexp(`^\s*(\w+ )?\w+\s*[:?+]?=`)
	givesValue      = lazy.Regexp(`^\\?["']?\s*[=:]`)
	runsAnsible     = lazy.Regexp(`(?i)ansible[-_. ](playbook|pull|runner)|\bansible -`)
	documents       = []string{".md", ".rst", ".txt", ".adoc", ".html"}
)

func isDocument(f *varfile.File) bool { return slices.Contains(documents, filepath.Ext(f.Abs)) }

// mentions lists where the name stays in comments, docs and scripts. A script that gives it a value is an obstacle.
func (s *search) mentions() (mentions []Remark) {
	renamed := map[Place]bool{}
	for _, at := range s.places() {
		renamed[at] = true
	}
	for _, f := range parallel.Map(s.Paths, s.Loader.Load) {
		for _, offset := range wordsIn(f.Text, s.name) {
			at := spelling(f, offset, s.name)
			if renamed[at] {
				continue
			}
			line := lineAround(f.Text, offset)
			before := f.Text[line.Start:offset]
			inComment := strings.Contains(" "+before, " #") || strings.Contains(before, "{#")
			switch {
			case isDocument(f) && s.Kind(f) == 0:
				mentions = append(mentions, Remark{at, "in a document"})
			case inComment:
				mentions = append(mentions, Remark{at, "in a comment"})
			case givesValue().MatchString(f.Text[at.End:line.End]) && s.handsToAnsible(f, commandUpTo(f.Text, offset)):
				s.obstacle(at, "it is given to Ansible from outside here")
			case s.Kind(f) == 0:
				mentions = append(mentions, Remark{at, "in a file that Ansible does not evaluate"})
			case strings.Contains(s.name, "_"): // a plain word is everywhere, as a key or an argument
				mentions = append(mentions, Remark{at, "as text, a key or a local"})
			}
		}
	}
	return mentions
}

// commandUpTo gives the line of an offset up to there, with the lines that a backslash joins to it.
func commandUpTo(text string, offset int) string {
	start := lineAround(text, offset).Start
	for strings.HasSuffix(text[:start], "\\\n") || strings.HasSuffix(text[:start], "\\\r\n") {
		start = lineAround(text, strings.LastIndexByte(text[:start], '\\')).Start
	}
	return text[start:offset]
}

// handsToAnsible reports whether a key that follows the start of a command is a variable for a run of Ansible.
func (s *search) handsToAnsible(f *varfile.File, before string) bool {
	switch stemOf(f) {
	case "molecule", "Vagrantfile":
		return strings.Trim(before, " \t\"':") == "" && strings.Contains(f.Text, "_vars")
	}
	// A script may gather the arguments in a variable first.
	isGathered := s.Kind(f) == 0 && inAssignedValue().MatchString(before) && afterExtraVars().MatchString(f.Text)
	return (isGathered || afterExtraVars().MatchString(before)) && runsAnsible().MatchString(f.Text)
}
