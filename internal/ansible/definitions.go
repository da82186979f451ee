package ansible

import (
	"slices"

	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// Definitions lists, by name, every definition in the files whose use is known, whether or not a play reaches it.
// The caller must not change the result.
func (p *Project) Definitions() map[string][]*varfile.Var {
	return p.definitions.get(p.definingFiles, p.findDefinitions)
}

func (p *Project) findDefinitions() map[string][]*varfile.Var {
	sets := slices.Clone(p.Extra)
	for _, name := range p.Inventories {
		hosts := p.LoadInventory([]string{name})
		for _, group := range hosts.Groups() {
			sets = append(sets, group.Vars...)
		}
		for _, host := range hosts.Hosts() {
			sets = append(sets, host.Vars...)
		}
	}
	for _, f := range p.Files() {
		switch p.kinds[f] {
		case VarsFile:
			sets = append(sets, f.Vars())
		case PlaybookFile:
			for _, play := range p.Playbook(f).Plays {
				prompts := &varfile.Set{}
				for _, prompt := range Listed(source.Get(play.Node, "vars_prompt")) {
					prompts.Add(&varfile.Var{Name: text(prompt, "name"), File: f, Line: prompt.Line})
				}
				sets = append(sets, play.Vars, prompts)
			}
		}
		for _, t := range p.TasksIn(f) {
			sets = append(sets, t.Vars, t.Params, t.Applied)
			if t.mayWrite() {
				sets = append(sets, t.Written())
			}
		}
	}
	count := 0
	for _, set := range sets {
		count += len(set.All())
	}
	byName := make(map[string][]*varfile.Var, count/2)
	for _, set := range sets {
		for _, v := range set.All() {
			byName[v.Name] = append(byName[v.Name], v)
		}
	}
	return byName
}

func (t *Task) mayWrite() bool {
	return len(t.assignments) > 0 || t.Loops() || t.Registered != nil || t.Module == "include_vars" ||
		t.Module == "add_host"
}

// Written returns what a task defines other than by its vars and those that it applies.
func (t *Task) Written() *varfile.Set {
	set := &varfile.Set{}
	for _, assignment := range t.Assignments() {
		set.Add(assignment.Var)
	}
	names := slices.Clone(t.LoopVars())
	for _, registered := range t.RegisteredVars() {
		names = append(names, registered.Name)
	}
	switch t.Module {
	case "include_vars":
		names = append(names, source.Text(t.Arg("name")))
	case "add_host":
		for _, v := range t.Args.All() {
			if !slices.Contains(AddHostOptions, v.Name) {
				set.Add(v)
			}
		}
	}
	for _, name := range names {
		if name != "" {
			set.Add(&varfile.Var{Name: name, File: t.File, Line: t.Node.Line})
		}
	}
	return set
}

// AddHostOptions are the arguments of add_host that are no variables.
var AddHostOptions = []string{"name", "hostname", "host", "groups", "groupname", "group"}
