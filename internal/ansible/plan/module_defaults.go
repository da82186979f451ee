package plan

import (
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A defaultsEntry is one module's entry under module_defaults.
type defaultsEntry struct {
	file            *varfile.File
	module, options *yaml.Node
}

// defaultsFor lists the entries for a step's module, nearest first.
func defaultsFor(step *Step) []defaultsEntry {
	var entries []defaultsEntry
	add := func(f *varfile.File, defaults *yaml.Node) {
		for _, mapping := range slices.Backward(ansible.Listed(defaults)) {
			for module, options := range source.Pairs(mapping) {
				if ansible.ShortModule(module.Value) == step.Task.Module {
					entries = append(entries, defaultsEntry{f, module, options})
				}
			}
		}
	}
	for at := range step.Lineage() {
		add(at.Task.File, source.Get(at.Task.Apply(), "module_defaults"))
		add(at.Task.File, at.Task.Keyword("module_defaults"))
	}
	add(step.Play.Book.File, source.Get(step.Play.Node, "module_defaults"))
	return entries
}

// applyModuleDefaults gives a set_fact the variables that module_defaults adds to it. Which of several entries counts
// depends on how each spells the module, so only a lone one is followed.
func (b *builder) applyModuleDefaults(step *Step) {
	task := step.Task
	entries := defaultsFor(step)
	if len(entries) == 0 {
		return
	}
	entry := entries[0]
	sameModule := entry.module.Value == task.ModuleKey.Value || entry.module.Value == task.Module
	for _, entry := range entries {
		if task.Module != "set_fact" || entry.options.Kind != yaml.MappingNode {
			b.doubtEffect(step, task.Node, "module_defaults gives %s more arguments", task.Module)
			return
		}
	}
	for _, entry := range entries {
		for _, v := range varfile.FromNode(entry.file, entry.options).All() {
			switch {
			case v.Name == "cacheable" || task.Args.Get(v.Name) != nil:
			case len(entries) == 1 && sameModule:
				b.defaulted[step.Index] = append(b.defaulted[step.Index], ansible.Assignment{Var: v})
			default:
				doubt := b.doubtEffect(step, task.Node, "module_defaults may give it to this set_fact")
				doubt.Names = []string{b.Project.Pattern(ansible.Search{}, v.Name)}
			}
		}
	}
}
