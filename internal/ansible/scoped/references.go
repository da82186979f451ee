// Package scoped reads the names of scoped Ansible: which variable an expression asks for, and from which scopes.
package scoped

import (
	"strings"

	"github.com/varmigrate/varmigrate/ast"
)

// A Scope is one of the five places that a variable comes from.
type Scope string

// The scopes.
const (
	Ansible  Scope = "Ansible"
	Host     Scope = "Host"
	Play     Scope = "Play"
	Global   Scope = "Global"
	Defaults Scope = "Defaults"
)

// Order is the order in which a naked name tries the scopes.
var Order = []Scope{Ansible, Host, Play, Global, Defaults}

// ScopeNamed finds a scope by its name, or by the short form of that.
func ScopeNamed(name string) (Scope, bool) {
	for _, scope := range Order {
		if name == string(scope) || name == string(scope[:1]) {
			return scope, true
		}
	}
	return "", false
}

// A Source is what stands before a name. The zero Source is that of a naked name.
type Source struct {
	Scope     Scope
	Namespace string // the variable that a file was loaded into
	Role      string // in Play.Roles.NAME
}

// A Reference reads one variable, from the first of its sources that has it: Play.x ?? os.x ?? x.
type Reference struct {
	// Root is the expression that holds Node.
	Node, Root ast.Node
	Name       string
	// Chain is nil for a name in Jinja, which has today's meaning.
	Chain []Source
	// MaybeLocal is set if the template may have set the name itself, depending on a condition.
	MaybeLocal bool
}

// Naked reports whether the reference is a bare name.
func (r Reference) Naked() bool { return len(r.Chain) == 1 && r.Chain[0] == Source{} }

// Qualified reports whether the reference ends in a scope or a namespace.
func (r Reference) Qualified() bool { return len(r.Chain) > 0 && r.Chain[len(r.Chain)-1] != Source{} }

// The variables behind Host.facts and Host.local.
const (
	Facts      = "ansible_facts"
	LocalFacts = "ansible_local"
)

var hostAliases = map[string]string{"facts": Facts, "local": LocalFacts}

// IsHostFacts reports whether n is Host.facts.
func IsHostFacts(n ast.Node) bool {
	parts := path(n)
	return len(parts) == 2 && parts[1] == "facts" && (parts[0] == string(Host) || parts[0] == "H")
}

// Qualifiable reports whether a name can follow a source without being taken for something else.
func Qualifiable(from Source, name string) bool {
	return from.Namespace != "" ||
		(from.Scope != Host || hostAliases[name] == "") && (from.Scope != Play || name != "Roles")
}

// Spell builds the expression for a name and its chain.
func Spell(name string, chain []Source, short bool) ast.Node {
	var all ast.Node
	for _, from := range chain {
		path := []string{string(from.Scope), from.Namespace, name}
		if short && from.Scope != "" {
			path[0] = path[0][:1]
		}
		for alias, variable := range hostAliases {
			if from == (Source{Scope: Host}) && name == variable {
				path[2] = alias
			}
		}
		var n ast.Node
		for _, part := range path {
			switch {
			case part == "":
			case n == nil:
				n = &ast.Name{Name: part}
			default:
				n = &ast.Member{X: n, Name: part}
			}
		}
		if all != nil {
			n = &ast.Binary{Op: ast.Coalesce, Left: all, Right: n}
		}
		all = n
	}
	return all
}

// A Reader finds references.
type Reader struct {
	// IsNamespace reports whether a variable holds a loaded file.
	IsNamespace func(name string) bool
}

// path takes a.b["c"] apart. It returns nil for anything else.
func path(n ast.Node) []string {
	switch n := n.(type) {
	case *ast.Name:
		return []string{n.Name}
	case *ast.Member:
		if parts := path(n.X); parts != nil {
			return append(parts, n.Name)
		}
	case *ast.Index:
		if key, ok := n.Key.(*ast.String); ok {
			return path(&ast.Member{X: n.X, Name: key.Value})
		}
	}
	return nil
}

// whole reads n as exactly one reference of expr.
func (r Reader) whole(n ast.Node, bound *bindings) (Reference, bool) {
	if pair, ok := n.(*ast.Binary); ok && pair.Op == ast.Coalesce {
		left, leftOK := r.whole(pair.Left, bound)
		right, rightOK := r.whole(pair.Right, bound)
		ok := leftOK && rightOK && left.Name == right.Name && left.Qualified()
		return Reference{Node: n, Name: left.Name, Chain: append(left.Chain, right.Chain...)}, ok
	}
	parts := path(n)
	if len(parts) == 0 || bound.of(parts[0]) == local {
		return Reference{}, false
	}
	if parts[0] == "$env" {
		return Reference{Node: n, Name: parts[len(parts)-1], Chain: []Source{{}}}, len(parts) == 2
	}
	var from Source
	if scope, ok := ScopeNamed(parts[0]); ok && len(parts) > 1 {
		from.Scope = scope
		parts = parts[1:]
	}
	switch {
	case from.Scope == Play && parts[0] == "Roles" && len(parts) == 3:
		from.Role = parts[1]
		parts = parts[2:]
	case len(parts) == 2 && r.IsNamespace(parts[0]):
		from.Namespace = parts[0]
		parts = parts[1:]
	case from.Scope == Host && hostAliases[parts[0]] != "":
		parts[0] = hostAliases[parts[0]]
	}
	return Reference{
		Node:       n,
		Name:       parts[0],
		Chain:      []Source{from},
		MaybeLocal: bound.of(parts[0]) == maybeLocal,
	}, len(parts) == 1
}

// InExpression lists the references of one expression, which is expr or else Jinja.
func (r Reader) InExpression(n ast.Node, isExpr bool) []Reference {
	return r.expression(nil, n, isExpr, nil)
}

// expression appends the references of an expression.
func (r Reader) expression(found []Reference, root ast.Node, isExpr bool, bound *bindings) []Reference {
	first := len(found)
	var callee ast.Node
	ast.Walk(root, func(n ast.Node) bool {
		called := n == callee
		switch n := n.(type) {
		case *ast.Call:
			callee = n.Func // which is the next to be visited
		case *ast.Let:
			found = r.expression(found, n.Value, isExpr, bound)
			found = r.expression(found, n.Body, isExpr, bound.with(local, &ast.Name{Name: n.Name}))
			return false
		}
		name, isName := n.(*ast.Name)
		switch {
		case called:
			return true
		case !isExpr:
			if isName && bound.of(name.Name) != local {
				found = append(found, Reference{Node: n, Name: name.Name, MaybeLocal: bound.of(name.Name) == maybeLocal})
			}
			return true
		}
		reference, ok := r.whole(n, bound)
		if ok && !strings.HasPrefix(reference.Name, "$") {
			found = append(found, reference)
		}
		return !ok
	})
	for i := first; i < len(found); i++ {
		found[i].Root = root
	}
	return found
}
