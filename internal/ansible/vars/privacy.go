package vars

import (
	"slices"

	"github.com/varmigrate/varmigrate/internal/varfile"
)

// WithheldDoubt is among the doubts of all that needs a value from a file that a [varfile.Screen] withholds.
const WithheldDoubt = "a value is private"

// notePrivate records that the work under way has met something private, if it has.
func (w *World) notePrivate(met bool) {
	if met {
		w.provenance.Private = true
	}
}

// noteFile records that the work under way depends on what a file says.
func (c *Context) noteFile(f *varfile.File) {
	if !c.abstract() && f.Path != "" {
		c.world.provenance.AddFile(f)
	}
}

// readFrom is called before a value is taken from a file. It gives up if the file is withheld.
func (c *Context) readFrom(f *varfile.File) {
	c.noteFile(f)
	c.world.notePrivate(f.Private())
	if f.Hidden() {
		c.world.tracing.doubt(WithheldDoubt)
		unknown("%s", WithheldDoubt)
	}
}

// noteChoiceOf records what it takes to know that a definition applies to the host.
func (c *Context) noteChoiceOf(candidate Candidate) {
	if c.abstract() {
		return
	}
	c.noteFile(candidate.File)
	c.world.notePrivate(candidate.File.Private())
	if candidate.Level.OfInventory() && candidate.Owner != "all" {
		c.world.notePrivate(c.world.stageAt(c.Step).isPrivate())
	}
}

// isPrivate reports whether the names of the hosts and groups, or who is in which, come from something private.
func (s *stage) isPrivate() bool {
	return s.provenance.Private || slices.ContainsFunc(s.Files, (*varfile.File).Private)
}

// inPrivateFile reports whether the step, or one that leads to it, is written in a private file.
func (c *Context) inPrivateFile() bool {
	for at := range c.Step.Lineage() {
		if at.Task != nil && at.Task.File.Private() {
			return true
		}
	}
	return false
}

// onlyWithheld reports whether nothing but withheld files define a name, so that the name too is private.
func (c *Context) onlyWithheld(name string) (only bool) {
	for candidate := range c.Candidates(name) {
		if candidate.Guess {
			continue
		}
		only = candidate.File.Hidden()
		if !only {
			break
		}
	}
	return only
}
