package compile

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/nearest"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

var setKeys = []string{"varname", "value", "conflict", "knockout_prefix", "type", "mode", "cacheable"}

// setChoices holds the values of those keys of a set that take only a few.
var setChoices = map[string][]string{
	"conflict": {"overwrite", "aggregate", "merge"},
	"mode":     {"static", "lazy"},
	"type":     {"str", "int", "float", "bool", "list", "dict"},
}

func (c *compiler) checkSet(task *ansible.Task) {
	if len(task.Entries()) == 0 || task.Free != "" || task.Keyword("args") != nil {
		c.fail(task.File, task.ModuleKey, "set takes a varname and a value, or a list of such")
	}
	for _, entry := range task.Entries() {
		for _, v := range entry.All() {
			c.checkSetKey(v)
		}
		if entry.Get("varname") == nil || entry.Get("value") == nil {
			c.fail(task.File, task.ModuleKey, "each entry of set needs a varname and a value")
		}
	}
	assignments := task.Assignments()
	for i, a := range assignments {
		at := &yaml.Node{Line: a.Line, Column: a.Value.Column}
		switch first := assignments[0]; {
		case slices.ContainsFunc(assignments[:i], func(other ansible.Assignment) bool { return other.Name == a.Name }):
			c.fail(task.File, at, "%s is set twice in one task", a.Name)
		case a.Lazy != first.Lazy || cacheable(a) != cacheable(first):
			c.fail(task.File, at, "the entries of one set must agree in mode and cacheable; use two tasks")
		case a.KnockoutPrefix != "" && a.Conflict == "":
			c.fail(task.File, at, "knockout_prefix needs conflict: aggregate or merge")
		case (a.Conflict != "" || a.Lazy) && ansible.Templated(a.Name):
			c.fail(task.File, at, "a set with a conflict or mode needs a varname that is written out")
		case a.Lazy:
			c.checkLazy(task, a, at)
		}
	}
}

func cacheable(a ansible.Assignment) string {
	if v := a.Entry.Get("cacheable"); v != nil {
		return v.Value.Value
	}
	return ""
}

func (c *compiler) checkSetKey(v *varfile.Var) {
	at := &yaml.Node{Line: v.Line, Column: v.Value.Column}
	allowed := setChoices[v.Name]
	known := slices.Contains(setKeys, v.Name)
	switch near, ok := nearest.Name(v.Name, setKeys); {
	case !known && ok:
		c.fail(v.File, at, "set has no key %s; did you mean %s?", v.Name, near)
	case !known:
		c.fail(v.File, at, "set has no key %s; its keys are %s", v.Name, strings.Join(setKeys, ", "))
	case allowed != nil && !slices.Contains(allowed, v.Value.Value):
		c.fail(v.File, at, "%s must be one of %s, and not %q", v.Name, strings.Join(allowed, ", "), v.Value.Value)
	case v.Name == "knockout_prefix" && (v.Value.Value == "" || ansible.Templated(v.Value.Value)):
		c.fail(v.File, at, "knockout_prefix must be plain text")
	}
}

func (c *compiler) checkLazy(task *ansible.Task, a ansible.Assignment, at *yaml.Node) {
	_, loads := c.Project.Lookup(a.Value, scoped.VarsFileLookup)
	if a.Conflict != "" || cacheable(a) != "" || loads && (a.Type != "" || len(task.Assignments()) > 1) {
		c.fail(task.File, at, "a lazy set takes no conflict or cacheable, and one that loads a file takes nothing else")
	}
	for _, read := range c.ReadsInValue(task.File, a.Value) {
		if !loads && slices.Contains(task.LoopVars(), read.Name) {
			c.fail(task.File, at, "a lazy value is evaluated after the loop, and so cannot read %s", read.Name)
		}
	}
	for _, setter := range c.staticSettersOf(a.Name) {
		if c.comesBefore(setter, task) {
			const message = "a lazy set cannot replace the static one at %s:%d; use another name"
			c.fail(task.File, at, message, setter.File.Path, setter.Node.Line)
		}
	}
}

// staticSettersOf lists the tasks of all runs that register a name, or set it and not lazily.
func (c *compiler) staticSettersOf(name string) []*ansible.Task {
	if c.staticSetters != nil {
		return c.staticSetters[name]
	}
	c.staticSetters = map[string][]*ansible.Task{}
	add := func(set string, task *ansible.Task) {
		if known := c.staticSetters[set]; len(known) == 0 || known[len(known)-1] != task {
			c.staticSetters[set] = append(known, task)
		}
	}
	for task := range c.Steps {
		for _, registered := range task.RegisteredVars() {
			add(registered.Name, task)
		}
		for _, assignment := range task.Assignments() {
			if !assignment.Lazy {
				add(assignment.Name, task)
			}
		}
	}
	return c.staticSetters[name]
}

// comesBefore reports whether some run has one task before another.
func (c *compiler) comesBefore(first, second *ansible.Task) bool {
	last := map[*plan.Run]int{}
	for _, step := range c.Steps[second] {
		last[step.Play.Run] = max(last[step.Play.Run], step.Index)
	}
	return slices.ContainsFunc(c.Steps[first], func(step *plan.Step) bool { return step.Index < last[step.Play.Run] })
}
