package migrate

import (
	"fmt"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// findDoubts lists, by file, what the model does not follow in the plays that read the file or in those before them.
func (m *migration) findDoubts() map[*varfile.File][]*plan.Doubt {
	doubts := map[*varfile.File][]*plan.Doubt{}
	for _, run := range m.Runs {
		for _, doubt := range run.Doubts {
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

// refuseInDoubt refuses a tag that reads a name which may come from where the model does not see.
func (m *migration) refuseInDoubt(t *tag) *Refusal {
	for _, doubt := range m.doubts[t.site.File] {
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
