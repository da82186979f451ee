package plan

import (
	"slices"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

func (e *evaluator) variable(name string) []value {
	if e.shallow {
		return e.findVariable(name)
	}
	if e.variables == nil {
		e.variables = memo[string]{}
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
	e.evaluatedNames[name] = true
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
		items = at.ofLookup(ansible.LastPart(kind), items)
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
	switch ansible.LastPart(task.Module) {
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
