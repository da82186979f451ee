package plan

import (
	"path/filepath"
	"slices"
	"sync"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A layout is what is worked out once for a project.
type layout struct {
	distinct []*Run
	all      func() []*Run
	verbatim Verbatim
	consulted
}

// Settle follows the playbooks, inventories and templates of a project to every file that they use, once. After it the
// project never changes, and is safe for concurrent use. [All], [Distinct] and [VerbatimOf] settle a project too.
func Settle(project *ansible.Project) { layoutOf(project) }

// All lists the run of every playbook that no other imports, and an invented run for each role and task file that
// those do not reach. All callers share the runs.
func All(project *ansible.Project) []*Run { return slices.Clone(layoutOf(project).all()) }

// Distinct is [All] without the playbooks that are only another name for one beside them.
func Distinct(project *ansible.Project) []*Run { return slices.Clone(layoutOf(project).distinct) }

// VerbatimOf returns the verbatim files of all of a project's runs. The caller must not change the result.
func VerbatimOf(project *ansible.Project) Verbatim { return layoutOf(project).verbatim }

func layoutOf(project *ansible.Project) *layout {
	return ansible.Settle(project, func() *layout {
		result := carryOver(project)
		if result == nil {
			result = newLayout(project)
		}
		result.all = sync.OnceValue(func() []*Run {
			planner := newPlanner(project)
			for _, run := range result.distinct {
				planner.runs[run.start] = run
			}
			return planner.all()
		})
		return result
	})
}

func newLayout(project *ansible.Project) *layout {
	result := &layout{}
	var uses *useFinder
	project.WhileFindingSites(func() {
		result.distinct = newPlanner(project).distinct()
		useInventories(project)
		uses = newUseFinder(project, result.distinct)
		result.verbatim = uses.verbatim()
	})
	result.verbatim.Hide(project)
	result.consulted = newConsulted(uses, useNamedTemplates(project, uses.stepIndex))
	return result
}

// useInventories notes the files of each inventory, with the group_vars and host_vars beside it.
func useInventories(project *ansible.Project) {
	useVariables := func(dir, owner string) {
		if !project.Loader.IsDir(dir) {
			return
		}
		for _, f := range project.Loader.Find(dir, owner, varfile.Extensions) {
			project.Use(f, ansible.VarsFile)
		}
	}
	for _, name := range project.Inventories {
		inventory := project.LoadInventory([]string{name})
		for _, dir := range inventory.Dirs {
			for _, host := range inventory.Hosts() {
				useVariables(filepath.Join(dir, "host_vars"), host.Name)
			}
			for _, group := range inventory.Groups() {
				useVariables(filepath.Join(dir, "group_vars"), group.Name)
			}
		}
	}
}
