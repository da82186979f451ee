package migrate

import (
	"fmt"
	"math"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// findDoubts lists, by file, what the model does not follow in the plays that read the file or in those before them.
func (m *migration) findDoubts() map[*varfile.File][]*plan.Doubt {
	doubts := map[*varfile.File][]*plan.Doubt{}
	for _, run := range m.Runs {
		for _, doubt := range slices.Concat(run.Doubts, defaultedNames(run)) {
			for _, play := range run.Plays {
				if doubt.ValuesOnly || doubt.First > play.End.Index || doubt.Last < play.Start.Index {
					continue
				}
				for f := range m.Touched[play.Play] {
					doubts[f] = append(doubts[f], doubt)
				}
			}
		}
	}
	return doubts
}

// defaultedNames gives a doubt for each variable that module_defaults adds to a set_fact, since no scope shows it.
func defaultedNames(run *plan.Run) []*plan.Doubt {
	var doubts []*plan.Doubt
	seen := map[*yaml.Node]bool{}
	for _, step := range run.Steps {
		for _, assignment := range step.Defaulted() {
			if seen[assignment.Value] {
				continue
			}
			seen[assignment.Value] = true
			doubts = append(doubts, &plan.Doubt{
				File:  assignment.File,
				Line:  assignment.Line,
				Why:   "module_defaults gives it to set_fact",
				Names: []string{assignment.Name},
				First: step.Index,
				Last:  math.MaxInt,
			})
		}
	}
	return doubts
}

// refuseInDoubt refuses a tag that reads a name which may come from where the model does not see.
func (m *migration) refuseInDoubt(t *tag) *Refusal {
	holdsTag := func(folder string) bool { return ansible.Inside(t.site.File.Abs, folder) }
	for _, doubt := range m.doubts[t.site.File] {
		if slices.ContainsFunc(doubt.Spared, holdsTag) {
			continue
		}
		for _, read := range t.reads {
			fits := func(pattern string) bool { return vars.MatchesPattern(pattern, read.Name) }
			if slices.ContainsFunc(doubt.Names, fits) {
				detail := fmt.Sprintf("%s:%d: %s", doubt.File.Path, doubt.Line, doubt.Why)
				return &Refusal{"a name that it reads may be set in a way that is not followed", detail}
			}
		}
	}
	return nil
}
