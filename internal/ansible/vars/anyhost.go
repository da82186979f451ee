package vars

import (
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
)

// AnyHost is what the worlds of a project share when they are asked about [World.Anywhere] alone.
type AnyHost struct {
	*Inventories
	roles *roleNames
	brief bool
}

// NewAnyHost reads a project's inventories, and the roles of some runs.
//
// With brief, its worlds list only the latest of the many tasks that may have set a name. They leave out some that are
// at the same level and in the same scope as those, and may add weaker definitions that one of them hides.
func NewAnyHost(project *ansible.Project, runs []*plan.Run, brief bool) *AnyHost {
	return &AnyHost{ReadInventories(project), indexRoles(runs...), brief}
}

// World returns the world of one of those runs, or of a run without roles. It is safe for concurrent use.
func (a *AnyHost) World(run *plan.Run) *World {
	w := newWorld(run, nil, a.roles)
	w.Inventories = a.Inventories
	w.brief = a.brief
	return w
}

// Fork returns a world of [AnyHost] that may be asked while this one, or another fork, is.
func (w *World) Fork() *World {
	fork := *w
	fork.roleIndexes = map[roleKey]*roleIndex{}
	fork.contexts = map[string]map[contextKey]*Context{}
	return &fork
}

// Brief reports whether the world is of an [AnyHost] that gives only the order of the scopes.
func (w *World) Brief() bool { return w.brief }
