package plan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A carrier copies a layout to the next version of its project. The copy leads to nothing of the earlier version.
type carrier struct {
	*editCheck
	roles map[*ansible.Role]*ansible.Role
}

// carryOver returns the layout of a project's earlier version as its own, or nil if the edits may have changed it.
func carryOver(project *ansible.Project) *layout {
	revision := project.Revision()
	if revision == nil {
		return nil
	}
	before := layoutOf(revision.Earlier)
	check := &editCheck{Revision: revision, project: project, before: before, tasks: map[*ansible.Task]*ansible.Task{}}
	if !check.keepsLayout() {
		return nil
	}
	c := carrier{check, project.SettleLikeEarlier()}
	result := &layout{
		distinct:  parallel.Map(before.distinct, c.run),
		verbatim:  withKeys(before.verbatim, c.file),
		consulted: before.consulted,
	}
	result.tasks = withKeys(before.tasks, c.task)
	result.handlers = withKeys(before.handlers, c.task)
	result.opened = withKeys(before.opened, c.file)
	result.withSteps = withKeys(before.withSteps, c.file)
	result.verbatim.Hide(project)
	return result
}

func withKeys[K comparable, V any](old map[K]V, key func(K) K) map[K]V {
	moved := make(map[K]V, len(old))
	for k, v := range old {
		moved[key(k)] = v
	}
	return moved
}

// each returns a list with every item replaced. It is the list itself if none differs.
func each[T comparable](items []T, replaced func(T) T) []T {
	if !slices.ContainsFunc(items, func(item T) bool { return replaced(item) != item }) {
		return items
	}
	result := make([]T, len(items))
	for i, item := range items {
		result[i] = replaced(item)
	}
	return result
}

// copies makes a shallow copy of each item, and returns what gives the copy of one, or nil for nil.
func copies[T any](items []*T) func(*T) *T {
	made := make(map[*T]*T, len(items))
	for _, item := range items {
		copied := *item
		made[item] = &copied
	}
	return func(item *T) *T { return made[item] }
}

func (c carrier) file(f *varfile.File) *varfile.File { return cmp.Or(c.Files[f], f) }

func (c carrier) task(t *ansible.Task) *ansible.Task { return cmp.Or(c.tasks[t], t) }

func (c carrier) role(r *ansible.Role) *ansible.Role { return cmp.Or(c.roles[r], r) }

func (c carrier) set(old *varfile.Set) *varfile.Set {
	for f, edited := range c.Files {
		switch {
		case old.Sealed != f && (len(old.Vars) == 0 || old.Vars[0].File != f):
		case old.Doubt != "":
			return edited.Vars().InDoubt(old.Doubt)
		default:
			return edited.Vars()
		}
	}
	return old
}

func (c carrier) load(old *Load) *Load {
	load := *old
	load.Passed = maps.Clone(old.Passed)
	load.File = c.file(old.File)
	load.Files = each(old.Files, c.file)
	load.Unmeant = each(old.Unmeant, c.file)
	return &load
}

func (c carrier) run(old *Run) *Run {
	steps := make([]Step, len(old.Steps))
	stepOf := func(step *Step) *Step {
		if step == nil {
			return nil
		}
		return &steps[step.Index]
	}
	playOf := copies(old.Plays)
	useOf := copies(old.Uses)
	run := *old
	run.Project = c.project
	run.start.role = c.role(old.start.role)
	run.start.tasks = c.file(old.start.tasks)
	run.Steps = each(old.Steps, stepOf)
	run.Plays = each(old.Plays, playOf)
	run.Uses = each(old.Uses, useOf)
	run.Doubts = each(old.Doubts, copies(old.Doubts))
	for i, step := range run.Steps {
		*step = *old.Steps[i]
		step.Play = playOf(step.Play)
		step.Parent = stepOf(step.Parent)
		step.Task = c.task(step.Task)
		step.Use = useOf(step.Use)
		step.Calls = useOf(step.Calls)
		step.Renders = each(step.Renders, c.file)
		if step.Load != nil {
			step.Load = c.load(step.Load)
			if step.Load.Namespace == "" {
				step.Load.Node = step.Task.ModuleValue
			}
		}
	}
	for _, play := range run.Plays {
		play.Run = &run
		play.Roles = each(play.Roles, useOf)
		play.Loads = each(play.Loads, c.load)
		play.Start = stepOf(play.Start)
		play.End = stepOf(play.End)
	}
	for _, use := range run.Uses {
		use.Role = c.role(use.Role)
		use.Call = stepOf(use.Call)
		use.LoadedBy = stepOf(use.LoadedBy)
		use.Parent = useOf(use.Parent)
		use.Dependencies = each(use.Dependencies, useOf)
		use.Repeats = each(use.Repeats, useOf)
		use.Defaults = each(use.Defaults, c.set)
		use.Vars = each(use.Vars, c.set)
		use.Keyword = use.Call.Task.Vars
		use.Params = use.Call.Task.Params
	}
	for _, doubt := range run.Doubts {
		doubt.Step = stepOf(doubt.Step)
	}
	return &run
}
