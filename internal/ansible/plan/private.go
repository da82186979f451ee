package plan

import (
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/parallel"
)

// Private is [Distinct] for a caller that changes the runs, as a migration does when it tries a load in a namespace
// or a role as public. They are copies.
func Private(project *ansible.Project) []*Run {
	unedited := carrier{editCheck: &editCheck{Revision: &ansible.Revision{}, project: project}}
	return parallel.Map(Distinct(project), unedited.run)
}
