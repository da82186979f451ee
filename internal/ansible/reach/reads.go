package reach

import (
	"slices"
	"strings"
	"sync/atomic"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/source"
)

// A site is what an [ansible.Site] reads.
type site struct {
	*ansible.Site
	reads []*Read
	// inHostvars holds the names that the site reads through hostvars.
	inHostvars []string
	// bound holds the names that the site sets, and that the templates above it have set. Those that it includes see them
	// too.
	bound   []string
	handed  map[string]bool
	renders bool
	visited atomic.Bool
}

var seeOwnResult = []string{"until", "changed_when", "failed_when", "loop_control"}

// readSite changes nothing in the analysis, so that many sites can be read at once.
func (a *Analysis) readSite(written *ansible.Site) *site {
	s := &site{Site: written, renders: len(plan.RenderedNames(written)) > 0, bound: BoundIn(written)}
	var registered string
	if s.Form == ansible.Condition && s.Task != nil && slices.Contains(seeOwnResult, s.Keyword) {
		registered = source.Text(s.Task.Keyword("register"))
	}
	references := s.References(a.Reader)
	reads := make([]Read, len(references))
	s.reads = make([]*Read, 0, len(reads))
	for _, tag := range s.Tags() {
		for _, root := range tag.Exprs {
			for ; len(references) > 0 && references[0].Root == root; references, reads = references[1:], reads[1:] {
				reads[0] = Read{
					Reference: references[0],
					Site:      written,
					Own:       registered != "" && references[0].Name == registered,
				}
				s.reads = append(s.reads, &reads[0])
			}
			a.addIndirect(s, root)
		}
	}
	return s
}

// hand gives the site the names that a template above it has set, and reports whether any was new.
func (s *site) hand(names []string) (grew bool) {
	if s.handed == nil {
		s.handed = map[string]bool{}
	}
	for _, name := range names {
		if !s.handed[name] {
			s.handed[name] = true
			s.bound = append(s.bound, name)
			grew = true
		}
	}
	for i := 0; grew && i < len(s.reads); i++ {
		s.reads[i].MaybeLocal = s.reads[i].MaybeLocal || s.handed[s.reads[i].Name]
	}
	return grew
}

// BoundIn lists the names that a site sets anywhere, and those that it hands to a template lookup.
func BoundIn(site *ansible.Site) []string {
	template := site.Template
	if template == nil || !strings.Contains(site.Text, "{%") && !strings.Contains(site.Text, "(") {
		return nil
	}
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
func (a *Analysis) addIndirect(s *site, root ast.Node) {
	if text := root.Range().In(s.Text); !strings.Contains(text, "var") && !strings.ContainsAny(text, `"'`+"`") {
		return
	}
	fixed := func(at ast.Node, pattern string) {
		names := []string{pattern}
		guessed := strings.Contains(pattern, ansible.Wildcard)
		if guessed {
			names = slices.DeleteFunc(
				slices.Clone(a.loadable),
				func(name string) bool { return !vars.MatchesPattern(pattern, name) },
			)
		}
		for _, name := range names {
			s.reads = append(
				s.reads,
				&Read{
					Reference: scoped.Reference{Node: at, Root: root, Name: name},
					Site:      s.Site,
					Fixed:     true,
					Guessed:   guessed,
				},
			)
		}
	}
	keyed := map[ast.Node]bool{}
	ast.Walk(root, func(n ast.Node) bool {
		owner, key := keyOf(n)
		host, _ := keyOf(owner)
		callee, args := tree.Called(n)
		var plugin string
		if len(args) > 0 {
			plugin, _ = tree.Text(args[0])
		}
		switch literal, isText := n.(*ast.String); {
		case isMagic(owner, "vars"):
			keyed[owner] = true
			fixed(n, key)
		case isMagic(n, "vars") && !keyed[n], jinjanames.IsLookup(callee) && jinjanames.Short(plugin) == "varnames":
			fixed(n, ansible.Wildcard)
		case isMagic(host, "hostvars") && !strings.Contains(key, ansible.Wildcard):
			s.inHostvars = append(s.inHostvars, key)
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

// Embedded lists the names in the tags that a string holds. Ansible evaluates those in conditions and in the arguments
// of lookups.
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
