package assist

import (
	"fmt"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
)

// A local is a name that a template sets itself.
type local struct {
	name string
	// by is the keyword of the tag that sets it, and at where that starts in the site.
	by string
	at int
}

// localsAt lists the locals that a part of a template may see, in the order in which they are set. before and inside
// say whether the part comes after the start of a span, and whether it lies in it.
func localsAt(template *ast.Template, before, inside func(ast.Span) bool) []local {
	var locals []local
	ast.Walk(template, func(n ast.Node) bool {
		if !before(n.Range()) {
			return false
		}
		switch n := n.(type) {
		case *ast.Block:
			tag := n.Clauses[0].Tag
			switch {
			case tag.Keyword == "macro":
				locals = append(locals, local{tag.Name, tag.Keyword, tag.Start})
			case tag.Keyword == "for" && inside(n.Span):
				locals = append(locals, local{"loop", tag.Keyword, tag.Start})
			}
			// These two open no scope.
			return tag.Keyword == "if" || tag.Keyword == "set" || inside(n.Span)
		case *ast.Statement:
			for _, name := range boundBy(n) {
				locals = append(locals, local{name, n.Keyword, n.Start})
			}
		case *ast.Let:
			if inside(n.Span) {
				locals = append(locals, local{n.Name, "let", n.Start})
			}
		}
		return true
	})
	return locals
}

func boundBy(statement *ast.Statement) []string {
	var names []string
	for _, target := range statement.Binds {
		switch target := target.(type) {
		case *ast.Keyword:
			names = append(names, target.Name)
		case *ast.Member: // an attribute of a namespace object
		default:
			for _, name := range ast.All[*ast.Name](target) {
				names = append(names, name.Name)
			}
		}
	}
	return names
}

func (a *ansibleFile) localsAt(site *ansible.Site, offset int) []local {
	if site == nil || site.Template == nil {
		return nil
	}
	return localsAt(
		site.Template,
		func(span ast.Span) bool { return a.spanOf(site, span).Start <= offset },
		func(span ast.Span) bool { return covers(a.spanOf(site, span), offset) },
	)
}

// hoverOnLocal describes a name that is no read of a variable.
func (a *ansibleFile) hoverOnLocal(site *ansible.Site, offset int) *Hover {
	word := wordAt(a.file.Text, offset)
	var last *local
	for _, found := range a.localsAt(site, offset) {
		if found.name == word.In(a.file.Text) {
			last = &found
		}
	}
	if last == nil {
		return nil
	}
	for _, name := range ast.All[*ast.Name](site.Template) {
		if name.Name == last.name && a.spanOf(site, name.Span) == word {
			line, _ := site.Position(last.at)
			const format = "%s is the template's own, from the `%s` on line %d. No Ansible variable is read here."
			return hoverOver(word, fmt.Sprintf(format, code(last.name), last.by, line))
		}
	}
	return nil
}
