package vars

import (
	"maps"
	"slices"
	"sort"

	"github.com/varmigrate/varmigrate/internal/ansible/plan"
)

// An Entry is a play as one run comes to it.
type Entry struct {
	World *World
	Play  *plan.Play
}

// IsLike reports whether some names have the same candidates on any host, at each step, as where another run comes to
// the play. Guesses do not count.
func (e Entry) IsLike(other Entry, matters func(name string) bool) bool {
	ours := &e.World.writers
	theirs := &other.World.writers
	sameModule := func(a, b localModule) bool { return isSameStep(a.step, b.step) }
	return e.hasStepsOf(other) && slices.Equal(e.Play.GivingImports, other.Play.GivingImports) &&
		maps.Equal(ours.factModules, theirs.factModules) &&
		slices.EqualFunc(e.earlierModules(), other.earlierModules(), sameModule) &&
		e.hasWritersOf(other, ours.assigned, theirs.assigned, matters) &&
		other.hasWritersOf(e, theirs.assigned, ours.assigned, matters) &&
		e.hasWritersOf(other, ours.loaded, theirs.loaded, matters) &&
		other.hasWritersOf(e, theirs.loaded, ours.loaded, matters)
}

func (e Entry) hasStepsOf(other Entry) bool {
	steps := func(play *plan.Play) []*plan.Step { return play.Run.Steps[play.Start.Index:play.End.Index] }
	return slices.EqualFunc(steps(e.Play), steps(other.Play), func(a, b *plan.Step) bool { return a.Task == b.Task })
}

func (e Entry) earlierModules() []localModule {
	modules := e.World.writers.modules
	return modules[:sort.Search(len(modules), func(i int) bool { return modules[i].step.Index > e.Play.Start.Index })]
}

// hasWritersOf reports whether each name that an earlier play of this run writes has the same writers in the other.
func (e Entry) hasWritersOf(other Entry, ours, theirs map[string][]writer, matters func(name string) bool) bool {
	same := func(a, b writer) bool { return a.Level == b.Level && isSameStep(a.Step, b.Step) }
	for name, writers := range ours {
		earlier := e.earlier(writers)
		if len(earlier) > 0 && matters(name) && !slices.EqualFunc(earlier, other.earlier(theirs[name]), same) {
			return false
		}
	}
	return true
}

func (e Entry) earlier(writers []writer) []writer {
	return writers[:sort.Search(len(writers), func(i int) bool { return writers[i].Step.Index > e.Play.Start.Index })]
}

// isSameStep is for the steps of two runs.
func isSameStep(a, b *plan.Step) bool {
	return a.Task == b.Task && a.Play.Play == b.Play.Play && a.Index-a.Play.Start.Index == b.Index-b.Play.Start.Index &&
		slices.Equal(a.Play.GivingImports, b.Play.GivingImports)
}
