// Package impact finds what a change to some files of a project can reach, without evaluating anything. What it does
// not reach has the same value before and after, on every host.
//
// It goes by names, as package xref does, over both versions at once. What it cannot follow counts as reached, and a
// change to the project's structure reaches everything.
package impact

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A Version is a project before or after a change, with the runs that are to be evaluated.
type Version struct {
	Index *xref.Index
	Runs  []*plan.Run
	// Inventories holds the sources of each that is to be evaluated.
	Inventories [][]string
}

// An Impact holds the variables and tasks that a change may alter, in both versions of a project.
// The nil Impact reaches everything.
type Impact struct {
	reached map[node]bool
	// patterns holds those of the computed names that are set.
	patterns []string
	// tasks says how far each is reached, or any of its namesakes.
	tasks map[*ansible.Task]extent
	// regrouped holds the inventories whose hosts or groups differ.
	regrouped map[string]bool
	sides     [2]*side
}

type extent uint8

const (
	notReached extent = iota
	// inTemplates is for a task that gets the same arguments, but whose templates may give other texts.
	inTemplates
	wholly
)

// Of returns the impact of a change to the files at some real paths.
func Of(before, now Version, changed []string) *Impact {
	sides := [2]*side{newSide(before), newSide(now)}
	if len(changed) == 0 {
		return &Impact{sides: sides}
	}
	compared, followed := differences(sides, changed)
	if !followed {
		return nil
	}
	parallel.Do(sides[0].addProject, sides[1].addProject)
	if !slices.Equal(sides[0].outline, sides[1].outline) {
		return nil
	}
	// A value of scoped source is read in another way in the plays that never need it, and any read may change those.
	if (sides[0].hasExpr || sides[1].hasExpr) && !maps.Equal(sides[0].linked, sides[1].linked) {
		return nil
	}
	found := &Impact{reached: map[node]bool{}, sides: sides, regrouped: compared.regrouped}
	found.spread(append(compared.seeds, anyChange))
	if found.reached[everything] {
		return nil
	}
	labels := map[string]extent{}
	for _, s := range sides {
		for task := range s.tasksRead {
			if found.reached[s.work(task)] || found.reached[s.notified(task)] {
				labels[labelOf(task)] = wholly
			} else if found.reached[s.templates(task)] {
				labels[labelOf(task)] = max(labels[labelOf(task)], inTemplates)
			}
		}
	}
	found.tasks = map[*ansible.Task]extent{}
	for _, s := range sides {
		for task := range s.tasksRead {
			found.tasks[task] = labels[labelOf(task)]
		}
	}
	return found
}

// labelOf gives the part of a task's name that is the same however its tags are spelt, or else its module.
func labelOf(task *ansible.Task) string {
	name, _, _ := strings.Cut(cmp.Or(source.Text(task.Keyword("name")), task.Module), "{")
	return strings.Join(strings.Fields(name), " ")
}

// Slight reports whether so little is reached that its evaluation takes less memory than the project does.
func (i *Impact) Slight() bool {
	const mostNodes = 500
	return i != nil && len(i.regrouped) == 0 && len(i.reached) <= mostNodes
}

// ReachesName reports whether a variable may have another value anywhere.
func (i *Impact) ReachesName(name string) bool {
	return i == nil || i.reached[variable(name)] ||
		slices.ContainsFunc(i.patterns, func(pattern string) bool { return vars.MatchesPattern(pattern, name) })
}

// ReachesStep reports whether a step may run elsewhere, get other arguments or write other files. The answer is the
// same in both versions. The namesakes of a task are reached with it, since a comparison
// tells those apart by what they do.
func (i *Impact) ReachesStep(step *plan.Step) bool {
	if i == nil || step.Task == nil {
		return i == nil
	}
	return i.tasks[step.Task] != notReached
}

// SparesTemplate reports whether a step that is reached surely gets the same text from a template in both versions.
func (i *Impact) SparesTemplate(step *plan.Step, f *varfile.File) bool {
	if i == nil || i.tasks[step.Task] != inTemplates || i.reached[listing] {
		return false
	}
	path := step.Play.Run.Project.Loader.Real(f.Abs)
	return i.sides[0].renderedPaths[path] && i.sides[1].renderedPaths[path] &&
		!i.reached[node{kind: fileRendered, name: path}]
}

// spread marks all that some nodes lead to.
func (i *Impact) spread(pending []node) {
	for len(pending) > 0 && !i.reached[everything] {
		next := pending[0]
		pending = pending[1:]
		if i.reached[next] {
			continue
		}
		i.reached[next] = true
		for _, s := range i.sides {
			pending = append(pending, s.edges[next]...)
			pending = append(pending, s.byPattern(next)...)
		}
		if next.kind == writtenPattern {
			i.patterns = append(i.patterns, next.name)
		}
	}
}

// byPattern lists the nodes that one leads to through a computed name.
func (s *side) byPattern(from node) (found []node) {
	switch from.kind {
	case variableValue:
		for pattern := range s.readPatterns {
			if vars.MatchesPattern(pattern, from.name) {
				found = append(found, node{kind: readPattern, name: pattern})
			}
		}
	case writtenPattern:
		for read := range s.edges {
			if read.kind == readPattern || read.kind == variableValue && vars.MatchesPattern(from.name, read.name) {
				found = append(found, read)
			}
		}
	}
	return found
}

// written returns the node of a name that a task sets, which may be a template.
func (s *side) written(name string) node {
	if ansible.Templated(name) {
		return node{kind: writtenPattern, name: s.Pattern(ansible.Search{}, name)}
	}
	return variable(name)
}
