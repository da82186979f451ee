package plan

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/source"
)

// An evaluator tells what names of files a task may use. It takes each definition of a variable for one that may win.
//
// It evaluates no variable, anchor or part of an expression twice, and [distinct] bounds what each gives. That keeps
// its time polynomial.
type evaluator struct {
	*useFinder
	step *Step
	// template is the one whose for and set statements are in force.
	template  ast.Node
	variables memo[string]
	// anchors holds the values that aliases repeat.
	anchors memo[*yaml.Node]
	// element is what # stands for in the predicate of expr's map.
	element *[]value
	// shallow takes each variable of the project for computed.
	shallow bool
}

// A memo holds what each name has given. A name that is being evaluated gives nothing, which ends a cycle.
type memo[Name comparable] map[Name][]value

func (m memo[Name]) get(name Name, evaluate func() []value) []value {
	if _, known := m[name]; !known {
		m[name] = nil
		m[name] = distinct(evaluate())
	}
	return slices.Clone(m[name])
}

func (u *useFinder) at(step *Step) *evaluator {
	if u.evaluators[step] == nil {
		u.evaluatedTasks[step.Task] = true
		u.evaluators[step] = &evaluator{useFinder: u, step: step}
	}
	return u.evaluators[step]
}

func (e *evaluator) inside(template ast.Node) *evaluator {
	return &evaluator{useFinder: e.useFinder, step: e.step, template: template}
}

func (e *evaluator) search() ansible.Search { return e.step.Search() }

func (e *evaluator) ofNode(n *yaml.Node) []value {
	n = source.Resolve(n)
	if n == nil || n.Anchor == "" {
		return e.ofResolved(n)
	}
	if e.anchors == nil {
		e.anchors = memo[*yaml.Node]{}
	}
	return e.anchors.get(n, func() []value { return e.ofResolved(n) })
}

func (e *evaluator) ofResolved(n *yaml.Node) []value {
	switch {
	case n == nil || source.IsVaulted(n):
		return unknown()
	case n.Kind == yaml.SequenceNode:
		var items []value
		for _, item := range n.Content {
			items = append(items, e.ofNode(item)...)
		}
		return asItems(distinct(items))
	case n.Kind == yaml.MappingNode:
		entries := memo[string]{}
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
	case *ast.Element:
		if e.element == nil {
			return unknown()
		}
		return slices.Clone(*e.element)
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
