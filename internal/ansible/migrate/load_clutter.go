package migrate

import (
	"fmt"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
)

// A namespace is there to show where a value comes from. Past these limits, it costs the reader more than it shows.
const (
	// maxPassed is how many lines may only hand a name of one load on to a role.
	maxPassed = 3
	// maxFallbacks is how many times ?? may stand in the reads of one load's names.
	maxFallbacks = 6
)

// refuseClutter refuses a load whose conversion would be harder to read than the original.
func (m *migration) refuseClutter(l *load) *Refusal {
	if len(l.Passed) > maxPassed {
		return &Refusal{
			"it is easier to read as it is, since the play would need a line for each name that it passes on to a role",
			fmt.Sprintf("%d names", len(l.Passed)),
		}
	}
	fallbacks := 0
	isOwn := func(from scoped.Source) bool { return from.Namespace == l.Namespace }
	for _, read := range m.byNode[l.Node] {
		if !read.canRename() {
			continue
		}
		if chain := m.chainFor(read); slices.ContainsFunc(chain, isOwn) {
			fallbacks += len(chain) - 1
		}
		if fallbacks > maxFallbacks {
			line, _ := read.Site.Position(read.Node.Range().Start)
			return &Refusal{
				"it is easier to read as it is, since many readers would have to list the places that a name may come from",
				fmt.Sprintf("%s at %s:%d", read.Name, read.Site.File.Path, line),
			}
		}
	}
	return nil
}
