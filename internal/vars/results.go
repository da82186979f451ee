package vars

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/jinja"
	"github.com/varmigrate/varmigrate/internal/scoped"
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
		return unknown("the name that %s sets is computed", placeOf(step))
	}
	for at := range step.Lineage() {
		if at != step && c.repeats(at) {
			c.world.tracing.doubt(candidate.Name + " is set in each round of the loop at " + placeOf(at))
		}
	}
	c.world.tracing.Inputs = written.Inputs
	return jinja.Snapshot(c.world.adopt(written))
}

// result gives what the context's task registers.
func (c *Context) result(name string, inExpr bool) any {
	step := c.Step
	if c.Runs().Never() && !step.Task.Loops() {
		for _, when := range conditions(step) {
			if c.judge(when.node).Never() {
				result := jinja.NewMapping("changed", false, "skipped", true, "skip_reason", "Conditional result was False")
				if !c.world.Old {
					result.Set("false_condition", literal(when.node))
				}
				return result
			}
		}
	}
	if step.Calls == nil || !inExpr {
		return unknown("%s is the result of the task at %s", name, placeOf(step))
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

func (c *Context) assignedValue(assignment ansible.Assignment) any {
	value := jinja.Snapshot(c.valueOf(assignment.Value, nil))
	if text, ok := value.(string); ok && c.world.Old && slices.Contains([]string{"true", "false", "yes", "no"}, strings.ToLower(text)) {
		value = strings.EqualFold(text, "true") || strings.EqualFold(text, "yes")
	}
	if assignment.Conflict != "" {
		old, ok := environment{Context: c}.Read(assignment.Name, []scoped.Source{{}})
		if _, undefined := old.(*jinja.Undefined); !ok || undefined {
			old = map[string]any{"aggregate": jinja.NewList(), "merge": &jinja.Mapping{}}[assignment.Conflict]
		}
		value = combined(jinja.Snapshot(old), value, assignment.KnockoutPrefix)
	}
	if assignment.Type != "" {
		cast, err := jinja.Evaluate(casts[assignment.Type], jinja.NewMapping("value", value))
		if err != nil {
			panic(err)
		}
		return cast
	}
	return value
}

var casts = map[string]string{"str": "str(value)", "int": "int(value)", "float": "float(value)", "bool": "bool(value)", "list": "list(value)", "dict": "dict(value)"}

// combined appends a list or merges a mapping. With a prefix, an element or key that has it removes its namesake, and nested lists join.
func combined(old, added any, prefix string) any {
	knocksOut := func(v any) (string, bool) {
		text, ok := v.(string)
		rest, prefixed := strings.CutPrefix(text, prefix)
		return rest, ok && prefixed && prefix != ""
	}
	if added, ok := added.(*jinja.List); ok {
		all := slices.Concat(old.(*jinja.List).Items, added.Items)
		for _, item := range added.Items {
			if victim, ok := knocksOut(item); ok {
				all = slices.DeleteFunc(all, func(other any) bool { return other == any(victim) || other == item })
			}
		}
		return jinja.NewList(all...)
	}
	merged := old.(*jinja.Mapping).Clone()
	for key, value := range added.(*jinja.Mapping).All() {
		below, _ := merged.Get(key)
		empty := map[string]any{"dict": &jinja.Mapping{}, "list": jinja.NewList()}[jinja.TypeName(value)]
		switch victim, ok := knocksOut(key); {
		case ok:
			merged.Delete(victim)
		case empty == nil || prefix == "" && jinja.TypeName(value) == "list":
			merged.Set(key, value)
		case jinja.TypeName(below) == jinja.TypeName(value):
			merged.Set(key, combined(below, value, prefix))
		default:
			merged.Set(key, combined(empty, value, prefix))
		}
	}
	return merged
}

// asOldRelease gives a template's result as 2.14 does, where a number is text unless the template is one variable.
func asOldRelease(template *ast.Template, value any) any {
	if output, ok := scoped.WholeTag(template); ok {
		if _, lone := output.X.(*ast.Name); lone {
			return value
		}
	}
	switch value.(type) {
	case int, float64:
		return jinja.Str(value)
	case nil:
		return ""
	}
	return value
}
