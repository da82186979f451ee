package capture

import (
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/source"
)

// mostComputedPairs bounds the work for the tasks that set a computed name. Each may set what any later one reads, so
// that work grows with the pairs of them in a run.
const mostComputedPairs = 1_000_000

// tooManyComputedNames returns the place at which some runs go past that limit, or nil.
func tooManyComputedNames(runs []*plan.Run) *source.Error {
	isComputed := func(assignment ansible.Assignment) bool { return ansible.Templated(assignment.Name) }
	pairs := 0
	for _, run := range runs {
		earlier := 0
		for _, step := range run.Steps {
			if step.Task == nil || !slices.ContainsFunc(step.Task.Assignments(), isComputed) {
				continue
			}
			pairs += earlier
			earlier++
			if pairs > mostComputedPairs {
				return step.Task.File.ErrorAt(step.Task.Node, "the playbooks set computed names too often for golden, "+
					"past the limit of 1,000,000 pairs of such steps; name fewer playbooks under golden in .varmigrate.yaml")
			}
		}
	}
	return nil
}
