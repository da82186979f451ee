package forms

import (
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/tojinja"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/parse/jinja"
)

// This file undoes what a migration does to the expressions of set_fact, vars_files, include_vars and vars_prompt.

// accumulation gives the value of a set with a conflict the forms of the set_fact that it stands for, with and without
// a default for the old value. It returns nil for any other tag.
func (s speller) accumulation(site *ansible.Site, tag jinja.Tag, readWhole bool) (forms []string) {
	if _, whole := scoped.WholeTag(site.Template); !whole || site.Task == nil || !tag.Marks.Expr {
		return nil
	}
	for _, assignment := range site.Task.Assignments() {
		if assignment.Value != site.Scalar || assignment.Conflict == "" {
			continue
		}
		added := s.asJinja(tag.Exprs[0])
		if added == nil {
			return nil
		}
		var empty ast.Node = &ast.List{}
		join := func(old ast.Node) ast.Node { return &ast.Binary{Op: ast.Add, Left: old, Right: added} }
		if assignment.Conflict == "merge" {
			empty = &ast.Map{}
			recursive := &ast.Keyword{Name: "recursive", Value: &ast.Bool{Value: true}}
			join = func(old ast.Node) ast.Node {
				return &ast.Filter{X: old, Name: "combine", Args: []ast.Node{added, recursive}}
			}
		}
		old := &ast.Name{Name: assignment.Name}
		for _, start := range []ast.Node{&ast.Filter{X: old, Name: "default", Args: []ast.Node{empty}}, old} {
			forms = append(forms, s.rules.Spelling(join(start), readWhole))
		}
	}
	return forms
}

// loadedNames returns the file names of a site that is a lookup of a file. A prompt's lookup has none.
func loadedNames(site *ansible.Site) ([]ast.Node, bool) {
	if args, ok := scoped.WholeLookup(site.Template, scoped.VarsFileLookup); ok {
		return scoped.Names(args), true
	}
	args, ok := scoped.WholeLookup(site.Template, scoped.PromptLookup)
	return nil, ok && len(ast.All[*ast.Name](&ast.List{Items: args})) == 0
}

// partsOfNames gives the computed parts of some file names, which were the tags in them.
func (s speller) partsOfNames(names []ast.Node) (parts []part) {
	for _, name := range names {
		for _, term := range tojinja.Terms(name) {
			if printed, ok := tojinja.Printed(term); ok {
				term = printed
			}
			if !tree.IsLiteral(term) {
				parts = append(parts, part{Span: term.Range(), forms: []string{s.expression(term, true, true)}})
			}
		}
	}
	return parts
}

// passesOn reports whether a site only hands a key of a namespace on under its own name: pool: "{{= common.pool }}".
func passesOn(site *ansible.Site, references []scoped.Reference) bool {
	tag, whole := scoped.WholeTag(site.Template)
	if !whole || len(references) != 1 {
		return false
	}
	read := references[0]
	return read.Node == tag.X && read.Name == site.Variable && len(read.Chain) > 0 && read.Chain[0].Namespace != ""
}

// namesFirstFound reports whether a site is the {{ item }} of an include_vars, which a lookup needs no more.
func namesFirstFound(site *ansible.Site) bool {
	return loopsOverFirstFound(site.Task) && site.Task.Module == "include_vars" &&
		strings.Trim(site.Text, "{}= ") == "item"
}

func loopsOverFirstFound(task *ansible.Task) bool {
	if task == nil {
		return false
	}
	kind, _ := task.Loop()
	return kind == "first_found"
}
