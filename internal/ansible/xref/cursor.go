package xref

import (
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/release"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
)

// World returns the world of one of the index's runs, on any host. It is shared, so ask a [vars.World.Fork] of it.
func (x *Index) World(run *plan.Run) *vars.World { return x.worlds[run]() }

// A Cursor asks which definitions are in reach at one step after another. Each goroutine needs its own.
type Cursor struct {
	index   *Index
	forks   map[forkKey]*vars.World
	last    *vars.Context
	lastOld bool
	// These are written over at each use.
	seeing  vars.Context
	scratch []vars.Candidate
}

type forkKey struct {
	run *plan.Run
	old bool
}

// NewCursor returns a cursor over the index.
func (x *Index) NewCursor() *Cursor { return &Cursor{index: x, forks: map[forkKey]*vars.World{}} }

// At returns the context of a step on any host, where the vars of a role's entry leak out of it if old is set.
func (c *Cursor) At(step *plan.Step, old bool) *vars.Context {
	if c.last == nil || c.last.Step != step || c.lastOld != old {
		c.last = c.world(step, old).Anywhere(step)
		c.lastOld = old
	}
	return c.last
}

// Move is [Cursor.At] for a caller that goes over many steps with one context of its own.
func (c *Cursor) Move(context *vars.Context, step *plan.Step, old bool) {
	*context = *c.world(step, old).Anywhere(step)
}

func (c *Cursor) world(step *plan.Step, old bool) *vars.World {
	key := forkKey{step.Play.Run, old}
	fork := c.forks[key]
	if fork == nil {
		fork = c.index.World(key.run).Fork()
		fork.Release = c.index.Release.With(release.RoleEntryVarsStay, !old)
		c.forks[key] = fork
	}
	return fork
}

// Sees reports whether the value that holds a read, if any, is in reach at the step.
func (c *Cursor) Sees(use Use) bool {
	if use.Site.Variable == "" || use.Site.Task != nil {
		return true
	}
	c.Move(&c.seeing, use.Step, !c.index.Release.Has(release.RoleEntryVarsStay))
	var found bool
	c.scratch, found = c.seeing.HasCandidateIn(c.scratch, use.Site.Variable, use.Site.File)
	return found
}
