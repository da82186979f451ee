package reach

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/jinjanames"
	"github.com/varmigrate/varmigrate/internal/plan"
	"github.com/varmigrate/varmigrate/internal/scoped"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/tree"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/vars"
)

type siteReads struct {
	reads []*Read
	// inHostvars holds the names that the site reads through hostvars.
	inHostvars []string
	// bound holds the names that the site sets, which the templates that it includes see too.
	bound []string
	// handed holds those that the templates above it have set.
	handed    map[string]bool
	renders   bool
	templates map[*setting][]*varfile.File
	visited   bool
}

func (a *Analysis) readsIn(site *ansible.Site) *siteReads {
	if known := a.sites[site]; known != nil {
		return known
	}
	found := &siteReads{renders: len(plan.RenderedNames(site)) > 0}
	a.sites[site] = found
	references := map[ast.Node][]scoped.Reference{}
	if site.Template != nil {
		references, found.bound = a.Reader.InTemplate(site.Template), BoundNames(site.Template)
	} else if site.Expression != nil {
		references[site.Expression] = a.Reader.InExpression(site.Expression, false)
	}
	for _, tag := range site.Tags() {
		for _, root := range tag.Exprs {
			for _, reference := range references[root] {
				own := site.Form == ansible.Condition && site.Task != nil && slices.Contains([]string{"until", "changed_when", "failed_when", "loop_control"}, site.Keyword) &&
					reference.Name == source.Text(site.Task.Keyword("register"))
				found.reads = append(found.reads, &Read{Reference: reference, Site: site, Root: root, Own: own})
			}
			a.addIndirect(found, site, root)
		}
	}
	for _, read := range found.reads {
		read.name = a.name(read.Name)
	}
	a.Reads = append(a.Reads, found.reads...)
	return found
}

func (s *siteReads) hand(names []string) {
	if s.handed == nil {
		s.handed = map[string]bool{}
	}
	for _, name := range names {
		if !s.handed[name] {
			s.handed[name], s.bound = true, append(s.bound, name)
		}
	}
	for _, read := range s.reads {
		read.MaybeLocal = read.MaybeLocal || s.handed[read.Name]
	}
}

// BoundNames lists the names that a template sets anywhere, and those that it hands to a template lookup.
func BoundNames(template *ast.Template) []string {
	var names []string
	for _, statement := range ast.All[*ast.Statement](template) {
		names = append(names, statement.Name)
		for _, target := range statement.Binds {
			if alias, ok := target.(*ast.Keyword); ok {
				names = append(names, alias.Name)
			}
			for _, name := range ast.All[*ast.Name](target) {
				names = append(names, name.Name)
			}
		}
	}
	for _, call := range ast.All[*ast.Call](template) {
		if name, _ := tree.Called(call); jinjanames.IsLookup(name) {
			for _, keyword := range ast.All[*ast.Keyword](call) {
				names = append(names, keyword.Name)
			}
			for _, given := range ast.All[*ast.Map](call) {
				for _, pair := range given.Pairs {
					key, _ := tree.Text(pair.Key)
					names = append(names, key)
				}
			}
		}
	}
	return names
}

// keyOf returns what n reads a key of, and that key as a pattern.
func keyOf(n ast.Node) (owner ast.Node, pattern string) {
	switch n := n.(type) {
	case *ast.Member:
		return n.X, n.Name
	case *ast.Index:
		return n.X, ansible.Search{}.PatternOf(n.Key)
	}
	return nil, ""
}

func isMagic(n ast.Node, name string) bool {
	if member, ok := n.(*ast.Member); ok {
		scope, _ := member.X.(*ast.Name)
		return member.Name == name && scope != nil && (scope.Name == "Ansible" || scope.Name == "A")
	}
	plain, ok := n.(*ast.Name)
	return ok && plain.Name == name
}

// addIndirect finds the names that an expression reads without writing them as names.
func (a *Analysis) addIndirect(found *siteReads, site *ansible.Site, root ast.Node) {
	fixed := func(at ast.Node, pattern string) {
		names, guessed := []string{pattern}, strings.Contains(pattern, ansible.Wildcard)
		if guessed {
			names = slices.DeleteFunc(slices.Clone(a.loadable), func(name string) bool { return !vars.MatchesPattern(pattern, name) })
		}
		for _, name := range names {
			found.reads = append(found.reads, &Read{Reference: scoped.Reference{Node: at, Name: name}, Site: site, Root: root, Fixed: true, Guessed: guessed})
		}
	}
	keyed := map[ast.Node]bool{}
	ast.Walk(root, func(n ast.Node) bool {
		owner, key := keyOf(n)
		host, _ := keyOf(owner)
		callee, args := tree.Called(n)
		plugin, _ := tree.Text(append(args, &ast.Nil{})[0])
		switch literal, isText := n.(*ast.String); {
		case isMagic(owner, "vars"):
			keyed[owner] = true
			fixed(n, key)
		case isMagic(n, "vars") && !keyed[n], jinjanames.IsLookup(callee) && jinjanames.Short(plugin) == "varnames":
			fixed(n, ansible.Wildcard)
		case isMagic(host, "hostvars") && !strings.Contains(key, ansible.Wildcard):
			found.inHostvars = append(found.inHostvars, key)
		case jinjanames.IsLookup(callee) && jinjanames.Short(plugin) == "vars" && len(args) > 1:
			fixed(n, ansible.Search{}.PatternOf(args[1]))
		case isText:
			for _, name := range a.Embedded(literal) {
				fixed(n, name)
			}
		}
		return true
	})
}

// Embedded lists the names in the tags that a string holds. Ansible evaluates those in conditions and in the arguments of lookups.
func (a *Analysis) Embedded(literal *ast.String) []string {
	if !strings.Contains(literal.Value, "{{") {
		return nil
	}
	var names []string
	if template, err := a.Project.Template(literal.Value); err == nil {
		for _, name := range ast.All[*ast.Name](template) {
			names = append(names, name.Name)
		}
	}
	return names
}
