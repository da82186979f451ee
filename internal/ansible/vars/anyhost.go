package vars

import (
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
)

// AnyHost is what the worlds of a project share when they are asked about [World.Anywhere] alone.
type AnyHost struct {
	*Inventories
	roles *roleNames
}

// NewAnyHost reads a project's inventories, and the roles of some runs.
func NewAnyHost(project *ansible.Project, runs []*plan.Run) *AnyHost {
	return &AnyHost{ReadInventories(project), indexRoles(runs...)}
}

// World returns the world of one of those runs, or of a run without roles. It is safe for concurrent use.
func (a *AnyHost) World(run *plan.Run) *World {
	w := newWorld(run, nil, a.roles)
	w.Inventories = a.Inventories
	return w
}

// Fork returns a world of [AnyHost] that may be asked while this one, or another fork, is.
func (w *World) Fork() *World {
	fork := *w
	fork.roleIndexes = map[roleKey]*roleIndex{}
	fork.contexts = map[string]*contextsOfHost{}
	fork.spareLists = nil
	fork.shaped = nil
	fork.runOnce = nil
	return &fork
}
