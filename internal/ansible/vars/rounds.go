package vars

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/source"
)

// OtherItemsDoubt is among the reasons of [Round.Open] if the items of a loop are only likely.
const OtherItemsDoubt = "its loop may have other items"

// maxRounds is the most rounds that one step is followed through, those of the includes above it counted in.
const maxRounds = 10_000

// A Round is one time that a host may carry a step out. Its context has the variables of the loops around it.
type Round struct {
	*Context
	// Open says what is still to decide whether it runs. It is empty if the round is sure to, unless a task fails.
	Open []string
}

// Rounds lists the times that the context's step may run, in order: one for each item of its loop and of the loops of
// the includes above it. A loop whose items are not known has one round, whose item is unknown.
func (c *Context) Rounds() []Round {
	open, runs := openAmong(nil, c.arrival()...)
	if !runs {
		return nil
	}
	rounds := c.roundsInPlay()
	if len(open) > 0 {
		for i := range rounds {
			rounds[i].Open = slices.Concat(open, rounds[i].Open)
		}
	}
	return rounds
}

// OpenConditions lists the conditions that are among the reasons in Open, from the outermost in.
func (r Round) OpenConditions() []*yaml.Node {
	var open []*yaml.Node
	for at := r.Step; at != nil && len(r.Open) > 0; at, _ = includeAbove(at) {
		for _, when := range slices.Backward(conditions(at)) {
			ending := ": " + strings.Join(strings.Fields(when.node.Value), " ")
			isAbout := func(reason string) bool { return strings.HasSuffix(reason, ending) }
			if slices.ContainsFunc(r.Open, isAbout) && !slices.Contains(open, when.node) {
				open = append(open, when.node)
			}
		}
	}
	slices.Reverse(open)
	return open
}

// Value works out a value with templates in it, as [Context.Template] does a text.
func (c *Context) Value(n *yaml.Node) *Trace {
	return c.answer("", func() any { return c.valueOf(n, nil) })
}

// Omitted is the value of omit in a context that has [Context.WithOmit].
const Omitted = "__omit_place_holder__"

// WithOmit returns the context in which a task's arguments are worked out, where omit has a value.
func (c *Context) WithOmit() *Context {
	names := c.namesSoFar()
	names["omit"] = &Trace{Name: "omit", Value: Omitted}
	return c.withNames(names)
}

// arrival says whether the host is in the play, is still there at the step, and is the one to carry it out.
func (c *Context) arrival() []Verdict {
	step := c.Step
	hosts := c.world.hostsOf(step.Play)
	verdicts := []Verdict{hosts.has(c.Host)}
	if verdicts[0].Never() {
		return verdicts
	}
	for _, end := range c.world.writers.ends {
		leavesOtherRole := end.Task.Free == "end_role" && end.Use != nil && !end.Use.Call.Holds(step)
		if end.Play != step.Play || end.Index >= step.Index || step.Handler || leavesOtherRole {
			continue
		}
		goesOn := c.passed(end, true).not()
		goesOn.Why = "an earlier " + end.Task.Free + " may leave it out"
		verdicts = append(verdicts, goesOn)
	}
	if !ansible.MayBeTrue(step.Keyword("run_once")) || len(hosts.names) < 2 ||
		slices.ContainsFunc(c.gates(), func(g gate) bool { return g.Never() }) {
		return verdicts
	}
	if !c.performerKnown(step) {
		return append(verdicts, maybe(true, "it runs once, on whichever host comes to it first"))
	}
	c.world.provenance.PerHost = true
	return append(verdicts, Verdict{Holds: hosts.names[0] == c.Host, Sure: true})
}

// openAmong adds the reasons of the verdicts that are not sure to a copy of a list. runs is false if one surely fails.
func openAmong(open []string, verdicts ...Verdict) (wider []string, runs bool) {
	open = slices.Clip(open)
	for _, verdict := range verdicts {
		if verdict.Never() {
			return nil, false
		}
		if !verdict.Sure && !slices.Contains(open, verdict.Why) {
			open = append(open, verdict.Why)
		}
	}
	return open, true
}

// openGates is openAmong for gates. It takes the tasks of a block to succeed, as it does all others.
func openGates(open []string, gates []gate) (wider []string, runs bool) {
	for _, g := range gates {
		if g.like != nil && len(g.owner.Task.Rescue) > 0 && !g.like.Rescue {
			continue
		}
		open, runs = openAmong(open, g.Verdict)
		if !runs {
			return nil, false
		}
	}
	return open, true
}

// includeAbove returns the nearest dynamic include that leads to a step, or nil, and its child on the way there.
func includeAbove(step *plan.Step) (include, child *plan.Step) {
	for at := step; at.Parent != nil && at.Handler == at.Parent.Handler; at = at.Parent {
		if at.Parent.Task.Dynamic() {
			return at.Parent, at
		}
	}
	return nil, nil
}

func inLoop(step *plan.Step) bool {
	for at := step; at != nil; at, _ = includeAbove(at) {
		if at.Task.Loops() || at.Recursive {
			return true
		}
	}
	return false
}

func (c *Context) roundsInPlay() []Round {
	if !inLoop(c.Step) {
		if open, runs := openGates(nil, c.gates()); runs {
			return []Round{{c, open}}
		}
		return nil
	}
	c.noteFile(c.Step.Task.File)
	c.world.notePrivate(c.inPrivateFile())
	var rounds []Round
	for _, entered := range c.entries() {
		if len(rounds) > maxRounds {
			open, _ := openAmong(entered.Open, maybe(true, "it has too many rounds to follow"))
			return append(rounds, Round{c, open})
		}
		rounds = append(rounds, entered.ownRounds()...)
	}
	return rounds
}

// entries lists the times that the host comes to the step: once for each round of the include above it.
func (c *Context) entries() []Round {
	gates := c.approach()
	include, child := includeAbove(c.Step)
	if include == nil {
		if open, runs := openGates(nil, gates); runs {
			return []Round{{c, open}}
		}
		return nil
	}
	// The gates of the include, and its choice of a file, are judged again for each of its rounds.
	gates = gates[:len(gates)-len(c.gatesOf(include))]
	if child.Branch != "" {
		gates = gates[:len(gates)-1]
	}
	if _, runs := openGates(nil, gates); !runs {
		return nil
	}
	var entries []Round
	for _, outer := range c.at(include).includeRounds() {
		open, _ := openGates(outer.Open, gates)
		if include.Recursive {
			open, _ = openAmong(open, maybe(true, "its file includes itself, and only the first round is followed"))
		}
		if open, runs := openAmong(open, outer.chooses(child.Branch)); runs {
			entries = append(entries, Round{c.withNames(c.inherited(outer.Context)), open})
		}
	}
	return entries
}

// includeRounds keeps the rounds of an include, since each step below it asks for them.
func (c *Context) includeRounds() []Round {
	if c.rounds == nil {
		c.roundsFrom = c.world.Track(func() { c.rounds = append([]Round{}, c.roundsInPlay()...) })
	}
	c.world.provenance.Add(c.roundsFrom)
	return c.rounds
}

// chooses says whether this round of an include gives a file or role.
func (c *Context) chooses(branch string) Verdict {
	if branch == "" {
		return yes
	}
	done := &outcome{values: map[string]*Trace{}, namesKnown: true}
	c.act(done, yes)
	if !done.namesKnown {
		return maybe(true, "the name of what is included is computed")
	}
	return Verdict{Holds: slices.Contains(done.branches, branch), Sure: true}
}

// inherited returns those variables of an include's round that nothing hides from the step below it.
func (c *Context) inherited(include *Context) map[string]*Trace {
	names := map[string]*Trace{}
	if include.round == nil {
		return names
	}
	for name, value := range include.round.names {
		for candidate := range c.candidates(name) {
			if candidate.Level == LoopVar {
				names[name] = value
			}
			if candidate.Always() {
				break
			}
		}
	}
	return names
}

func (c *Context) withNames(names map[string]*Trace) *Context {
	if len(names) == 0 {
		return c
	}
	return &Context{contextKey: c.contextKey, world: c.world, round: &round{names: names}}
}

// ownRounds goes through the task's own loop, if it has one, and judges its conditions.
func (r Round) ownRounds() []Round {
	task := r.Step.Task
	if !task.Loops() {
		return r.unlessSkipped(nil)
	}
	all, loop := r.items()
	open := r.Open
	if loop.Err != nil {
		open, _ = openAmong(open, maybe(true, "the items of its loop are not known"))
	} else if !loop.Certain() {
		open, _ = openAmong(open, maybe(true, OtherItemsDoubt))
	}
	breakWhen := source.Get(task.Node, "loop_control", "break_when")
	earlier := &outcome{values: map[string]*Trace{}}
	var rounds []Round
	for i := range all {
		names := r.loopNames(all, i)
		if len(rounds) > 0 {
			maps.Copy(names, earlier.values)
			r.addOwnResults(&round{names: names}, earlier)
		}
		turn := Round{r.withNames(names), open}
		before := len(rounds)
		rounds = turn.unlessSkipped(rounds)
		if len(rounds) > before && len(task.Assignments()) > 0 {
			turn.act(
				earlier,
				Verdict{Holds: true, Sure: len(rounds[before].Open) == len(open), Why: "a round may be skipped"},
			)
		}
		if len(ansible.Listed(breakWhen)) > 0 {
			goesOn := turn.afterRound(earlier, breakWhen).not()
			goesOn.Why = "break_when may end the loop"
			var runs bool
			open, runs = openAmong(open, goesOn)
			if !runs {
				break
			}
		}
	}
	if len(rounds) == 0 && !loop.Certain() {
		return Round{r.withNames(r.unknownItem(loop)), open}.unlessSkipped(nil)
	}
	return rounds
}

// unlessSkipped appends the round, unless a condition surely fails.
func (r Round) unlessSkipped(rounds []Round) []Round {
	for _, when := range conditions(r.Step) {
		var runs bool
		r.Open, runs = openAmong(r.Open, r.judge(when.node))
		if !runs {
			return rounds
		}
	}
	return append(rounds, r)
}
