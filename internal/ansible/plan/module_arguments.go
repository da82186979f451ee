package plan

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/source"
)

// argument gives an argument of the step's module, from the task or else from the nearest module_defaults.
func (e *evaluator) argument(name string) []value {
	task := e.step.Task
	if n := task.Arg(name); n != nil {
		return e.ofNode(n)
	}
	var found []value
	if args := task.Keyword("args"); args != nil && args.Kind == yaml.ScalarNode {
		found = fields(e.ofNode(args), name)
	}
	if strings.HasPrefix(task.Free, "{{") && !slices.Contains(commandModules, ansible.LastPart(task.Module)) {
		found = append(found, fields(e.ofText(task.Free), name)...)
	}
	for at := range e.step.Lineage() {
		defaults := e.moduleDefault(at.Task.Keyword("module_defaults"), name)
		if at != e.step && at.Task.Dynamic() {
			defaults = append(defaults, e.moduleDefault(source.Get(at.Task.Apply(), "module_defaults"), name)...)
		}
		if len(defaults) > 0 {
			return append(found, defaults...)
		}
	}
	return append(found, e.moduleDefault(source.Get(e.step.Play.Node, "module_defaults"), name)...)
}

// moduleDefault reads an argument from module_defaults. Any collection may put the module in one of its action groups.
func (e *evaluator) moduleDefault(defaults *yaml.Node, name string) []value {
	var found []value
	for _, entry := range ansible.Listed(defaults) {
		for module, args := range source.Pairs(entry) {
			if strings.HasPrefix(module.Value, "group/") ||
				ansible.LastPart(module.Value) == ansible.LastPart(e.step.Task.Module) {
				found = append(found, fields(e.ofNode(args), name)...)
			}
		}
	}
	return found
}
