package ansible

import (
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// An Assignment is one variable that set_fact, or the scoped language's set, writes.
type Assignment struct {
	*varfile.Var
	Conflict, KnockoutPrefix, Type string
	Lazy                           bool
	// Entry holds all the keys of a set's entry.
	Entry *varfile.Set
}

// IsSet reports whether the task is the scoped language's set.
func (t *Task) IsSet() bool { return t.ModuleKey != nil && t.ModuleKey.Value == "set" }

// Entries returns the entries of a set, and nothing for any other task.
func (t *Task) Entries() []*varfile.Set {
	if !t.IsSet() {
		return nil
	}
	if t.ModuleValue.Kind != yaml.SequenceNode {
		return []*varfile.Set{t.Args}
	}
	var entries []*varfile.Set
	for _, item := range source.Items(t.ModuleValue) {
		entries = append(entries, varfile.FromNode(t.File, item))
	}
	return entries
}

// Assignments lists what a set_fact or set writes.
func (t *Task) Assignments() []Assignment { return t.assignments }

// Cacheable returns the option cacheable that applies to one of the task's assignments, or nil.
func (t *Task) Cacheable(assignment Assignment) *yaml.Node {
	if option := assignment.Entry.Get("cacheable"); option != nil {
		return option.Value
	}
	return t.Arg("cacheable")
}

func (t *Task) readAssignments() []Assignment {
	var assignments []Assignment
	if t.Module == "set_fact" {
		for _, v := range t.Args.All() {
			if v.Name != "cacheable" && (v.Name != "module" || ShortModule(t.ModuleKey.Value) == t.Module) {
				assignments = append(assignments, Assignment{Var: v})
			}
		}
	}
	for _, entry := range t.Entries() {
		option := func(key string) string {
			if v := entry.Get(key); v != nil {
				return v.Value.Value
			}
			return ""
		}
		if value := entry.Get("value"); value != nil && option("varname") != "" {
			assignments = append(assignments, Assignment{
				Var: &varfile.Var{
					Name:  option("varname"),
					File:  t.File,
					Line:  entry.Get("varname").Line,
					Value: value.Value,
				},
				Conflict:       strings.TrimPrefix(option("conflict"), "overwrite"),
				KnockoutPrefix: option("knockout_prefix"),
				Type:           option("type"),
				Lazy:           option("mode") == "lazy",
				Entry:          entry,
			})
		}
	}
	return assignments
}
