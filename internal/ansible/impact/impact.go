// Package impact finds what a change to some files of a project can reach, without evaluating anything. What it does
// not reach has the same value before and after, on every host.
package impact

import (
	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible/plan"
)

// An Impact holds the variables and tasks that a change may alter, in both versions of a project.
// The nil Impact reaches everything.
type Impact struct {
	names map[string]bool
	tasks map[*yaml.Node]bool
}

// ReachesName reports whether a variable may have another value anywhere.
func (i *Impact) ReachesName(name string) bool { return i == nil || i.names[name] }

// ReachesStep reports whether a step may run elsewhere, get other arguments or write other files.
func (i *Impact) ReachesStep(step *plan.Step) bool {
	if i == nil {
		return true
	}
	for at := range step.Lineage() {
		if at.Task != nil && i.tasks[at.Task.Node] {
			return true
		}
	}
	return false
}
