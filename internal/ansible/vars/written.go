package vars

import (
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// earlier appends the candidates whose steps may have run, latest first.
func (c *Context) earlier(found []Candidate, lists ...[]writer) []Candidate {
	first := len(found)
	for _, list := range lists {
		for i := c.lastThatMayFollow(list); i >= 0; i = c.lastThatMayFollow(list[:i]) {
			found = append(found, list[i].candidate())
		}
	}
	slices.SortStableFunc(found[first:], latestFirst)
	return found
}

func (c *Context) assigned(found []Candidate, name string) []Candidate {
	first := len(found)
	if c.abstract() {
		return c.withGuesses(c.assignedAnywhere(found, name), first, name)
	}
	found = c.earlier(found, c.world.writers.assigned[name])
	for i := first; i < len(found); i++ {
		if found[i].Level == Register {
			found[i].Verdict = c.reached(found[i].Step)
		} else {
			found[i] = c.asAssigned(found[i])
		}
	}
	return c.withUnreadIncludes(c.withGuesses(found, first, name), first, name)
}

func latestFirst(a, b Candidate) int { return b.Step.Index - a.Step.Index }

// withUnreadIncludes adds, to the candidates from first on, a guess for each include whose tasks are not known.
func (c *Context) withUnreadIncludes(found []Candidate, first int, name string) []Candidate {
	if c.abstract() || len(c.world.writers.unread) == 0 {
		return found
	}
	if c.unread == nil {
		c.unreadFrom = c.world.Track(func() { c.unread = c.unreadIncludes() })
	}
	c.world.provenance.Add(c.unreadFrom)
	written := len(found) - first
	found = slices.Grow(found, len(c.unread))
	names := make([]varfile.Var, len(c.unread))
	for i, guess := range c.unread {
		names[i] = varfile.Var{Name: name, File: guess.Step.Task.File, Line: guess.Step.Task.Node.Line}
		guess.Var = &names[i]
		found = append(found, guess)
	}
	if written > 0 {
		slices.SortStableFunc(found[first:], latestFirst)
	}
	return found
}

// unreadIncludes lists those that may have run, latest first. They are the same for every name.
func (c *Context) unreadIncludes() []Candidate {
	guesses := []Candidate{}
	for _, step := range slices.Backward(c.world.writers.unread) {
		if !c.mayFollow(step) || step.Holds(c.Step) {
			continue
		}
		if verdict := c.ran(step).and(maybe(false, "what it includes may set it: %s", step.Unread)); !verdict.Never() {
			guesses = append(guesses, Candidate{Verdict: verdict, Level: SetFact, Step: step, Guess: true})
		}
	}
	return guesses
}

// spelledOut is how many of the latest tasks that may have set a name are listed one by one, for messages to quote.
const spelledOut = 16

// assignedAnywhere leaves out what can never matter on any host: all before a task that surely ran, and the earlier
// runs of a task that may not have. A role that is included a hundred times would otherwise give a hundred candidates.
//
// The tasks that only may have run all give a finished value in one scope, so the latest of them stand for the rest.
// Past those it looks, however far back, only for one that surely ran: n such tasks would otherwise take time in n².
func (c *Context) assignedAnywhere(found []Candidate, name string) []Candidate {
	writers := c.world.writers.assigned[name]
	first := len(found)
	examined := 0
	var shortcuts *shortcuts
	for i := c.lastThatMayFollow(writers); i >= 0; i = c.lastThatMayFollow(writers[:i]) {
		examined++
		if shortcuts == nil && examined > spelledOut && len(found) > first {
			shortcuts = c.world.shortcutsOf(name)
		}
		if shortcuts != nil {
			i = shortcuts.lastThatMayBeSure(c, writers[:i+1])
			if i < 0 {
				break
			}
		}
		step := writers[i].Step
		repeated := false
		for later := first; later < len(found) && !repeated; later++ {
			repeated = found[later].Step.Task == step.Task
		}
		if repeated && (step.Play != c.Step.Play || step.Index >= c.Step.Index || c.liesApart(step)) {
			continue
		}
		candidate := writers[i].candidate()
		if candidate.Level == Register {
			candidate.Verdict = c.reached(step)
		} else {
			candidate = c.asAssigned(candidate)
		}
		listed := shortcuts == nil || step == c.Step
		if listed && !repeated && !candidate.Never() || candidate.Always() {
			found = append(found, candidate)
		}
		if candidate.Always() {
			break
		}
	}
	return found
}

// liesApart reports whether a step is below an include that may not run, and that the context's own step is not below.
func (c *Context) liesApart(step *plan.Step) bool {
	for at := step.Parent; at != nil && !at.Holds(c.Step); at = at.Parent {
		if at.Task.Dynamic() && at.Task.Conditional() {
			return true
		}
	}
	return false
}

func (c *Context) asAssigned(candidate Candidate) Candidate {
	candidate.Verdict = c.ran(candidate.Step)
	if c.world.writers.delegating[candidate.Step] {
		candidate.Verdict = c.delegated(candidate.Step)
	}
	return candidate
}

func (c *Context) included(found []Candidate, name string) []Candidate {
	if c.latestLoaded != nil {
		return append(found, c.latestLoaded...)
	}
	first := len(found)
	found = c.earlier(found, c.world.writers.loaded[name], c.world.writers.sealed)
	all := found[first:]
	found = found[:first]
	for _, candidate := range all {
		found = c.addIncluded(found, first, candidate, name)
	}
	if c.abstract() {
		return found
	}
	// The files of one loop count in the order in which they were read.
	slices.SortStableFunc(found[first:], func(a, b Candidate) int {
		if a.Step != b.Step || a.Load == nil || b.Load == nil || a.Step.Index >= c.Step.Index {
			return b.Step.Index - a.Step.Index
		}
		files := c.performer(a.Step).perform().files
		return lastIndex(files, b.File) - lastIndex(files, a.File)
	})
	return found
}

// addIncluded appends a load to the later ones, which are those from first on.
func (c *Context) addIncluded(found []Candidate, first int, candidate Candidate, name string) []Candidate {
	// On any host, a run of a task adds nothing to the one after it, unless only it is sure.
	last := c.lastRun(found[first:], &candidate)
	if last != nil && (last.Always() || candidate.Load != nil && candidate.Load.Computed) {
		return found
	}
	candidate = c.asIncluded(candidate, name)
	if last == nil || candidate.Always() {
		found = append(found, candidate)
	}
	return found
}

// lastRun returns a later run of a candidate's task that gives the same definition, and that has had its turn. It is
// nil for a known host.
// It looks past no other task, which may win over one run and lose to the other.
func (c *Context) lastRun(found []Candidate, candidate *Candidate) *Candidate {
	for i := len(found) - 1; c.abstract() && i >= 0 && found[i].Step.Task == candidate.Step.Task; i-- {
		if later := &found[i]; later.Var == candidate.Var && later.Step.Index < c.Step.Index && !later.Never() {
			return later
		}
	}
	return nil
}

func (c *Context) asIncluded(candidate Candidate, name string) Candidate {
	candidate.Verdict = c.ran(candidate.Step)
	if load := candidate.Load; load != nil && load.Into == "" && !candidate.Never() {
		candidate.Verdict = candidate.and(c.reads(load, candidate.Step, candidate.File))
	}
	if candidate.Guess {
		candidate.Var = &varfile.Var{Name: name, File: candidate.File, Line: candidate.Line}
		candidate.Verdict = candidate.and(maybe(false, "it loads a file that cannot be read here, which may define it"))
	}
	return candidate
}

func lastIndex(files []*varfile.File, f *varfile.File) int {
	for i, other := range slices.Backward(files) {
		if other == f {
			return i
		}
	}
	return -1
}
