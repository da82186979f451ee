package vars

import (
	"slices"
	"sort"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
)

// mayFollow reports whether a step may have run by now. One that comes later in the text may have, in a loop or as a
// handler.
func (c *Context) mayFollow(step *plan.Step) bool {
	if c.Step.Handler && !step.Handler && step.Index >= c.Step.Latest {
		return false
	}
	return step.Index < c.Step.Index || step.Handler && step.Earliest <= c.Step.Index && step != c.Step ||
		c.sharesLoop(step)
}

// lastThatMayFollow returns the place of the last of some writers, which are in the order of the run, whose step may
// have run by now, or -1.
func (c *Context) lastThatMayFollow(writers []writer) int {
	play := c.Step.Play
	for i := len(writers) - 1; i >= 0; i-- {
		step := writers[i].Step
		limit := play.End.Index
		if c.Step.Index < step.Index && step.Index < play.FirstHandler {
			limit = c.endOfLoops()
		}
		if step.Index > limit {
			i = sort.Search(i, func(at int) bool { return writers[at].Step.Index > limit })
		} else if c.mayFollow(step) {
			return i
		}
	}
	return -1
}

// endOfLoops returns the index of the last step that may share a loop with the context's own.
func (c *Context) endOfLoops() int {
	end := c.Step.Index
	for at := c.Step.Parent; at != nil; at = at.Parent {
		if at.Recursive || at.Task.Loops() {
			end = max(end, at.Last)
		}
	}
	return end
}

// sharesLoop reports whether the step and the context's own are in one loop that may go round more than once.
func (c *Context) sharesLoop(step *plan.Step) bool {
	if step == c.Step && c.abstract() && step.Task.Loops() && !step.Task.Dynamic() {
		return true
	}
	for at := range c.Step.Lineage() {
		if at != c.Step && at != step && at.Task != nil && at.Holds(step) && c.repeats(at) {
			return true
		}
	}
	return false
}

func (c *Context) repeats(include *plan.Step) bool {
	if include.Recursive || !include.Task.Loops() || c.abstract() {
		return include.Recursive || include.Task.Loops()
	}
	done := c.at(include).perform()
	return !done.roundsKnown || len(done.rounds) > 1
}

// ran says whether a step did its work for the host, given that the context's own step is running.
func (c *Context) ran(step *plan.Step) Verdict {
	verdict := c.unlessEnded(step, c.passed(step, true))
	if verdict.Never() {
		return verdict
	}
	return verdict.and(c.succeeded(step))
}

// reached says whether the host came to a step, even if its conditions then skipped it.
func (c *Context) reached(step *plan.Step) Verdict { return c.unlessEnded(step, c.passed(step, false)) }

func (c *Context) passed(step *plan.Step, withConditions bool) Verdict {
	if step.Index >= c.Step.Index {
		if step.Handler && !c.Step.Handler {
			return maybe(false, "it is a handler, which runs only if it is notified")
		}
		return maybe(false, "it may have run in an earlier round of the loop")
	}
	verdict := c.inPlay(step.Play)
	if verdict.Never() {
		return verdict
	}
	if c.Step.Handler && !step.Handler && step.Index >= c.Step.Earliest {
		verdict = verdict.and(maybe(false, "the handler may run before it or after it"))
	}
	if !c.performerKnown(step) {
		return verdict.and(maybe(true, "it runs once, on whichever host comes to it first"))
	}
	verdict = verdict.and(c.notCutShort(step))
	performer := c
	if !c.abstract() {
		performer = c.performer(step)
	}
	for _, g := range performer.gatesOf(step) {
		shared := g.owner.Holds(c.Step) && (!g.Sure || !g.condition) && g.covers(c.Step)
		if !shared && (withConditions || !g.condition) {
			verdict = verdict.and(g.Verdict)
		}
	}
	return verdict
}

// Runs says whether the context's own step runs for its host.
func (c *Context) Runs() Verdict {
	verdict := c.world.hostsOf(c.Step.Play).has(c.Host)
	for _, g := range c.gates() {
		verdict = verdict.and(g.Verdict)
	}
	return verdict
}

func (c *Context) inPlay(play *plan.Play) Verdict {
	switch {
	case play == c.Step.Play && !c.hostvars:
		return yes
	case c.abstract():
		return maybe(true, "it depends on the hosts of an earlier play")
	}
	verdict := c.world.hostsOf(play).has(c.Host)
	if play == c.Step.Play && !c.world.goesInStep(play) {
		return verdict.and(maybe(true, "the play's hosts do not go in step"))
	}
	return verdict
}

// unlessEnded allows for a meta task that ends a play or role before a step.
func (c *Context) unlessEnded(step *plan.Step, verdict Verdict) Verdict {
	for _, end := range c.world.writers.ends {
		if end.Play != step.Play || end.Index >= step.Index || verdict.Never() {
			continue
		}
		if c.outlives(end, step) {
			ended := c.passed(end, true).not()
			ended.Why = "the " + end.Task.Free + " at " + plan.PlaceOf(end) + " comes before it"
			verdict = verdict.and(ended)
		}
	}
	return verdict
}

// outlives reports whether the context's own step may be reached although a meta task has left another out.
func (c *Context) outlives(end, step *plan.Step) bool {
	if end.Task.Free == "end_role" && end.Use != nil {
		role := end.Use.Call
		return role.Holds(step) && (!role.Holds(c.Step) || c.hostvars)
	}
	return step.Play != c.Step.Play || c.hostvars
}

// performer returns the context in which a step is carried out for this host. With run_once, that is the play's first.
func (c *Context) performer(step *plan.Step) *Context {
	if !c.abstract() && c.world.runsOnce(step) {
		if hosts := c.world.hostsOf(step.Play).names; len(hosts) > 0 {
			return c.world.At(hosts[0], step)
		}
	}
	return c.at(step)
}

// ranForAnyHost says whether an include was carried out at all, which loads its role for every host.
func (c *Context) ranForAnyHost(include *plan.Step) Verdict {
	own := c.ran(include)
	if c.abstract() || own.Always() || include.Index >= c.Step.Earliest {
		return own
	}
	hosts := c.world.hostsOf(include.Play)
	known, ok := hosts.ranForAny[include]
	if !ok {
		known.provenance = c.world.Track(func() { known.Verdict = c.world.anyRuns(hosts.names, include) })
		known.provenance.PerHost = false // it is the same for all
		hosts.ranForAny[include] = known
	}
	c.world.provenance.Add(known.provenance)
	return known.Verdict
}

func (w *World) anyRuns(hosts []string, include *plan.Step) Verdict {
	none := yes
	for _, host := range hosts {
		none = none.and(w.At(host, include).Runs().not())
		if none.Never() {
			break
		}
	}
	verdict := none.not()
	verdict.Why = "it is loaded only if a host runs the include at " + plan.PlaceOf(include)
	return verdict
}

func delegates(step *plan.Step) bool {
	return ansible.IsTrue(step.Keyword("delegate_facts")) && step.Keyword("delegate_to") != nil
}

// delegated says whether a step wrote to this host on behalf of another.
func (c *Context) delegated(step *plan.Step) Verdict {
	if c.abstract() || step.Index >= c.Step.Index {
		return maybe(false, "it writes to the host that it is delegated to")
	}
	if !c.performerKnown(step) || checksResult(step.Task) && c.outlivesFailure(step) {
		return maybe(false, "it writes to the host that it is delegated to")
	}
	_, verdict := c.delegator(step)
	c.world.provenance.PerHost = true
	return verdict
}

// delegator returns the last context that delegates a step's facts to this host.
func (c *Context) delegator(step *plan.Step) (*Context, Verdict) {
	var last *Context
	verdict := no("it writes to the host that it is delegated to")
	for _, host := range c.world.hostsOf(step.Play).names {
		from := c.world.At(host, step).performer(step)
		switch runs := from.Runs(); {
		case runs.Never():
		case !from.perform().namesKnown || len(from.perform().rounds) > 1:
			last = from
			verdict = maybe(
				slices.Contains(from.perform().delegates, c.Host),
				"it writes to the hosts that it is delegated to",
			)
		case slices.Contains(from.perform().delegates, c.Host):
			last, verdict = from, runs
		}
	}
	return last, verdict
}
