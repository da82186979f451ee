package reach

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/source"
)

// taskSites holds what a task evaluates, with the sites that aliases bring in.
type taskSites struct {
	// own is evaluated by the task's step, and inherited by the steps below it.
	own, inherited []*site
}

// ofPlayAlone holds the keywords of a play that its tasks do not inherit.
var ofPlayAlone = strings.Fields(
	"name hosts serial gather_facts gather_subset vars vars_files vars_prompt strategy order max_fail_percentage",
)

// indexSteps finds the sites of every task and load that a run meets.
func (a *Analysis) indexSteps() {
	for _, run := range a.Runs {
		for _, play := range run.Plays {
			for _, load := range play.Loads {
				a.sitesOfValue(load.File, load.Node)
			}
		}
		for _, step := range run.Steps {
			if step.Task != nil && a.ofTask[step.Task] == nil {
				a.ofTask[step.Task] = a.sortTaskSites(step)
			}
		}
	}
}

func (a *Analysis) sortTaskSites(step *plan.Step) *taskSites {
	task := step.Task
	sorted := &taskSites{}
	for _, s := range a.evaluatedBy(task) {
		heading := s.Keyword == "name" || s.Keyword == "role" || task.ModuleKey != nil && s.Keyword == task.ModuleKey.Value
		if heading || step.Acts() {
			sorted.own = append(sorted.own, s)
		} else {
			sorted.inherited = append(sorted.inherited, s)
		}
	}
	if !task.Dynamic() {
		return sorted
	}
	for key, value := range source.Pairs(task.Apply()) {
		for _, n := range source.Scalars(value) {
			if s := a.byScalar[n]; s != nil && key.Value != "vars" {
				sorted.inherited = append(sorted.inherited, s)
			}
		}
	}
	return sorted
}

func (a *Analysis) evaluatedBy(task *ansible.Task) []*site {
	a.indexFiles(task.File)
	var sites []*site
	if task.Node.Kind == yaml.ScalarNode {
		sites = a.appendSites(sites, task.File, task.Node)
	}
	for key, value := range source.Pairs(task.Node) {
		if key.Value != "vars" &&
			(task.Module != ansible.BlockModule || !slices.Contains([]string{"block", "rescue", "always"}, key.Value)) {
			sites = a.appendSites(sites, task.File, value)
		}
	}
	sites = slices.DeleteFunc(sites, func(s *site) bool {
		_, loads := a.Project.Lookup(s.Scalar, scoped.VarsFileLookup)
		return s.Variable != "" && s.Task == task && !loads
	})
	// In key=value arguments, a bare expression is a part of one scalar.
	if bare := task.Arg(task.BareOption()); bare != nil && bare.Kind == yaml.ScalarNode && a.byScalar[bare] == nil {
		sites = append(sites, a.build(task.File, bare, ansible.Condition))
	}
	for _, assignment := range task.Assignments() {
		if old := a.oldValue(task, assignment); old != nil {
			sites = append(sites, old)
		}
	}
	return sites
}

// inheritedFrom lists the sites of a play, and of the imports that lead to it, that each of its tasks evaluates.
func (a *Analysis) inheritedFrom(play *plan.Play) []*site {
	var sites []*site
	for _, entry := range append([]*ansible.Play{play.Play}, play.Imports...) {
		for _, s := range a.ofPlay[entry] {
			if !slices.Contains(ofPlayAlone, s.Keyword) {
				sites = append(sites, s)
			}
		}
	}
	return sites
}
