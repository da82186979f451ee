package ansible

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible/keyvalue"
	"github.com/varmigrate/varmigrate/internal/ansible/keywords"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A Task is a task, a handler, a block, or an entry of roles or dependencies.
type Task struct {
	File *varfile.File
	Node *yaml.Node
	// Module is the short name of the module, or BlockModule or RoleModule.
	Module string
	// ModuleKey and ModuleValue are the entry that names the module.
	ModuleKey, ModuleValue *yaml.Node
	// UnknownKey is a key that neither is a keyword nor names the module, if there is one.
	UnknownKey *yaml.Node
	// Args holds the arguments however they are written. Free is the text among them that has no key.
	Args *varfile.Set
	Free string
	Vars *varfile.Set
	// Registered is the variable that its result goes to, if any.
	Registered *varfile.Var
	// Applied holds the vars under an include's apply.
	Applied *varfile.Set
	// Params holds the parameters of a role's entry.
	Params *varfile.Set

	Block, Rescue, Always []*Task

	parent         *Task
	keywords       []keyword
	apply          *yaml.Node
	assignments    []Assignment
	registeredVars []*varfile.Var
	loopVars       []string
	loopKind       string
	loopOver       *yaml.Node
	conditional    bool
}

// These stand for what is not a module.
const (
	BlockModule = "(block)"
	RoleModule  = "(role)"
)

var freeFormModules = strings.Fields(`command shell script raw win_command win_shell`)

// LastPart returns the name of a module, plugin or role without its collection, whichever that is.
func LastPart(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// ShortModule returns the name of one of ansible-core's modules without its collection.
func ShortModule(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(name, "ansible.builtin."), "ansible.legacy.")
}

// RegistersMapping reports whether register maps several names to expressions, as it may from ansible-core 2.21 on.
func (t *Task) RegistersMapping() bool {
	return t.Registered != nil && source.Resolve(t.Keyword("register")).Kind == yaml.MappingNode
}

// RegisteredVars returns all the variables that register sets. The caller must not change them.
func (t *Task) RegisteredVars() []*varfile.Var { return t.registeredVars }

func (t *Task) readRegisteredVars() []*varfile.Var {
	switch {
	case t.Registered == nil:
		return nil
	case !t.RegistersMapping():
		return []*varfile.Var{t.Registered}
	}
	var names []*varfile.Var
	for key := range source.Pairs(t.Keyword("register")) {
		names = append(names, &varfile.Var{Name: key.Value, File: t.File, Line: key.Line})
	}
	return names
}

// Registers reports whether register sets a name.
func (t *Task) Registers(name string) bool {
	return slices.ContainsFunc(t.RegisteredVars(), func(v *varfile.Var) bool { return v.Name == name })
}

// Tasks reads a file as a list of tasks, once.
func (p *Project) Tasks(f *varfile.File) []*Task {
	p.Use(f, TasksFile)
	return p.readTasks(f)
}

func (p *Project) readTasks(f *varfile.File) []*Task {
	return p.taskLists.get(f, func() []*Task { return newTasks(f, f.Root()) })
}

func newTasks(f *varfile.File, list *yaml.Node) []*Task {
	var tasks []*Task
	for _, node := range source.Items(list) {
		if node.Kind == yaml.MappingNode {
			tasks = append(tasks, newTask(f, node))
		}
	}
	return tasks
}

func newTask(f *varfile.File, node *yaml.Node) *Task {
	t := &Task{File: f, Node: node, keywords: keywordsOf(node)}
	t.Args = varfile.FromNode(f, t.Keyword("args"))
	t.Vars = varfile.FromNode(f, t.Keyword("vars"))
	if t.Keyword("block") != nil {
		t.Module = BlockModule
		t.Block = newTasks(f, t.Keyword("block"))
		t.Rescue = newTasks(f, t.Keyword("rescue"))
		t.Always = newTasks(f, t.Keyword("always"))
		for _, child := range slices.Concat(t.Block, t.Rescue, t.Always) {
			child.parent = t
		}
		return t
	}
	for key, value := range source.Pairs(node) {
		if kind, ok := strings.CutPrefix(key.Value, "with_"); ok {
			t.loopKind = ShortModule(kind)
			t.loopOver = value
		} else if key.Value == "loop" {
			t.loopOver = value
		}
		if !IsTaskKeyword(key.Value) {
			t.noteModule(key, value)
		}
	}
	t.conditional = t.loopOver != nil && len(source.Items(t.loopOver)) == 0 ||
		slices.ContainsFunc(
			Listed(t.Keyword("when")),
			func(n *yaml.Node) bool { return n.Tag == "!!str" && !isPlainBoolean(n) },
		)
	if name := t.Keyword("register"); name != nil {
		t.Registered = &varfile.Var{Name: name.Value, File: f, Line: name.Line}
		t.registeredVars = slices.Clip(t.readRegisteredVars())
	}
	t.loopVars = t.readLoopVars()
	if t.ModuleKey == nil {
		return t
	}
	module := t.ModuleKey.Value
	line := source.Text(t.ModuleValue)
	if module == "action" || module == "local_action" {
		module, line, _ = strings.Cut(strings.TrimSpace(cmp.Or(line, text(t.ModuleValue, "module"))), " ")
	}
	t.Module = ShortModule(module)
	if t.ModuleValue.Kind == yaml.MappingNode {
		for _, arg := range varfile.FromNode(f, t.ModuleValue).All() {
			t.Args.Add(arg)
		}
	}
	args, rest := keyvalue.Split(line, t.freeForm())
	for _, arg := range args {
		value := varfile.String(arg.Value)
		value.Line = t.ModuleValue.Line
		value.Column = t.ModuleValue.Column
		t.Args.Add(&varfile.Var{Name: arg.Key, File: f, Line: t.ModuleValue.Line, Value: value})
	}
	if len(rest) > 0 {
		t.Free = line[rest[0].Start:rest[len(rest)-1].End]
	}
	if t.apply = t.Arg("apply"); t.apply != nil {
		t.Applied = varfile.FromNode(f, source.Get(t.apply, "vars"))
	}
	t.assignments = t.readAssignments()
	return t
}

// noteModule takes a key that is no keyword for the module's name. Of several, the one that looks most like it counts.
func (t *Task) noteModule(key, value *yaml.Node) {
	if t.ModuleKey != nil && keywords.Options[key.Value] == nil && !strings.Contains(key.Value, ".") {
		t.UnknownKey = key
		return
	}
	t.UnknownKey = t.ModuleKey
	t.ModuleKey = key
	t.ModuleValue = value
}

// collections returns the collections keyword of the task, or else that of the nearest block around it.
func (t *Task) collections() *yaml.Node {
	for at := t; at != nil; at = at.parent {
		if listed := at.Keyword("collections"); listed != nil {
			return listed
		}
	}
	return nil
}

func newRoleCalls(f *varfile.File, list *yaml.Node, scoped bool) []*Task {
	var calls []*Task
	for _, node := range source.Items(list) {
		t := &Task{
			File:     f,
			Node:     node,
			keywords: keywordsOf(node),
			Module:   RoleModule,
			Args:     &varfile.Set{},
			Params:   &varfile.Set{},
			Vars:     varfile.FromNode(f, source.Get(node, "vars")),
		}
		t.Args.Add(
			&varfile.Var{
				Name:  "name",
				File:  f,
				Line:  node.Line,
				Value: cmp.Or(source.Get(node, "role"), source.Get(node, "name"), node),
			},
		)
		for _, v := range varfile.FromNode(f, node).All() {
			switch {
			case v.Name == "public":
				t.Args.Add(v)
				if !scoped { // where it is a parameter like any other
					t.Params.Add(v)
				}
			case v.Name != "role" && !keywords.RoleEntry.Has(v.Name):
				t.Params.Add(v)
			}
		}
		calls = append(calls, t)
	}
	return calls
}

// freeForm reports whether the module takes a command line, in which only a few options are key=value.
func (t *Task) freeForm() bool {
	return slices.Contains(freeFormModules, LastPart(t.Module))
}

// A keyword is an entry of a task. Runs ask for them at every step, so they are kept close together.
type keyword struct {
	name  string
	value *yaml.Node
}

func keywordsOf(node *yaml.Node) []keyword {
	all := make([]keyword, 0, len(node.Content)/2)
	for key, value := range source.Pairs(node) {
		all = append(all, keyword{key.Value, value})
	}
	return all
}

// Keyword returns the value of one of the task's keys, or nil.
func (t *Task) Keyword(key string) *yaml.Node {
	for i := len(t.keywords) - 1; i >= 0; i-- {
		if t.keywords[i].name == key {
			return t.keywords[i].value
		}
	}
	return nil
}

// Arg returns the first of the named arguments that the task has, or nil.
func (t *Task) Arg(names ...string) *yaml.Node {
	for _, name := range names {
		if arg := t.Args.Get(name); arg != nil {
			return arg.Value
		}
	}
	return nil
}

// Apply returns the argument of that name, which holds keywords for the tasks of an include, or nil.
func (t *Task) Apply() *yaml.Node { return t.apply }

// Target returns the file that an include of tasks or variables names, or nil.
func (t *Task) Target() *yaml.Node {
	if t.Free != "" {
		return varfile.String(t.Free)
	}
	return t.Arg("file")
}

// TargetName is the text of [Task.Target].
func (t *Task) TargetName() (name string, named bool) {
	if file := t.Arg("file"); t.Free == "" && file != nil {
		return file.Value, true
	}
	return t.Free, t.Free != ""
}

// CallsRole reports whether the task runs a role.
func (t *Task) CallsRole() bool {
	return t.Module == RoleModule || t.Module == "include_role" || t.Module == "import_role"
}

// Dynamic reports whether the task is an include that happens at run time. Its keywords are then not inherited.
func (t *Task) Dynamic() bool {
	return t.Module == "include_tasks" || t.Module == "include_role" || t.Module == "include"
}

// Conditional reports whether the task has a when or a loop that is no constant.
func (t *Task) Conditional() bool { return t.conditional }

// Loop returns what the task loops over, or nil. kind is the X of with_X, and empty for loop.
func (t *Task) Loop() (kind string, over *yaml.Node) { return t.loopKind, t.loopOver }

// Loops reports whether the task has a loop.
func (t *Task) Loops() bool {
	_, over := t.Loop()
	return over != nil
}

// LoopVars returns the names that the task's loop defines, the item's first.
func (t *Task) LoopVars() []string { return t.loopVars }

func (t *Task) readLoopVars() []string {
	if !t.Loops() {
		return nil
	}
	names := []string{cmp.Or(text(t.Node, "loop_control", "loop_var"), "item")}
	if index := text(t.Node, "loop_control", "index_var"); index != "" {
		return []string{names[0], index}
	}
	return names
}

// walk visits tasks and all that their blocks hold.
func walk(tasks []*Task, visit func(*Task)) {
	for _, t := range tasks {
		visit(t)
		walk(t.Block, visit)
		walk(t.Rescue, visit)
		walk(t.Always, visit)
	}
}

// TasksIn lists every task, block and role entry that is written in a file.
func (p *Project) TasksIn(f *varfile.File) []*Task {
	if p.kinds[f] == 0 {
		return nil
	}
	return p.written.get(f, func() []*Task { return p.tasksIn(f) })
}

func (p *Project) tasksIn(f *varfile.File) []*Task {
	var top, all []*Task
	switch p.kinds[f] {
	case PlaybookFile:
		for _, play := range p.Playbook(f).Plays {
			top = slices.Concat(top, play.PreTasks, play.Roles, play.Tasks, play.PostTasks, play.Handlers)
		}
	case TasksFile:
		top = p.Tasks(f)
	case MetaFile:
		top = p.dependencies(f)
	}
	walk(top, func(t *Task) { all = append(all, t) })
	return all
}
