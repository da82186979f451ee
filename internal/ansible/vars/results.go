package vars

import (
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/release"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
)

// writtenValue gives what a set_fact or register left.
func (c *Context) writtenValue(candidate Candidate, inExpr bool) any {
	step := candidate.Step
	if step.Index >= c.Step.Index {
		return unknown("%s", candidate.Why)
	}
	at := c.performer(step)
	if candidate.Level == Register {
		return at.result(candidate.Name, inExpr)
	}
	if delegates(step) {
		at, _ = c.delegator(step)
	}
	written := at.perform().values[candidate.Name]
	if written == nil {
		return unknown("the name that %s sets is computed", plan.PlaceOf(step))
	}
	for at := range step.Lineage() {
		if at != step && c.repeats(at) {
			c.world.tracing.doubt(candidate.Name + " is set in each round of the loop at " + plan.PlaceOf(at))
		}
	}
	c.world.tracing.Inputs = written.Inputs
	return jinja.Snapshot(c.world.adopt(written))
}

// result gives what the context's task registers.
func (c *Context) result(name string, inExpr bool) any {
	step := c.Step
	if c.Runs().Never() && !step.Task.Loops() && !step.Task.RegistersMapping() {
		for _, when := range conditions(step) {
			if c.judge(when.node).Never() {
				result := jinja.NewMapping("changed", false, "skipped", true, "skip_reason", "Conditional result was False")
				if c.world.Release.Has(release.FalseCondition) {
					result.Set("false_condition", literal(when.node))
				}
				return result
			}
		}
	}
	if step.Calls == nil || !inExpr {
		return unknown("%s is the result of the task at %s", name, plan.PlaceOf(step))
	}
	// In scoped source, a role returns its vars as they are when it ends.
	end := c.world.EndOf(step.Calls)
	returned := &jinja.Mapping{}
	for _, set := range slices.Concat(step.Calls.Defaults, step.Calls.Vars) {
		for _, v := range set.All() {
			returned.Set(v.Name, jinja.Lazy(func() any {
				value, _ := environment{Context: c.at(end)}.Read(v.Name, nil)
				return value
			}))
		}
	}
	return returned
}
