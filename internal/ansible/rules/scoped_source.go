package rules

import (
	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/source"
)

// Scoped source compiles to Jinja, and so has the faults of its original. This file lets a rule read it as Jinja.

// asJinja gives a node of expr as the filter, test or inline if that it compiles to, with the same operands. Any other
// node stays as it is.
func asJinja(n ast.Node) ast.Node {
	switch n := n.(type) {
	case *ast.Conditional:
		if name, _ := tree.Called(n.Else); name == "nothing" {
			return &ast.Conditional{Span: n.Span, Cond: n.Cond, Then: n.Then}
		}
	case *ast.Call, *ast.Pipe:
		name, args, isTest := types.Applied(n)
		if name == "str" {
			name = "string"
		}
		_, hasNeed := needOfFilter[name]
		switch {
		case len(args) == 0:
		case isTest:
			return &ast.Test{Span: n.Range(), X: args[0], Name: name, Args: args[1:]}
		case hasNeed || followedFilters[name]:
			return &ast.Filter{Span: n.Range(), X: args[0], Name: name, Args: args[1:]}
		}
	}
	return n
}

// followedFilters holds those that the rules for values look for, beside the ones in needOfFilter.
var followedFilters = map[string]bool{
	"default":      true,
	"ternary":      true,
	"mandatory":    true,
	"regex_search": true,
	"b64decode":    true,
	"groupby":      true,
	"to_datetime":  true,
	"int":          true,
	"float":        true,
	"round":        true,
	"abs":          true,
}

// conditionIn parses a condition, bare or in a tag of expr. It returns nil for any other text.
func (p *ansibleProject) conditionIn(text string) ast.Node {
	if root, err := p.Expression(text); err == nil {
		return root
	}
	template, _ := p.Template(text) // what does not parse has no whole tag
	if tag, whole := scoped.WholeTag(template); whole && tag.Expr {
		return tag.X
	}
	return nil
}

// Edit makes a fix that is spelt in Jinja, so scoped source gets none. A fix that knows expr uses the snippet's own.
func (site *ansibleSite) Edit(edits ...source.Edit) *check.Fix {
	if site.HasExpr() {
		return nil
	}
	return site.Snippet.Edit(edits...)
}
