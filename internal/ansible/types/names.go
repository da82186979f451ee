package types

import (
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// manyDefinitions is the number above which a name's definitions are not sorted into near and far for each reader.
const manyDefinitions = 64

// A nameIn is a name as a role sees it, or a file outside roles. With neither, all its definitions count alike.
type nameIn struct {
	name string
	role *ansible.Role
	file *varfile.File
}

// fileFacts ties the definitions in a file to their tasks.
type fileFacts struct {
	role *ansible.Role
	// byValue and byLine are filled when they are first needed.
	byValue map[*yaml.Node]*ansible.Task
	byLine  map[int][]*ansible.Task
}

func (in *Inferrer) factsOf(f *varfile.File) *fileFacts {
	facts := in.files[f]
	if facts == nil {
		facts = &fileFacts{}
		if f != nil {
			facts.role = in.index.RoleOf(f)
		}
		in.files[f] = facts
	}
	return facts
}

// taskOf gives the task that a definition is written in, or nil.
func (in *Inferrer) taskOf(v *varfile.Var) *ansible.Task {
	if kind := in.index.Kind(v.File); kind != ansible.TasksFile && kind != ansible.PlaybookFile {
		return nil
	}
	facts := in.factsOf(v.File)
	if facts.byValue == nil {
		facts.indexTasks(in.index.TasksIn(v.File))
	}
	if v.Value != nil {
		return facts.byValue[v.Value]
	}
	var found *ansible.Task
	for _, task := range facts.byLine[v.Line] {
		if task.Registers(v.Name) || slices.Contains(task.LoopVars(), v.Name) {
			if found != nil {
				return nil // two on one line
			}
			found = task
		}
	}
	return found
}

func (facts *fileFacts) indexTasks(tasks []*ansible.Task) {
	facts.byValue = map[*yaml.Node]*ansible.Task{}
	facts.byLine = map[int][]*ansible.Task{}
	for _, task := range tasks {
		if task.Loops() || len(task.RegisteredVars()) > 0 {
			facts.byLine[task.Node.Line] = append(facts.byLine[task.Node.Line], task)
		}
		for _, v := range task.Vars.All() {
			facts.byValue[v.Value] = task
		}
		for _, assignment := range task.Assignments() {
			facts.byValue[assignment.Value] = task
		}
	}
}

// ofRead gives the type of a variable where it is read.
func (p place) ofRead(name string) Type {
	if item, ok := p.ofLoopVariable(name); ok {
		return item
	}
	if p.afterRun && p.task.Registers(name) && !p.task.RegistersMapping() {
		return p.ofResult(p.task)
	}
	all := p.ofName(name)
	if nearest := p.nearestDefinitions(name); len(nearest) > 0 {
		return union(all.unlikely(), unionOf(nearest, p.ofDefinition))
	}
	return all
}

// nearestDefinitions lists those that hide all others from a task: its own, or else the last that an earlier task of
// its file is sure to make, and those between the two.
func (p place) nearestDefinitions(name string) []*varfile.Var {
	definitions := p.index.Definitions[name]
	if p.task == nil || len(definitions) > manyDefinitions {
		return nil
	}
	if own := p.task.Vars.Get(name); own != nil {
		return []*varfile.Var{own}
	}
	var nearest []*varfile.Var
	for _, v := range definitions {
		if v.File != p.file || v.Line >= p.task.Node.Line {
			continue
		}
		switch task := p.taskOf(v); {
		case task == nil || task.Vars.Get(name) == v:
		case task.Registers(name) || v.Value != nil && !task.Conditional():
			nearest = append(nearest[:0], v)
		case len(nearest) > 0:
			nearest = append(nearest, v)
		}
	}
	return nearest
}

func (p place) ofName(name string) Type {
	key := nameIn{name: name}
	definitions := p.index.Definitions[name]
	if len(definitions) <= manyDefinitions {
		if key.role = p.factsOf(p.file).role; key.role == nil {
			key.file = p.file
		}
	}
	return once(p.names, key, func() Type {
		p := place{Inferrer: p.Inferrer, file: p.file}
		if key.role == nil && key.file == nil {
			p.file = nil // the answer is shared by all readers
		}
		found, isBuiltIn := p.ofBuiltIn(name)
		found = union(found, p.ofDefinitions(key, definitions))
		if found.seen.May(Null|Empty) && slices.ContainsFunc(definitions, p.fillsPlaceholder) {
			found.seen &^= Null | Empty
		}
		if option := p.optionOf(key.role, name); option != nil {
			declared := ofSpecification(option.Value)
			if len(definitions) > 0 {
				declared = declared.without(Unknown)
			}
			found = union(found, declared.with(Overridable))
		}
		if found.kind == 0 || !isBuiltIn && p.index.PluginMayGive(name) {
			found = union(found, unknown)
		}
		if !isBuiltIn {
			found.kind |= Undefined
			found.seen |= missingIf(!slices.ContainsFunc(definitions, p.isAlwaysLoaded))
			if p.index.Levels[name] != xref.Of(vars.Register) {
				found.traits |= Presumed // -e, or an inventory that is not seen, may give it another type
			}
		}
		if p.index.Levels[name].Has(vars.RoleDefaults, vars.HostLine, vars.ExtraVars, vars.RoleParams) {
			found.traits |= Overridable
		}
		return found
	})
}

// ofDefinitions joins a name's definitions. Where the reader's role or playbook has one, those of other roles and
// playbooks are probably of another variable.
func (p place) ofDefinitions(reader nameIn, definitions []*varfile.Var) Type {
	isOwn := func(v *varfile.Var) bool {
		return v.File == reader.file || reader.role != nil && p.factsOf(v.File).role == reader.role
	}
	hasOwn := slices.ContainsFunc(definitions, isOwn)
	return unionOf(definitions, func(v *varfile.Var) Type {
		if v.Name == "item" && v.Value == nil {
			return unknown // most loops have this name, so they say nothing of each other
		}
		t := p.ofDefinition(v)
		if !hasOwn || isOwn(v) {
			return t
		}
		if p.factsOf(v.File).role != nil || reader.file != nil && p.index.Kind(v.File) == ansible.PlaybookFile {
			return t.unlikely()
		}
		return t
	})
}

// fillsPlaceholder reports whether a definition is a set_fact that looks at the name to see if it has work to do, and
// gives it a boolean. A null or empty default then means "find out".
func (in *Inferrer) fillsPlaceholder(v *varfile.Var) bool {
	if v.Value == nil || !in.ofDefinition(v).kind.May(Boolean) {
		return false
	}
	task := in.taskOf(v)
	if task == nil || !assigns(task, v) {
		return false
	}
	mentions := func(n *yaml.Node) bool { return strings.Contains(n.Value, v.Name) }
	isAsked := func(t *ansible.Task) bool { return slices.ContainsFunc(ansible.Listed(t.Keyword("when")), mentions) }
	for _, step := range in.index.Steps[task] {
		for ; step != nil; step = step.Parent {
			if step.Task != nil && isAsked(step.Task) {
				return true
			}
		}
	}
	return isAsked(task) || mentions(v.Value)
}

// assigns reports whether a definition in a task is made by its set_fact or set, and is not one of its vars.
func assigns(task *ansible.Task, v *varfile.Var) bool {
	return (task.Module == "set_fact" || task.IsSet()) && task.Vars.Get(v.Name) != v
}

// isAlwaysLoaded reports whether a definition is there for every host that comes to the place.
func (p place) isAlwaysLoaded(v *varfile.Var) bool {
	if v.File == nil || v.Value == nil {
		return false
	}
	role := p.factsOf(p.file).role
	if v.File == p.file && role == nil {
		return p.taskOf(v) == nil
	}
	path := filepath.ToSlash(v.File.Abs)
	if strings.Contains(path, "/group_vars/all.") || strings.Contains(path, "/group_vars/all/") {
		return true
	}
	return role != nil && p.factsOf(v.File).role == role &&
		(strings.Contains(path, "/defaults/main") || strings.Contains(path, "/vars/main"))
}

func (in *Inferrer) ofDefinition(v *varfile.Var) Type {
	return once(in.definitions, v, func() Type {
		task := in.taskOf(v)
		at := place{Inferrer: in, file: v.File, task: task}
		switch {
		case v.Value != nil && task != nil && assigns(task, v):
			return stored(at.ofValue(v.Value))
		case v.Value != nil:
			return at.ofValue(v.Value)
		case task == nil || task.Registers(v.Name) && task.RegistersMapping():
			return unknown
		case task.Registers(v.Name):
			return in.ofResult(task)
		}
		return in.ofOwnLoopVariable(task, v.Name)
	})
}

// stored gives a value as set_fact keeps it.
func stored(t Type) Type {
	if t.kind == Null {
		return t.unlikely() // this is how a fact is cleared after its last use
	}
	if t.Has(spellsLikePython | spellsLikeYAML) {
		t.traits = t.traits&^(spellsLikePython|spellsLikeYAML) | WasBoolean
	}
	return t
}
