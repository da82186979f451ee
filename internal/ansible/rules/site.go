package rules

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/secret"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// expressions yields those of all the site's tags.
func (site *ansibleSite) expressions(yield func(check.Expression) bool) {
	for _, tag := range site.Tags() {
		written := check.Jinja
		if tag.Marks.Expr {
			written = check.Expr
		}
		for _, root := range tag.Exprs {
			if !yield(check.Expression{Snippet: site.Snippet, Root: root, Dialect: written}) {
				return
			}
		}
	}
}

// onlyExpression reports whether the site has just one.
func (site *ansibleSite) onlyExpression() (only check.Expression, isOne bool) {
	for e := range site.expressions {
		if isOne {
			return check.Expression{}, false
		}
		only, isOne = e, true
	}
	return only, isOne
}

// eachNode visits every node of the wanted sites that mention one of some words.
func (p *ansibleProject) eachNode(visit func(site *ansibleSite, e check.Expression, n ast.Node), words ...string) {
	for site := range p.sitesMentioning(words...) {
		for e := range site.expressions {
			tree.Walk(e.Root, func(n ast.Node) bool {
				visit(site, e, n)
				return true
			})
		}
	}
}

// eachTask visits every task, block and role entry.
func (p *ansibleProject) eachTask(visit func(*ansible.Task)) {
	for _, f := range p.files {
		for _, task := range p.TasksIn(f) {
			visit(task)
		}
	}
}

// reads reports whether a node reads the variable of that name, and nothing below it.
func (site *ansibleSite) reads(n ast.Node, name string) bool {
	read := site.project.ReadAt(site.Site, ast.Unparen(n))
	return read != nil && read.Name == name && !read.MaybeLocal
}

func (site *ansibleSite) kindOf(n ast.Node) types.Kind { return site.project.kinds.Of(site.Site, n) }

// mostDefinitionsShown keeps a finding short for a name that is set everywhere.
const mostDefinitionsShown = 20

type nameOfKind struct {
	name string
	kind types.Kind
}

// definitionsOf gives the definitions of the name that a node reads, if their kinds are among those wanted.
func (site *ansibleSite) definitionsOf(n ast.Node, wanted types.Kind) []check.Related {
	project := site.project
	read := project.ReadAt(site.Site, ast.Unparen(n))
	if read == nil {
		return nil
	}
	key := nameOfKind{read.Name, wanted}
	places, known := project.shownDefinitions[key]
	if !known {
		for _, v := range project.Definitions[read.Name] {
			if kind := project.kinds.OfDefinition(v); kind.May(wanted) && len(places) < mostDefinitionsShown {
				places = append(places, check.AtVar(v).Labeled(v.Name+" is "+(kind&wanted).String()+" here"))
			}
		}
		project.shownDefinitions[key] = places
	}
	return slices.Clone(places)
}

// isHostvarsOfHost reports whether a node is hostvars[h] or hostvars.h.
func (site *ansibleSite) isHostvarsOfHost(n ast.Node) bool {
	switch n := ast.Unparen(n).(type) {
	case *ast.Index:
		return site.reads(n.X, "hostvars")
	case *ast.Member:
		return site.reads(n.X, "hostvars")
	}
	return false
}

// EachExpression gives the wanted expressions to the rules of every language. It may pass over a name alone.
func (p *ansibleProject) EachExpression(visit func(check.Expression)) {
	for _, site := range p.compoundSites {
		for e := range site.expressions {
			e.Values = siteValues{site}
			visit(e)
		}
	}
}

// siteValues is a site's [check.Values].
type siteValues struct{ site *ansibleSite }

func (v siteValues) KindOf(n ast.Node) types.Kind { return v.site.kindOf(n) }

func (v siteValues) HasText(n ast.Node, wanted func(string) bool) bool {
	return v.site.project.kinds.SourcesOf(v.site.Site, n).HasText(wanted)
}

// TemplateFiles lists the project's own templates, for the rule that checks their #jinja2: headers.
func (p *ansibleProject) TemplateFiles() []*varfile.File {
	return slices.DeleteFunc(slices.Clone(p.files), func(f *varfile.File) bool {
		return p.Kind(f) != ansible.TemplateFile
	})
}

// ValuesWithHeaders lists the YAML values that start with a #jinja2: header.
func (p *ansibleProject) ValuesWithHeaders() (values []check.Snippet) {
	for _, site := range p.sites {
		if site.Form == ansible.Value && strings.HasPrefix(site.Value, "#jinja2:") {
			values = append(values, site.Snippet)
		}
	}
	return values
}

// SecretNames lists the names that are read under no_log.
func (p *ansibleProject) SecretNames() []string {
	return secret.NoLog(p.Index)
}
