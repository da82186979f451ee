package migrate

import (
	"fmt"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// maxChained is how many files' loads one read may choose among. It would have to name the namespace of each, as in
// web.port ?? db.port ?? cache.port, and nobody would write or review a longer chain.
const maxChained = 8

// noteContested notes the loads that may win at a read, wherever they are too many for a chain.
func (m *migration) noteContested(read *naming, seen vars.SeenLoads) {
	contest := func(l *plan.Load) {
		if l != nil && m.contested[l.Node] == nil {
			m.contested[l.Node] = read
		}
	}
	for i, winners := range read.meanings {
		if !tooManyLoads(winners) {
			continue
		}
		for _, c := range winners {
			contest(c.Load)
		}
		if earlier := read.Views[i].Earlier(); earlier != nil {
			for l := range earlier.Unseen(seen) {
				contest(l)
			}
		}
	}
}

func tooManyLoads(winners []*vars.Candidate) bool {
	var files []*varfile.File
	for _, c := range winners {
		if c.Load != nil && !slices.Contains(files, c.Load.File) {
			files = append(files, c.Load.File)
		}
		if len(files) > maxChained {
			return true
		}
	}
	return false
}

func (m *migration) refuseContested(l *load) *Refusal {
	read := m.contested[l.Node]
	if read == nil {
		return nil
	}
	return &Refusal{
		fmt.Sprintf("a reader may get one of its names from the loads of more than %d files; give each its own names",
			maxChained),
		read.describe(),
	}
}
