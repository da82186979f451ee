package vars

import (
	"maps"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/eval"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A round is one turn of a task's loop. A task without a loop has one, with no names.
type round struct {
	// names holds the loop's variables, and what earlier rounds have set.
	names map[string]*Trace
}

// An outcome is what a step does for a host, if it runs.
type outcome struct {
	// rounds holds those that are not surely skipped.
	rounds   []*round
	anyRound Verdict
	// succeeds says whether no round fails.
	succeeds Verdict
	// roundsKnown is set if the loop's items are, and namesKnown if all the names that the step computes are too.
	roundsKnown, namesKnown bool
	provenance              eval.Provenance

	values              map[string]*Trace
	files               []*varfile.File
	branches, delegates []string
}

func (c *Context) perform() *outcome {
	if c.outcome != nil {
		c.world.provenance.Add(c.outcome.provenance)
		return c.outcome
	}
	done := &outcome{values: map[string]*Trace{}, succeeds: yes, roundsKnown: true, namesKnown: true}
	c.outcome = done
	defer c.world.track(&done.provenance)()
	depth := c.world.depth
	c.world.depth = 0 // an earlier step is no deeper
	defer func() { c.world.depth = depth }()

	task := c.Step.Task
	if !task.Loops() {
		done.rounds = []*round{{}}
		c.act(done, yes)
		return done
	}
	items := c.world.trace("", c.loopItems)
	if !items.Certain() {
		done.roundsKnown = false
		done.namesKnown = false
		c.act(done, maybe(true, "the items of its loop are not known"))
		return done
	}
	none := no("its loop is empty").not()
	breakWhen := source.Get(task.Node, "loop_control", "break_when")
	goesOn := yes
	for i, item := range jinja.Items(items.Value) {
		turn := &round{names: maps.Clone(done.values)}
		if len(done.rounds) > 0 {
			c.addOwnResults(turn, done)
		}
		for j, name := range task.LoopVars() {
			turn.names[name] = &Trace{
				Name:       name,
				Value:      []any{item, i}[j],
				Inputs:     items.Inputs,
				Provenance: items.Provenance,
			}
		}
		inner := &Context{contextKey: c.contextKey, world: c.world, round: turn}
		verdict := goesOn
		for _, when := range conditions(c.Step) {
			if !verdict.Never() {
				verdict = verdict.and(inner.judge(when.node))
			}
		}
		none = verdict.not().and(none)
		if !verdict.Never() {
			done.rounds = append(done.rounds, turn)
			inner.act(done, verdict)
		}
		if len(ansible.Listed(breakWhen)) == 0 {
			continue
		}
		breaks := inner.afterRound(done, breakWhen)
		breaks.Why = "break_when may end the loop at " + plan.PlaceOf(c.Step)
		goesOn = goesOn.and(breaks.not())
		if goesOn.Never() {
			break
		}
	}
	done.anyRound = none.not()
	return done
}

// act carries out one round.
func (c *Context) act(done *outcome, runs Verdict) {
	step := c.Step
	task := c.Step.Task
	name := func(n *yaml.Node) string {
		result := c.world.trace("", func() any { return jinja.Str(c.valueOf(n, nil)) })
		done.namesKnown = done.namesKnown && result.Certain() && (runs.Sure || !task.Loops())
		text, _ := result.Value.(string)
		return text
	}
	values := map[string]*Trace{}
	for _, assignment := range slices.Concat(task.Assignments(), step.Defaulted()) {
		if assignment.Lazy {
			continue
		}
		key := name(varfile.String(assignment.Name))
		values[key] = c.world.trace(key, func() any { return c.assignedValue(assignment) })
		if earlier := done.values[key]; !runs.Sure && task.Loops() ||
			earlier != nil && !earlier.Certain() && values[key].reads(key) {
			values[key].doubt(runs.Why)
		}
	}
	maps.Copy(done.values, values)
	if delegates(step) {
		done.delegates = append(done.delegates, name(step.Keyword("delegate_to")))
	}
	switch {
	case step.Load != nil:
		result := c.load(step.Load)
		done.files = append(done.files, result.files...)
		done.namesKnown = done.namesKnown && result.known && (runs.Sure || !task.Loops())
	case task.CallsRole():
		c.chooseRole(done, name)
	case task.Target() != nil && step.Last > step.Index:
		if f := c.world.Project.Find(step.TaskSearch(), "tasks", name(task.Target())); f != nil {
			done.branches = append(done.branches, f.Abs)
		}
	}
	if len(values) > 0 || step.Load != nil {
		succeeds := c.roundSucceeds(done, values)
		succeeds.Sure = succeeds.Sure && (succeeds.Holds || runs.Sure)
		done.succeeds = done.succeeds.and(succeeds)
	}
}

func (c *Context) chooseRole(done *outcome, name func(*yaml.Node) string) {
	var caller *ansible.Role
	if c.Step.Use != nil {
		caller = c.Step.Use.Role
	}
	role := c.world.Project.FindCalledRole(c.Step.Task, name(c.Step.Task.Arg("name", "role")), c.Step.Play.Play, caller)
	if role == nil {
		return
	}
	done.branches = append(done.branches, role.Dir)
	if from := c.Step.Task.Arg("tasks_from"); from != nil {
		for _, f := range c.world.Project.Loader.Find(filepath.Join(role.Dir, "tasks"), name(from), varfile.Extensions) {
			done.branches = append(done.branches, f.Abs)
		}
	}
}

func (c *Context) loopItems() any {
	kind, over := c.Step.Task.Loop()
	if kind == "first_found" {
		return c.firstFound(c.lenient(over), &jinja.Mapping{})
	}
	terms := jinja.Snapshot(c.valueOf(over, nil))
	if kind == "" {
		return mustBe[*jinja.List](terms)
	}
	if _, ok := terms.(*jinja.List); !ok {
		terms = jinja.NewList(terms)
	}
	return c.lookup(kind, jinja.Items(terms), &jinja.Mapping{})
}

func loopVariableOf(step *plan.Step, name string) []Candidate {
	task := step.Task
	if task == nil || !task.Loops() {
		return nil
	}
	implied := name == "ansible_loop_var" || name == "ansible_index_var" && len(task.LoopVars()) > 1 ||
		name == "ansible_loop" && ansible.MayBeTrue(source.Get(task.Keyword("loop_control"), "extended"))
	if !implied && !slices.Contains(task.LoopVars(), name) {
		return nil
	}
	_, over := task.Loop()
	return []Candidate{
		{Var: &varfile.Var{Name: name, File: task.File, Line: over.Line}, Level: LoopVar, Step: step, Verdict: yes},
	}
}

func (c *Context) loopVariable(found []Candidate, name string) []Candidate {
	return append(found, loopVariableOf(c.Step, name)...)
}

// loopValue gives a loop's variable outside any one of its rounds.
func (c *Context) loopValue(candidate Candidate) any {
	done := c.at(candidate.Step).perform()
	if len(done.rounds) == 0 || done.rounds[0].names[candidate.Name] == nil || !done.roundsKnown {
		return unknown("%s is set by the loop at %s", candidate.Name, plan.PlaceOf(candidate.Step))
	}
	if len(done.rounds) > 1 {
		c.world.tracing.doubt(
			candidate.Name + " takes each value of the loop at " + plan.PlaceOf(candidate.Step) + " in turn",
		)
	}
	return done.rounds[0].names[candidate.Name].Value
}
