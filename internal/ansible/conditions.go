package ansible

import (
	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/source"
)

// A Conditional is a keyword that holds a condition, or a list of them.
type Conditional struct{ Key, Value *yaml.Node }

// Conditionals lists those that are written in the task itself.
func (t *Task) Conditionals() []Conditional {
	var found []Conditional
	add := func(holder *yaml.Node, keyword string) {
		if key, value := source.Key(holder, keyword); key != nil {
			found = append(found, Conditional{key, value})
		}
	}
	for _, keyword := range conditionKeywords {
		if t.Keyword(keyword) != nil && t.Params.Get(keyword) == nil {
			add(t.Node, keyword)
		}
	}
	add(t.Keyword("loop_control"), "break_when")
	if t.Dynamic() {
		add(t.Apply(), "when")
	}
	if t.Module == "assert" {
		add(t.ModuleValue, "that")
		add(t.Keyword("args"), "that")
	}
	return found
}

// IsConditional reports whether Ansible wants a boolean of the site. The var of debug and the values of a register
// mapping are bare expressions too, but of any type.
func (s *Site) IsConditional() bool {
	return s.Form == Condition && s.Keyword != "register" &&
		(s.Task == nil || s.Task.Module != "debug" || s.Keyword != "args" && s.Keyword != s.Task.ModuleKey.Value)
}

// BareOption returns the argument of the task's module that is an expression without braces, if it has one.
func (t *Task) BareOption() string {
	switch t.Module {
	case "debug":
		return "var"
	case "assert":
		return "that"
	}
	return ""
}
