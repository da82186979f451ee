package vars

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
)

func (c *Context) assignedValue(assignment ansible.Assignment) any {
	value := c.asFact(jinja.Snapshot(c.valueOf(assignment.Value, nil)))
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

var casts = map[string]string{
	"str":   "str(value)",
	"int":   "int(value)",
	"float": "float(value)",
	"bool":  "bool(value)",
	"list":  "list(value)",
	"dict":  "dict(value)",
}

// combined appends a list or merges a mapping. With a prefix, an element or key that has it removes its namesake, and
// nested lists join.
func combined(old, added any, prefix string) any {
	knocksOut := func(v any) (string, bool) {
		text, ok := v.(string)
		rest, prefixed := strings.CutPrefix(text, prefix)
		return rest, ok && prefixed && prefix != ""
	}
	if added, ok := added.(*jinja.List); ok {
		all := slices.Concat(mustBe[*jinja.List](old).Items, added.Items)
		for _, item := range added.Items {
			if victim, ok := knocksOut(item); ok {
				all = slices.DeleteFunc(all, func(other any) bool { return other == any(victim) || other == item })
			}
		}
		return jinja.NewList(all...)
	}
	merged := mustBe[*jinja.Mapping](old).Clone()
	for key, value := range mustBe[*jinja.Mapping](added).All() {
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
