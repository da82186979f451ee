package plan

import "github.com/varmigrate/varmigrate/internal/ansible"

// Private is [Distinct] for a caller that changes the runs, as a migration does when it tries a load in a namespace
// or a role as public. They are laid out anew.
func Private(project *ansible.Project) []*Run {
	Settle(project)
	return (&planner{project: project, runs: map[entryPoint]*Run{}}).distinct()
}
