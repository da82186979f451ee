package refactor

import (
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A Definition is where a name is given a value, or is declared.
type Definition struct {
	// Place has no File for a definition on the command line or in the settings.
	Place
	// Level is 0 for an option of an argument spec.
	Level vars.Level
}

// LevelName is the name of the level, as explain gives it.
func (d Definition) LevelName() string {
	if d.Level == 0 {
		return "argument spec"
	}
	return d.Level.String()
}

func (s *search) findDefinitions() {
	for _, set := range s.Extra {
		if v := set.Get(s.name); v != nil && v.File.Path == "" {
			s.definitions = append(s.definitions, Definition{Level: vars.ExtraVars})
		}
	}
	for _, f := range s.Files() {
		if strings.Contains(f.Text, s.name) {
			s.definitionsIn(f)
		}
	}
	for _, f := range s.files.unlisted {
		s.defineKeys(f, f.Root(), s.files.levelOf(f))
	}
	for _, f := range s.otherInventories() {
		s.definitionsInInventory(f)
	}
	for _, role := range s.Roles() {
		s.definitionsInSpecs(role)
	}
	s.definitionsForMolecule()
	s.definitionsHandedToTemplates()
}

func (s *search) definitionsIn(f *varfile.File) {
	switch s.Kind(f) {
	case ansible.VarsFile:
		if level := s.files.levelOf(f); level != 0 {
			s.defineKeys(f, f.Root(), level)
		}
	case ansible.InventoryFile:
		s.definitionsInInventory(f)
	case ansible.PlaybookFile:
		for _, play := range s.Playbook(f).Plays {
			s.defineKeys(f, source.Get(play.Node, "vars"), vars.PlayVars)
			for _, prompt := range ansible.Listed(source.Get(play.Node, "vars_prompt")) {
				s.define(f, source.Get(prompt, "name"), vars.Prompt)
			}
			s.definitionsInModuleDefaults(f, play.Node)
		}
	}
	for _, task := range s.TasksIn(f) {
		s.definitionsInTask(task)
	}
}

// define notes a scalar if it is the name.
func (s *search) define(f *varfile.File, scalar *yaml.Node, level vars.Level) {
	if scalar = source.Resolve(scalar); scalar != nil && scalar.Kind == yaml.ScalarNode && scalar.Value == s.name {
		s.defining[scalar]++
		s.definitions = append(s.definitions, Definition{inScalar(f, scalar, 0, s.name), level})
	}
}

// defineKeys goes through a mapping of variables, or a list of them. A merged key counts though another hides it.
func (s *search) defineKeys(f *varfile.File, n *yaml.Node, level vars.Level) {
	for _, mapping := range ansible.Listed(n) {
		if mapping.Kind != yaml.MappingNode {
			continue
		}
		for pair := range slices.Chunk(mapping.Content, 2) {
			if pair[0].Tag == "!!merge" {
				s.defineKeys(f, pair[1], level)
			} else {
				s.define(f, pair[0], level)
			}
		}
	}
}

func (s *search) definitionsInTask(task *ansible.Task) {
	f := task.File
	s.defineKeys(f, task.Keyword("vars"), levelOfVars(task))
	s.definitionsInModuleDefaults(f, task.Node)
	if task.Params.Get(s.name) != nil {
		s.defineKeys(f, task.Node, vars.RoleParams)
	}
	if task.Applied != nil {
		s.defineKeys(f, source.Get(task.Apply(), "vars"), vars.BlockVars)
		s.definitionsInModuleDefaults(f, task.Apply())
	}
	s.define(f, task.Keyword("register"), vars.Register)
	s.defineKeys(f, task.Keyword("register"), vars.Register)
	s.define(f, source.Get(task.Node, "loop_control", "loop_var"), vars.LoopVar)
	s.define(f, source.Get(task.Node, "loop_control", "index_var"), vars.LoopVar)

	assigns := slices.ContainsFunc(task.Assignments(), func(a ansible.Assignment) bool { return a.Name == s.name })
	switch {
	case task.IsSet() && task.ModuleValue.Kind == yaml.SequenceNode:
		for _, entry := range source.Items(task.ModuleValue) {
			s.define(f, source.Get(entry, "varname"), vars.SetFact)
		}
	case task.IsSet():
		s.defineByArgument(task, "varname", vars.SetFact)
	case assigns:
		s.defineArguments(task, vars.SetFact)
	case task.Module == "add_host" && !slices.Contains(ansible.AddHostOptions, s.name):
		s.defineArguments(task, vars.HostLine)
	case task.Module == "include_vars":
		s.defineByArgument(task, "name", vars.IncludeVars)
	}
}

func levelOfVars(task *ansible.Task) vars.Level {
	switch {
	case task.Dynamic():
		return vars.IncludeParams
	case task.CallsRole():
		return vars.RoleVars
	case task.Module == ansible.BlockModule:
		return vars.BlockVars
	}
	return vars.TaskVars
}

// defineArguments is for a module whose arguments are variables.
func (s *search) defineArguments(task *ansible.Task, level vars.Level) {
	s.defineKeys(task.File, task.ModuleValue, level)
	s.defineKeys(task.File, task.Keyword("args"), level)
	for _, arg := range argumentsOnLine(task) {
		if arg.Key == s.name {
			at := inScalar(task.File, task.ModuleValue, arg.KeySpan.Start, s.name)
			s.definitions = append(s.definitions, Definition{at, level})
		}
	}
}

// defineByArgument is for an argument whose value is a variable's name.
func (s *search) defineByArgument(task *ansible.Task, key string, level vars.Level) {
	s.define(task.File, source.Get(task.ModuleValue, key), level)
	s.define(task.File, source.Get(task.Keyword("args"), key), level)
	for _, arg := range argumentsOnLine(task) {
		if arg.Key == key && arg.Value == s.name {
			at := inScalar(task.File, task.ModuleValue, arg.ValueSpan.Start, s.name)
			s.definitions = append(s.definitions, Definition{at, level})
		}
	}
}

func (s *search) definitionsInModuleDefaults(f *varfile.File, holder *yaml.Node) {
	for _, defaults := range ansible.Listed(source.Get(holder, "module_defaults")) {
		for module, options := range source.Pairs(defaults) {
			switch short := ansible.ShortModule(module.Value); {
			case short == "set_fact" && s.name != "cacheable":
				s.defineKeys(f, options, vars.SetFact)
			case short == "add_host" && !slices.Contains(ansible.AddHostOptions, s.name):
				s.defineKeys(f, options, vars.HostLine)
			}
		}
	}
}

func (s *search) definitionsInSpecs(role *ansible.Role) {
	specs := s.Loader.Find(filepath.Join(role.Dir, "meta"), "argument_specs", varfile.Extensions)
	for _, f := range slices.Concat(role.Files("meta", ""), specs) {
		for _, entry := range source.Pairs(source.Get(f.Root(), "argument_specs")) {
			s.defineKeys(f, source.Get(entry, "options"), 0)
		}
	}
}
