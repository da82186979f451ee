package plan

import (
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/parallel"
)

// Private is [Distinct] for a caller that changes the runs, as a migration does when it tries a load in a namespace
// or a role as public. They are laid out anew.
func Private(project *ansible.Project) []*Run {
	// The project is settled, so the playbooks that are known to have runs can be laid out side by side.
	shared := slices.DeleteFunc(Distinct(project), func(run *Run) bool { return run.Invented })
	planner := &planner{project: project, runs: map[entryPoint]*Run{}}
	for _, run := range parallel.Map(shared, func(run *Run) *Run { return Of(project, run.Book) }) {
		run.start = entryPoint{book: run.Book}
		planner.runs[run.start] = run
	}
	return planner.distinct()
}
