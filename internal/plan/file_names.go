package plan

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/scoped"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/tree"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A value is one thing that an expression may give on some host, as far as the names of files go: a pattern or a mapping.
// A list is the same as a choice among its items.
type value struct {
	text string
	*keyed
	// listed is set for an item of a list.
	listed bool
}

// keyed is the content of a mapping.
type keyed struct {
	field func(key string) []value
	// keys lists the keys where they are known.
	keys []string
}

func (v value) knownKeys() []string {
	if v.keyed == nil {
		return nil
	}
	return v.keys
}

// Past these, a value counts as computed.
const (
	maxValues = 2000
	maxLength = 4096
)

func unknown() []value { return []value{{text: computed}} }

// An evaluator tells what names of files a task may use. It takes each definition of a variable for one that may win.
type evaluator struct {
	*useFinder
	step *Step
	// template is the one whose for and set statements are in force.
	template  ast.Node
	variables memo
	// shallow takes each variable of the project for computed.
	shallow bool
}

// A memo holds what each name has given. A name that is being evaluated gives nothing, which ends a cycle.
type memo map[string][]value

func (m memo) get(name string, evaluate func() []value) []value {
	if _, known := m[name]; !known {
		m[name] = nil
		m[name] = distinct(evaluate())
	}
	return slices.Clone(m[name])
}

func (u *useFinder) at(step *Step) *evaluator {
	if u.evaluators[step] == nil {
		u.evaluators[step] = &evaluator{useFinder: u, step: step}
	}
	return u.evaluators[step]
}

func (e *evaluator) inside(template ast.Node) *evaluator {
	return &evaluator{useFinder: e.useFinder, step: e.step, template: template}
}

func (e *evaluator) search() ansible.Search { return e.step.Search() }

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
	if strings.HasPrefix(task.Free, "{{") && !slices.Contains(commandModules, lastPart(task.Module)) {
		found = append(found, fields(e.ofText(task.Free), name)...)
	}
	for at := range e.step.Lineage() {
		defaults := e.moduleDefault(at.Task.Keyword("module_defaults"), name)
		if at != e.step && at.Task.Dynamic() {
			defaults = append(defaults, e.moduleDefault(source.Get(at.Task.Arg("apply"), "module_defaults"), name)...)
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
			if strings.HasPrefix(module.Value, "group/") || lastPart(module.Value) == lastPart(e.step.Task.Module) {
				found = append(found, fields(e.ofNode(args), name)...)
			}
		}
	}
	return found
}

func fields(owners []value, key string) []value {
	var found []value
	for _, owner := range owners {
		if owner.keyed != nil {
			found = append(found, owner.field(key)...)
		} else if strings.Contains(owner.text, computed) {
			found = append(found, unknown()...)
		}
	}
	return distinct(found)
}

func distinct(values []value) []value {
	if len(values) < 2 {
		return values
	}
	seen := map[value]bool{}
	values = slices.DeleteFunc(values, func(v value) bool {
		repeated := seen[v]
		seen[v] = true
		return repeated
	})
	if len(values) > maxValues {
		return []value{{text: computed}, {text: computed + "/" + templatesFolder + "/" + computed}}
	}
	return values
}

func asItems(values []value) []value {
	for i := range values {
		values[i].listed = true
	}
	return values
}

func mapping(entries map[string][]value) value {
	return lazyMapping(func(key string) []value { return slices.Clone(entries[key]) })
}

func lazyMapping(field func(key string) []value) value {
	return value{keyed: &keyed{field: field}}
}

// joined gives each left value followed by each right one.
func joined(left, right []value) []value {
	if len(left)*len(right) > maxValues {
		if len(left) > len(right) {
			left = unknown()
		} else {
			right = unknown()
		}
	}
	var found []value
	for _, l := range left {
		for _, r := range right {
			text := computed
			if len(l.text)+len(r.text) <= maxLength {
				text = strings.ReplaceAll(l.text+r.text, computed+computed, computed)
			}
			found = append(found, value{text: text})
		}
	}
	return distinct(found)
}

func (e *evaluator) ofNode(n *yaml.Node) []value {
	switch n = source.Resolve(n); {
	case n == nil || n.Tag == "!vault":
		return unknown()
	case n.Kind == yaml.SequenceNode:
		var items []value
		for _, item := range n.Content {
			items = append(items, e.ofNode(item)...)
		}
		return asItems(distinct(items))
	case n.Kind == yaml.MappingNode:
		entries := memo{}
		v := lazyMapping(func(key string) []value {
			if entry := source.Get(n, key); entry != nil {
				return entries.get(key, func() []value { return e.ofNode(entry) })
			}
			return nil
		})
		for key := range source.Pairs(n) {
			v.keys = append(v.keys, key.Value)
		}
		return []value{v}
	case n.Tag == "!unsafe":
		return []value{{text: n.Value}}
	}
	return e.ofText(n.Value)
}

func (e *evaluator) ofText(text string) []value {
	if !ansible.Templated(text) {
		return []value{{text: text}}
	}
	template, err := e.project.Template(strings.TrimSpace(text))
	if err != nil { // such as the delimiter {%%
		return []value{{text: text}}
	}
	return e.ofParts(template.Parts)
}

func (e *evaluator) ofParts(parts []ast.Node) []value {
	if len(parts) == 1 {
		return e.of(parts[0])
	}
	found := []value{{}}
	for _, part := range parts {
		next := e.of(part)
		if len(next) == 0 {
			next = unknown()
		}
		found = joined(found, next)
	}
	return found
}

func (e *evaluator) ofAll(nodes []ast.Node) []value {
	var found []value
	for _, n := range nodes {
		found = append(found, e.of(n)...)
	}
	return distinct(found)
}

// of evaluates a part of a template or an expression, in Jinja or expr.
func (e *evaluator) of(n ast.Node) []value {
	switch n := ast.Unparen(n).(type) {
	case nil:
		return nil
	case *ast.Text:
		return []value{{text: n.Value}}
	case *ast.Comment, *ast.Statement:
		return []value{{}}
	case *ast.Output:
		return e.of(n.X)
	case *ast.Block:
		var found []value
		for _, clause := range n.Clauses {
			found = append(found, e.ofParts(clause.Body)...)
		}
		return found
	case *ast.String:
		if strings.Contains(n.Value, "{{") { // which a lookup evaluates
			return e.ofText(n.Value)
		}
		return []value{{text: n.Value}}
	case *ast.List:
		return asItems(e.ofAll(n.Items))
	case *ast.Tuple:
		return asItems(e.ofAll(n.Items))
	case *ast.Map:
		return e.ofMap(n)
	case *ast.Conditional:
		return e.ofAll([]ast.Node{n.Then, n.Else})
	case *ast.Binary:
		return e.ofBinary(n)
	case *ast.Name:
		return e.variable(n.Name)
	case *ast.Slice:
		return e.of(n.X)
	case *ast.Member:
		return e.ofKey(n.X, n.Name)
	case *ast.Index:
		return e.ofIndex(n)
	}
	return e.ofCall(ast.Unparen(n))
}

func (e *evaluator) ofMap(n *ast.Map) []value {
	entries := map[string][]value{}
	var keys []string
	for _, pair := range n.Pairs {
		key, _ := tree.Text(pair.Key)
		entries[key] = e.of(pair.Value)
		keys = append(keys, key)
	}
	v := mapping(entries)
	v.keys = keys
	return []value{v}
}

func (e *evaluator) ofBinary(n *ast.Binary) []value {
	left := e.of(n.Left)
	right := e.of(n.Right)
	either := slices.Concat(left, right)
	isList := slices.ContainsFunc(either, func(v value) bool { return v.listed }) || len(left) == 0 || len(right) == 0
	switch {
	case n.Op == ast.Or || n.Op == ast.Coalesce:
		return distinct(either)
	case n.Op == ast.Add && isList:
		// One of them may be an item that was taken from a list.
		return distinct(append(either, joined(left, right)...))
	case n.Op == ast.Add || n.Op == ast.Concat:
		return joined(left, right)
	}
	return unknown()
}

func (e *evaluator) ofKey(owner ast.Node, key string) []value {
	if isScope(owner) {
		return e.variable(key)
	}
	return fields(e.of(owner), key)
}

// isScope reports whether the keys of n are variables, as those of Play, Play.Roles.web, vars and hostvars[h] are.
func isScope(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.Name:
		_, named := scoped.ScopeNamed(n.Name)
		return named || n.Name == "vars" || n.Name == "$env"
	case *ast.Member:
		return isNamed(n.X, "Roles") || isNamed(n.X, "hostvars") || n.Name == "vars" && isScope(n.X)
	case *ast.Index:
		return isNamed(n.X, "hostvars")
	}
	return false
}

func isNamed(n ast.Node, name string) bool {
	if member, ok := n.(*ast.Member); ok {
		return member.Name == name
	}
	plain, ok := n.(*ast.Name)
	return ok && plain.Name == name
}

func (e *evaluator) ofIndex(n *ast.Index) []value {
	if key, ok := tree.Text(n.Key); ok {
		return e.ofKey(n.X, key)
	}
	owners := e.of(n.X)
	found := slices.Clone(owners) // the items of a list
	if _, isNumber := n.Key.(*ast.Int); !isNumber {
		found = append(found, entriesOf(owners)...)
	}
	return distinct(found)
}

func entriesOf(owners []value) []value {
	var found []value
	for _, owner := range owners {
		for _, key := range owner.knownKeys() {
			found = append(found, owner.field(key)...)
		}
	}
	return found
}

func (e *evaluator) variable(name string) []value {
	if e.variables == nil {
		e.variables = memo{}
	}
	return e.variables.get(name, func() []value { return e.findVariable(name) })
}

func (e *evaluator) findVariable(name string) []value {
	switch {
	case name == "omit":
		return nil
	case name == "playbook_dir":
		return []value{{text: e.step.Play.Book.Dir}}
	case name == "role_path" && e.step.Use != nil:
		return []value{{text: e.step.Use.Role.Dir}}
	case e.shallow:
		return unknown()
	}
	found := e.boundInTemplate(name)
	for at := range e.step.Lineage() {
		if at.Task == nil {
			continue
		}
		if names := at.Task.LoopVars(); len(names) > 0 && names[0] == name {
			return append(found, e.items(at)...)
		}
		for _, set := range []*varfile.Set{at.Task.Vars, at.Task.Params, at.Task.Applied} {
			if v := set.Get(name); v != nil {
				return append(found, e.ofNode(v.Value)...)
			}
		}
	}
	for _, task := range e.registered[name] {
		found = append(found, e.resultOf(task)...)
	}
	definitions := e.definitions[name]
	if len(definitions) == 0 && len(found) == 0 {
		return unknown()
	}
	return append(found, e.ofDefinitions(definitions)...)
}

func (e *evaluator) ofDefinitions(definitions []*varfile.Var) []value {
	var found []value
	if slices.ContainsFunc(definitions, func(v *varfile.Var) bool { return v.Value == nil }) {
		found = unknown()
	}
	for _, v := range definitions {
		switch task := e.setBy[v]; {
		case task != nil:
			found = append(found, e.ofAssignment(task, v)...)
		case v.Value != nil:
			found = append(found, e.ofNode(v.Value)...)
		}
	}
	return found
}

// ofAssignment evaluates what a set_fact or set writes at that task's own steps, and so only once.
func (e *evaluator) ofAssignment(task *ansible.Task, v *varfile.Var) []value {
	found, known := e.assigned[v]
	if !known {
		e.assigned[v] = nil
		for _, step := range e.steps[task] {
			found = append(found, e.at(step).ofNode(v.Value)...)
		}
		found = distinct(found)
		e.assigned[v] = found
	}
	return found
}

func (e *evaluator) boundInTemplate(name string) []value {
	if e.template == nil {
		return nil
	}
	var found []value
	for _, statement := range ast.All[*ast.Statement](e.template) {
		if (statement.Keyword == "for" || statement.Keyword == "set") && len(statement.Exprs) > 0 &&
			slices.ContainsFunc(statement.Binds, func(target ast.Node) bool { return isNamed(target, name) }) {
			found = append(found, e.of(statement.Exprs[0])...)
		}
	}
	return found
}

// items gives what the loop of a step goes over.
func (e *evaluator) items(step *Step) []value {
	kind, over := step.Task.Loop()
	at := e.at(step)
	items := at.ofNode(over)
	if kind != "" {
		items = at.ofLookup(lastPart(kind), items)
	}
	for i := range items {
		items[i].listed = false
	}
	return items
}

// resultOf gives the paths that a find or stat registers.
func (e *evaluator) resultOf(task *ansible.Task) []value {
	at := e.at(e.steps[task][0])
	var result value
	switch lastPart(task.Module) {
	case "find":
		paths := joined(slices.Concat(at.argument("paths"), at.argument("path")), []value{{text: "/" + anyPath}})
		result = mapping(map[string][]value{"files": {mapping(map[string][]value{"path": paths})}})
	case "stat":
		result = mapping(map[string][]value{"stat": {mapping(map[string][]value{"path": at.argument("path")})}})
	default:
		result = mapping(nil)
	}
	if !task.Loops() {
		return []value{result}
	}
	each := []value{result, mapping(map[string][]value{task.LoopVars()[0]: at.items(at.step)})}
	return []value{mapping(map[string][]value{"results": each})}
}
