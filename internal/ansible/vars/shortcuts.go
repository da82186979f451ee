package vars

import (
	"slices"
	"sort"
)

// shortcuts leads past the tasks that set a name and cannot be sure to have run. Both lists go by the writers' places.
type shortcuts struct {
	// sureUntil is the index of the last step from which a writer may be sure: the end of its play, or of the innermost
	// block or include that may be skipped.
	sureUntil []int
	// longer is the place of the nearest earlier writer that stays sure for longer, or -1.
	longer []int
}

// shortcutsOf returns nil if each writer of the name matters by itself: hashes are merged, or a role returns its
// variables in it.
func (w *World) shortcutsOf(name string) *shortcuts {
	known, ok := w.definers().shortcuts.Load(name)
	if !ok {
		known, _ = w.definers().shortcuts.LoadOrStore(name, w.newShortcuts(w.writers.assigned[name]))
	}
	return known.(*shortcuts)
}

func (w *World) newShortcuts(writers []writer) *shortcuts {
	if w.Config.MergeHashes || slices.ContainsFunc(writers, func(by writer) bool { return by.Step.Calls != nil }) {
		return nil
	}
	s := &shortcuts{sureUntil: make([]int, len(writers)), longer: make([]int, len(writers))}
	for i, by := range writers {
		s.sureUntil[i] = w.sureUntil(by)
		longer := i - 1
		for longer >= 0 && s.sureUntil[longer] <= s.sureUntil[i] {
			longer = s.longer[longer]
		}
		s.longer[i] = longer
	}
	return s
}

func (w *World) sureUntil(by writer) int {
	if by.Level != Register && w.writers.delegating[by.Step] || by.Load != nil && by.Load.Computed && by.Load.Into == "" {
		return by.Step.Index
	}
	until := by.Step.Play.End.Index
	for _, g := range w.Anywhere(by.Step).gatesOf(by.Step) {
		// A task that is skipped still registers.
		if !g.Always() && (by.Level != Register || !g.condition) {
			until = min(until, max(g.owner.Last, by.Step.Index))
		}
	}
	return until
}

// lastThatMayBeSure returns the place of the last of some writers that may be sure to have run, or that is the
// context's own step, which sees its earlier rounds. It is -1 if there is none.
func (s *shortcuts) lastThatMayBeSure(c *Context, writers []writer) int {
	if c.hostvars { // another host may not be in the play
		return -1
	}
	i := sort.Search(len(writers), func(at int) bool { return writers[at].Step.Index > c.Step.Index }) - 1
	if i >= 0 && writers[i].Step == c.Step && !c.mayFollow(c.Step) {
		i--
	}
	for i >= 0 && s.sureUntil[i] < c.Step.Index {
		i = s.longer[i]
	}
	return i
}
