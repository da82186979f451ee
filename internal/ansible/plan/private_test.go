package plan_test

import (
	"path/filepath"
	"testing"

	"github.com/varmigrate/varmigrate/internal/ansible/plan"
)

func TestChangesToPrivateRunsReachNoOthers(t *testing.T) {
	dir := t.TempDir()
	for path, text := range (files{
		"site.yml": "- {hosts: all, vars_files: [more.yml], tasks: [{include_role: {name: web}}]}",
		"more.yml": "a: 1",
		tasks:      "- include_vars: more.yml",
	}) {
		write(t, filepath.Join(dir, path), text)
	}
	project := open(t, dir)
	loadsOf := func(run *plan.Run) []*plan.Load {
		loads := []*plan.Load{run.Plays[0].Loads[0]}
		for _, step := range run.Steps {
			if step.Load != nil {
				loads = append(loads, step.Load)
			}
		}
		return loads
	}

	private := plan.Private(project)[0]
	private.Uses[0].Public = true
	for _, load := range loadsOf(private) {
		load.Namespace = "more"
	}

	for _, other := range []*plan.Run{plan.Distinct(project)[0], plan.Private(project)[0]} {
		loads := loadsOf(other)
		if len(loads) != 2 || loads[0].Namespace != "" || loads[1].Namespace != "" || other.Uses[0].Public {
			t.Errorf("another run has changed: %+v, %+v", loads, other.Uses[0])
		}
	}
}
