package capture

import (
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible/eval"
	"github.com/varmigrate/varmigrate/internal/ansible/impact"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// Narrow makes two versions of a tree leave out the Ansible variables and tasks that a change to the files at some real
// paths cannot reach. Their results are then good only for a comparison with each other. It reports whether little is left.
func Narrow(before, now *Opened, changed []string) (slight bool) {
	// What is masked shows in any value.
	if !eval.Reuses() || !slices.Equal(before.capture.usedAsSecrets, now.capture.usedAsSecrets) {
		return false
	}
	for _, current := range now.projects {
		i := slices.IndexFunc(before.projects, func(old *ansibleProject) bool { return old.Root == current.Root })
		if i < 0 || !current.isIndexed(changed) || !before.projects[i].isIndexed(changed) {
			continue
		}
		old := before.projects[i]
		if found := impact.Of(old.version(), current.version(), changed); found != nil {
			old.narrowTo(found)
			current.narrowTo(found)
		}
	}
	return !slices.ContainsFunc(now.projects, func(p *ansibleProject) bool { return !p.wholeImpact.Slight() })
}

func (p *ansibleProject) narrowTo(found *impact.Impact) {
	p.wholeImpact = found
	p.effects.Unwanted = func(step *plan.Step, f *varfile.File) bool { return p.impact.SparesTemplate(step, f) }
}

func (p *ansibleProject) version() impact.Version {
	return impact.Version{Index: p.needs.index, Runs: p.chosenRuns, Inventories: p.chosenInventories}
}

// isIndexed reports whether the project's index covers what the settings of golden add to it.
func (p *ansibleProject) isIndexed(changed []string) bool {
	for _, given := range p.Settings.Golden.Facts {
		if slices.Contains(changed, p.Loader.Real(given.Path)) {
			return false
		}
	}
	return p.indexesInventories()
}

// indexesInventories reports whether the project itself knows each of the inventories that are evaluated.
func (p *ansibleProject) indexesInventories() bool {
	for _, path := range slices.Concat(p.chosenInventories...) {
		isThat := func(known string) bool { return p.Loader.Real(known) == p.Loader.Real(path) }
		if !slices.ContainsFunc(p.Inventories, isThat) {
			return false
		}
	}
	return true
}
