package vars

import (
	"fmt"
	"slices"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/source"
)

// A gate is one thing that must hold for a step to run.
type gate struct {
	Verdict
	// owner is the step that sets it, for all that it holds.
	owner *plan.Step
	// condition is set if failing it skips the step, which then still registers.
	condition bool
	// like, if set, narrows the gate to the owner's children that are in the same branch or section as this one.
	like *plan.Step
}

func (g gate) covers(step *plan.Step) bool {
	if g.like == nil {
		return true
	}
	for at := range step.Lineage() {
		if at.Parent == g.owner {
			return at.Branch == g.like.Branch && sectionOf(at) == sectionOf(g.like)
		}
	}
	return false
}

func sectionOf(step *plan.Step) string {
	switch {
	case step.Rescue:
		return "rescue"
	case slices.Contains(step.Parent.Task.Always, step.Task):
		return "always"
	}
	return "block"
}

// gates lists what decides whether the step runs. It stops at the first that surely fails.
func (c *Context) gates() []gate {
	if c.gateList != nil || c.Step.Task == nil {
		c.world.provenance.Add(c.gatesFrom)
		return c.gateList
	}
	defer c.world.track(&c.gatesFrom)()
	c.noteFile(c.Step.Task.File)
	c.world.notePrivate(!c.abstract() && c.inPrivateFile())
	c.gateList = c.findGates()
	return c.gateList
}

func (c *Context) findGates() []gate {
	gates := c.approach()
	if !slices.ContainsFunc(gates, func(g gate) bool { return g.Never() }) {
		gates = c.addConditions(gates)
	}
	if gates == nil {
		return []gate{}
	}
	return gates
}

// gatesOf lists the gates of another step for the same host.
func (c *Context) gatesOf(step *plan.Step) []gate {
	if !c.abstract() {
		return c.at(step).gates()
	}
	known := &c.world.gatesAnywhere[step.Index]
	if known.Load() == nil {
		at := spareContexts.Get().(*Context)
		*at = *c.world.Anywhere(step)
		known.Store(new(at.findGates()))
		spareContexts.Put(at)
	}
	return *known.Load()
}

// A context is large, and a run has thousands of steps whose gates need one for a moment.
var spareContexts = sync.Pool{New: func() any { return &Context{} }}

// approach lists what decides whether the host comes to the step at all.
func (c *Context) approach() []gate {
	gates := c.tagGates()
	for at := range c.Step.Lineage() {
		parent := at.Parent
		if at.Handler && (parent == nil || !parent.Handler) {
			return append(gates, gate{Verdict: maybe(true, "it is a handler, which runs only if it is notified"), owner: at})
		}
		if parent == nil {
			break
		}
		if len(parent.Task.Rescue) > 0 && sectionOf(at) != "always" {
			gates = append(gates, gate{Verdict: c.despiteFailure(at), owner: parent, like: at})
		}
		if parent.Calls != nil && parent.Calls == c.Step.Use && len(parent.Calls.Repeats) > 0 {
			gates = append(gates, gate{Verdict: c.notRepeated(parent.Calls), owner: parent})
		}
		if at.Branch != "" {
			gates = append(gates, gate{Verdict: c.chose(parent, at.Branch), owner: parent, like: at})
		}
		if parent.Task.Dynamic() {
			above := c.gatesOf(parent)
			gates = slices.Grow(gates, len(above)+2)
			for _, g := range above {
				g.condition = false
				gates = append(gates, g)
			}
			break
		}
	}
	return gates
}

// despiteFailure judges a child of a block that has a rescue section.
func (c *Context) despiteFailure(child *plan.Step) Verdict {
	if child.Rescue {
		return maybe(false, "it is in a rescue section, which runs only if the block fails")
	}
	if child.Index == child.Parent.Index+1 && child == c.Step {
		return yes
	}
	return maybe(true, "an earlier task of its block may fail")
}

func (c *Context) notRepeated(use *plan.Use) Verdict {
	if c.abstract() {
		return dependsOnHost
	}
	verdict := yes
	for _, earlier := range use.Repeats {
		for _, step := range c.world.Steps[earlier.Call.Index : earlier.Call.Last+1] {
			if step.Use == earlier && step.Acts() && step.Index < c.Step.Index {
				verdict = verdict.and(c.at(step).Runs().not())
				if verdict.Never() {
					return no("the role %s has run already", use.Role.Name)
				}
			}
		}
	}
	verdict.Why = fmt.Sprintf("the role %s may have run already", use.Role.Name)
	return verdict
}

// chose says whether an include with a computed name gives a file or role.
func (c *Context) chose(include *plan.Step, branch string) Verdict {
	if c.abstract() {
		return dependsOnHost
	}
	if done := c.at(include).perform(); done.namesKnown && slices.Contains(done.branches, branch) {
		return yes
	} else if done.namesKnown {
		return no("the include at %s gives another name", plan.PlaceOf(include))
	}
	return maybe(true, "the name that %s includes is computed", plan.PlaceOf(include))
}

type condition struct {
	node  *yaml.Node
	owner *plan.Step
}

// conditions lists the step's own when and those that it inherits, from the outermost in.
func conditions(step *plan.Step) []condition { return appendConditions(nil, step) }

// appendConditions appends them to a list that is empty.
func appendConditions(all []condition, step *plan.Step) []condition {
	add := func(owner *plan.Step, when *yaml.Node) {
		for _, n := range slices.Backward(ansible.Listed(when)) {
			all = append(all, condition{n, owner})
		}
	}
	for at := range step.Lineage() {
		switch {
		case at != step && at.Task.Dynamic():
			add(at, source.Get(at.Task.Apply(), "when"))
		case at == step || at.Handler == step.Handler:
			add(at, at.Task.Keyword("when"))
		}
	}
	for _, entry := range step.Play.Imports {
		if when := source.Get(entry.Node, "when"); when != nil {
			add(&plan.Step{Index: step.Play.Start.Index, Last: step.Play.End.Index}, when)
		}
	}
	slices.Reverse(all)
	return all
}

func (c *Context) addConditions(gates []gate) []gate {
	own := func(v Verdict) gate { return gate{Verdict: v, owner: c.Step, condition: true} }
	if c.Step.Task.Loops() && !c.abstract() {
		if done := c.perform(); done.roundsKnown {
			return append(gates, own(done.anyRound))
		}
	}
	if _, over := c.Step.Task.Loop(); over != nil && len(source.Items(over)) == 0 {
		gates = append(gates, own(maybe(true, "its loop may be empty")))
	}
	all := appendConditions(make([]condition, 0, 16), c.Step)
	gates = slices.Grow(gates, len(all))
	for _, when := range all {
		verdict := c.judge(when.node)
		gates = append(gates, gate{Verdict: verdict, owner: when.owner, condition: true})
		if verdict.Never() {
			break
		}
	}
	return gates
}
