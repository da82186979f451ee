package vars

import (
	"maps"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
)

// succeeded says whether a set_fact or include_vars that ran did not fail. One that fails stores nothing, in any round.
func (c *Context) succeeded(step *plan.Step) Verdict {
	task := step.Task
	if task == nil || len(task.Assignments()) == 0 && step.Load == nil || !c.outlivesFailure(step) {
		return yes
	}
	if !c.abstract() && step.Index < c.Step.Index {
		return c.performer(step).perform().succeeds
	}
	if checksResult(task) || slices.ContainsFunc(task.Assignments(), func(a ansible.Assignment) bool {
		return holdsTemplate(a.Value)
	}) {
		return maybe(true, "it may fail, and then stores nothing")
	}
	return yes
}

func checksResult(task *ansible.Task) bool {
	return task.Keyword("failed_when") != nil || task.Keyword("changed_when") != nil || task.Keyword("until") != nil
}

func holdsTemplate(n *yaml.Node) bool {
	return n.Kind == yaml.AliasNode || ansible.Templated(n.Value) || slices.ContainsFunc(n.Content, holdsTemplate)
}

// outlivesFailure reports whether the host would come to the context's own step even if another had failed.
func (c *Context) outlivesFailure(step *plan.Step) bool {
	if ansible.MayBeTrue(step.Keyword("ignore_errors")) {
		return true
	}
	for at := step; at.Parent != nil; at = at.Parent {
		block := at.Parent
		if len(block.Task.Rescue)+len(block.Task.Always) == 0 || sectionOf(at) == "always" {
			continue
		}
		if c.inAlwaysOf(block) {
			return true
		}
		if len(block.Task.Rescue) > 0 && !at.Rescue {
			return !gate{owner: block, like: at}.covers(c.Step)
		}
	}
	return false
}

func (c *Context) inAlwaysOf(block *plan.Step) bool {
	for at := range c.Step.Lineage() {
		if at.Parent == block {
			return sectionOf(at) == "always"
		}
	}
	return false
}

// notCutShort says whether the host came to a step, as the always section of a block around it sees that. A failure
// is expected where a task is there to fail, or where a rescue further out would catch one.
func (c *Context) notCutShort(step *plan.Step) Verdict {
	for at := step; at.Parent != nil; at = at.Parent {
		block := at.Parent
		if len(block.Task.Always) == 0 || sectionOf(at) == "always" || !c.inAlwaysOf(block) {
			continue
		}
		earlier := c.world.Steps[block.Index+1 : step.Index]
		if slices.ContainsFunc(earlier, isThereToFail) || len(earlier) > 0 && isRescued(block) {
			return maybe(true, "an earlier task of its block may fail")
		}
	}
	return yes
}

func isThereToFail(step *plan.Step) bool {
	task := step.Task
	return task.Module == "fail" || task.Module == "assert" || task.Keyword("failed_when") != nil
}

func isRescued(step *plan.Step) bool {
	for at := range step.Lineage() {
		if len(at.Task.Rescue) > 0 {
			return true
		}
	}
	return false
}

// roundSucceeds says whether the round that has just set some values does not fail.
func (c *Context) roundSucceeds(done *outcome, values map[string]*Trace) Verdict {
	verdict := yes
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value := values[name]
		_, undefined := value.Value.(*jinja.Undefined)
		if undefined || !value.Certain() {
			likely := !undefined && (value.Err == nil || value.Unknown())
			verdict = verdict.and(maybe(likely, "it may fail on the value of %s, and then stores nothing", name))
		}
	}
	task := c.Step.Task
	if !checksResult(task) {
		return verdict
	}
	checks := c.afterRound(done, task.Keyword("until"))
	if failedWhen := task.Keyword("failed_when"); len(ansible.Listed(failedWhen)) > 0 {
		checks = checks.and(c.afterRound(done, failedWhen).not())
	}
	if !c.afterRound(done, task.Keyword("changed_when")).Sure { // it may be an error
		checks = checks.and(maybe(true, ""))
	}
	checks.Why = "its own checks may make it fail, and then it stores nothing"
	if checks.Never() {
		checks.Why = "its own checks make it fail, so it stores nothing"
	}
	return verdict.and(checks)
}

// afterRound judges conditions that see what the task has just set and registered.
func (c *Context) afterRound(done *outcome, conditions *yaml.Node) Verdict {
	turn := &round{names: map[string]*Trace{}}
	if c.round != nil {
		maps.Copy(turn.names, c.round.names)
	}
	maps.Copy(turn.names, done.values)
	c.addOwnResults(turn, done)
	after := &Context{contextKey: c.contextKey, world: c.world, round: turn}
	verdict := yes
	for _, condition := range ansible.Listed(conditions) {
		if !verdict.Never() {
			verdict = verdict.and(after.judge(condition))
		}
	}
	return verdict
}

// addOwnResults marks as unknown what the task's earlier rounds have registered or loaded.
func (c *Context) addOwnResults(turn *round, done *outcome) {
	add := func(name string) {
		turn.names[name] = c.world.trace(name, func() any {
			return unknown("%s comes from a round of the task at %s", name, plan.PlaceOf(c.Step))
		})
	}
	for _, registered := range c.Step.Task.RegisteredVars() {
		add(registered.Name)
	}
	if load := c.Step.Load; load != nil && load.Into != "" {
		add(load.Into)
		return
	}
	for _, f := range done.files {
		for _, v := range f.Vars().All() {
			if !slices.Contains(c.Step.Task.LoopVars(), v.Name) {
				add(v.Name)
			}
		}
	}
}

// ofFailedTask appends the variables that a rescue section gets. The host keeps them afterwards.
func (c *Context) ofFailedTask(found []Candidate, name string) []Candidate {
	if name != "ansible_failed_task" && name != "ansible_failed_result" || c.abstract() {
		return found
	}
	for _, step := range c.world.Steps {
		if step.Rescue && (step.Holds(c.Step) || c.mayFollow(step)) {
			return append(found, unwritten(name, Fact, maybe(true, "%s is set if a task of a block fails", name)))
		}
	}
	return found
}
