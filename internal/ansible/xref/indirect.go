package xref

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

// A scanner finds the names that one expression reads without writing them as names.
type scanner struct {
	index *Index
	site  *ansible.Site
	root  ast.Node
	reads []Read
	// narrowed holds the mappings of variables, such as vars, of which only a part is taken. Any other is read whole.
	narrowed []ast.Node
}

func (x *Index) indirectReads(site *ansible.Site, root ast.Node, direct []Read) []Read {
	if name, isName := root.(*ast.Name); isName && !strings.HasSuffix(name.Name, "vars") {
		return nil
	}
	if text := root.Range().In(site.Text); !strings.Contains(text, "var") && !strings.ContainsAny(text, `{\`) {
		return nil
	}
	s := &scanner{index: x, site: site, root: root}
	// A template may have a vars of its own.
	readsVars := slices.ContainsFunc(direct, func(read Read) bool { return read.Name == "vars" })
	readsHostvars := slices.ContainsFunc(direct, func(read Read) bool { return read.Name == "hostvars" })
	ast.Walk(root, func(n ast.Node) bool {
		if readsVars {
			s.visitVars(n)
		}
		if readsHostvars {
			s.visitHostvars(n)
		}
		s.visitLookup(n)
		if literal, ok := n.(*ast.String); ok {
			for _, name := range x.Embedded(literal) {
				s.add(Embedded, n, n, name)
			}
		}
		return true
	})
	return s.reads
}

func (s *scanner) add(route Route, at, spelling ast.Node, name string) {
	reference := &scoped.Reference{Node: at, Root: s.root, Name: name}
	s.reads = append(s.reads, Read{Reference: reference, Site: s.site, Route: route, Spelling: spelling})
}

func (s *scanner) narrow(n ast.Node) { s.narrowed = append(s.narrowed, ast.Unparen(n)) }

func (s *scanner) isNarrowed(n ast.Node) bool { return slices.Contains(s.narrowed, n) }

func (s *scanner) visitVars(n ast.Node) {
	if key := keyOf(n); isMagic(key.owner, "vars") {
		s.narrow(key.owner)
		s.add(VarsKey, n, key.spelling, key.pattern)
	} else if isMagic(n, "vars") && !s.isNarrowed(n) {
		s.add(VarsKey, n, n, ansible.Wildcard)
	}
}

func (s *scanner) visitLookup(n ast.Node) {
	callee, args := tree.Called(n)
	if !jinjanames.IsLookup(callee) || len(args) == 0 {
		return
	}
	switch plugin, _ := tree.Text(args[0]); jinjanames.Short(plugin) {
	case "varnames":
		s.add(Varnames, n, n, ansible.Wildcard)
	case "vars":
		for _, term := range args[1:] {
			if !IsOption(term) {
				s.add(VarsLookup, n, term, patternOf(term))
			}
		}
	}
}

// IsOption reports whether an argument has a name. In expr, such arguments are written named({...}).
func IsOption(arg ast.Node) bool {
	_, isKeyword := arg.(*ast.Keyword)
	callee, _ := tree.Called(arg)
	return isKeyword || callee == jinjanames.Named
}

func patternOf(n ast.Node) string { return ansible.Search{}.PatternOf(n) }

// A key is what an expression takes from a mapping.
type key struct {
	owner, spelling ast.Node
	pattern         string
}

// keyOf reads m.x, m['x'], m.get('x') and expr's get(m, "x"). For anything else the owner is nil.
func keyOf(n ast.Node) key {
	switch n := n.(type) {
	case *ast.Member:
		if !jinjanames.IsDictMethod(n.Name) {
			return key{ast.Unparen(n.X), n, n.Name}
		}
	case *ast.Index:
		return key{ast.Unparen(n.X), n.Key, patternOf(n.Key)}
	case *ast.Call, *ast.Pipe:
		if name, args := applied(n); name == "get" && len(args) > 1 {
			return key{ast.Unparen(args[0]), args[1], patternOf(args[1])}
		}
	}
	return key{}
}

// applied returns the name of a filter, method or function, and its arguments with the subject first.
func applied(n ast.Node) (name string, args []ast.Node) {
	switch n := n.(type) {
	case *ast.Filter:
		return jinjanames.Short(n.Name), append([]ast.Node{n.X}, n.Args...)
	case *ast.Call:
		if method, ok := n.Func.(*ast.Member); ok {
			return method.Name, append([]ast.Node{method.X}, n.Args...)
		}
	}
	return tree.Called(n)
}

func isMagic(n ast.Node, name string) bool {
	if member, ok := n.(*ast.Member); ok {
		scope, _ := member.X.(*ast.Name)
		return member.Name == name && scope != nil && (scope.Name == "Ansible" || scope.Name == "A")
	}
	plain, ok := n.(*ast.Name)
	return ok && plain.Name == name
}

// Embedded lists the names in the tags that a string holds. Ansible evaluates those in conditions and in the arguments
// of lookups.
func (x *Index) Embedded(literal *ast.String) []string {
	if !strings.Contains(literal.Value, "{{") {
		return nil
	}
	var names []string
	if template, err := x.Template(literal.Value); err == nil {
		for _, name := range ast.All[*ast.Name](template) {
			names = append(names, name.Name)
		}
	}
	return names
}

// computedDebugVar finds the name that debug's var is given by a template, as in var: "{{ service }}_port".
func (x *Index) computedDebugVar(site *ansible.Site) []Read {
	task := site.Task
	if task == nil || task.BareOption() != "var" || task.Arg("var") != site.Scalar || !ansible.Templated(site.Text) {
		return nil
	}
	name := x.Pattern(ansible.Search{}, site.Text)
	if end := strings.IndexAny(name, ".[ |"); end >= 0 {
		name = name[:end]
	}
	tags := site.Tags()
	if name == "" || name == "hostvars" || len(tags) == 0 || len(tags[len(tags)-1].Exprs) == 0 {
		return nil
	}
	roots := tags[len(tags)-1].Exprs
	s := &scanner{index: x, site: site, root: roots[len(roots)-1]}
	s.add(DebugVar, s.root, site.Template, name)
	return s.reads
}
