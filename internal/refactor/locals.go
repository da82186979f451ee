package refactor

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
)

// statementsBinding lists the statements of a site that make a name a local.
func statementsBinding(site *ansible.Site, name string) (statements []*ast.Statement) {
	if site.Template == nil || !strings.Contains(site.Text, name) {
		return nil
	}
	isName := func(n *ast.Name) bool { return n.Name == name }
	binds := func(target ast.Node) bool {
		switch target := target.(type) {
		case *ast.Keyword:
			return target.Name == name
		case *ast.Member:
			return false
		}
		return slices.ContainsFunc(ast.All[*ast.Name](target), isName)
	}
	for _, statement := range ast.All[*ast.Statement](site.Template) {
		if statement.Keyword == "macro" && statement.Name == name || slices.ContainsFunc(statement.Binds, binds) {
			statements = append(statements, statement)
		}
	}
	return statements
}

// checkLocals refuses where a template's own name and the variable could be taken for each other.
func (s *search) checkLocals(newName string) {
	for _, site := range s.Sites {
		if len(s.readers[site]) > 0 {
			for _, statement := range statementsBinding(site, newName) {
				s.obstacle(atExpression(site, statement), "the template has a local "+newName+", and reads "+s.name)
			}
		}
		if own := statementsBinding(site, s.name); len(own) > 0 {
			s.checkLateScopes(site, own)
		}
		s.checkSharedLocals(site, s.name)
		s.checkSharedLocals(site, newName)
	}
}

// checkLateScopes is for where Jinja's scopes do not follow the text: an inner scope sees a later set, and a block does
// not see the loop around it.
func (s *search) checkLateScopes(site *ansible.Site, own []*ast.Statement) {
	for _, block := range ast.All[*ast.Block](site.Template) {
		keyword := block.Clauses[0].Tag.Keyword
		setLater := slices.ContainsFunc(own, func(set *ast.Statement) bool {
			return set.Keyword == "set" && set.Start >= block.End.End
		})
		reads := slices.ContainsFunc(s.readers[site], func(n ast.Node) bool {
			return holds(block, n) && !holds(block.Clauses[0].Tag, n)
		})
		if keyword != "if" && setLater && reads || keyword == "block" && hasWord(block.In(site.Text), s.name) {
			s.obstacle(atExpression(site, block), "here "+s.name+" may be the variable or the template's own")
		}
	}
}

// checkSharedLocals is for templates that include or extend one another, and so share their locals.
func (s *search) checkSharedLocals(site *ansible.Site, local string) {
	statements := statementsBinding(site, local)
	if len(statements) == 0 {
		return
	}
	for reader, nodes := range s.readers {
		if reader == site || reader.Form != ansible.WholeFile {
			continue
		}
		if s.leadsTo(site, reader, map[*ansible.Site]bool{}) ||
			strings.Contains(reader.Text, "extends") && s.leadsTo(reader, site, map[*ansible.Site]bool{}) {
			why := fmt.Sprintf("%s has a local %s, which this template may see", site.File.Path, local)
			s.obstacle(atExpression(reader, nodes[0]), why)
		}
	}
}

func (s *search) leadsTo(from, to *ansible.Site, seen map[*ansible.Site]bool) bool {
	if from == to || seen[from] {
		return from == to
	}
	seen[from] = true
	for _, name := range templatesNamedIn(from) {
		for _, text := range textsOf(s.values.of(from, name)) {
			for _, next := range s.Sites {
				if next.Form == ansible.WholeFile && fits(filepath.Base(text), filepath.Base(next.File.Abs)) &&
					s.leadsTo(next, to, seen) {
					return true
				}
			}
		}
	}
	return false
}

// templatesNamedIn lists the names of the templates that a site includes, imports or extends.
func templatesNamedIn(site *ansible.Site) (names []ast.Node) {
	if site.Template == nil {
		return nil
	}
	for _, statement := range ast.All[*ast.Statement](site.Template) {
		if plan.NamesTemplate(statement.Keyword) && len(statement.Exprs) > 0 {
			names = append(names, statement.Exprs[0])
		}
	}
	return names
}
