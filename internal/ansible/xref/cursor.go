package xref

import (
	"slices"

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
	if c.last != nil && c.last.Step == step && c.lastOld == old {
		return c.last
	}
	key := forkKey{step.Play.Run, old}
	if c.forks[key] == nil {
		c.forks[key] = c.index.World(key.run).Fork()
		c.forks[key].Release = c.index.Release.With(release.RoleEntryVarsStay, !old)
	}
	c.last = c.forks[key].Anywhere(step)
	c.lastOld = old
	return c.last
}

// Sees reports whether the value that holds a read, if any, is in reach at the step.
func (c *Cursor) Sees(use Use) bool {
	if use.Site.Variable == "" || use.Site.Task != nil {
		return true
	}
	old := !c.index.Release.Has(release.RoleEntryVarsStay)
	c.scratch = c.At(use.Step, old).AppendCandidates(c.scratch[:0], use.Site.Variable)
	return slices.ContainsFunc(c.scratch, func(found vars.Candidate) bool { return found.File == use.Site.File })
}
