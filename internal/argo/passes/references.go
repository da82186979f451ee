package passes

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/argo/engine"
	"github.com/varmigrate/varmigrate/internal/pass"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/rewrite/toexpr"
)

// outputReference rewrites a valueFrom.parameter, in which an expr tag would silently give the default.
//
//	parameter: "{{steps.a.outputs.result}}"    expression: "steps.a.outputs.result"
func (r *Rewriter) outputReference(site argo.Site, tag *ast.Tag, v argo.Variable) pass.Proposal {
	text := site.Scalar.Value
	p := pass.Proposal{Span: tag.Span}
	if tag.In(text) != text || r.Varying[site.Scalar] || v.Stage != argo.Results || !canRenameKey(site) {
		p.Refusal = pass.Refuse("valueFrom.parameter has an expression form only for one result of a step")
		return p
	}
	expression := r.tamper(toexpr.Print(read(v.Path), argoStyle))
	p.Edits = pass.Replacing(tag.Span, expression)
	renameKey := pass.Replacing(ast.Span{End: len(site.Key.Value)}, "expression")
	p.Alongside = []source.Change{{Scalar: site.Key, Edits: renameKey}}
	if v.MayBeMissing || !v.Declared && source.Get(site.Parent, "default") != nil {
		p.Refusal = pass.Refuse(
			"the step may give no such output, " +
				"and valueFrom.expression can then give nil in place of the default or an error",
		)
		return p
	}
	p.Refusal = r.neighbours.reshaped()
	if p.Refusal != nil {
		return p
	}
	checkSwap(&p, text, "{{="+expression+"}}", engine.Variable{Names: []string{v.Name}, Probes: textProbes})
	return p
}

// canRenameKey reports whether a new name for the site's key touches nothing else. Beside a merge key it could uncover
// a hidden one.
func canRenameKey(site argo.Site) bool {
	merges := slices.ContainsFunc(site.Parent.Content, func(n *yaml.Node) bool { return n.Tag == "!!merge" })
	return !merges && site.Key.Anchor == "" && source.Get(site.Parent, "expression") == nil
}

// nestedTag rewrites a tag that picks a parameter by another's value.
//
//	{{workflow.parameters.{{inputs.parameters.env}}-url}}    {{=workflow.parameters[inputs.parameters.env + '-url']}}
func (r *Rewriter) nestedTag(site argo.Site, tag *ast.Tag) pass.Proposal {
	text := site.Scalar.Value
	p := pass.Proposal{
		Span:    tag.Span,
		Refusal: pass.Refuse("a nested tag has an expression form only where one parameter picks another"),
	}
	outer, inner, _ := strings.Cut(tag.Body, "{{")
	suffix, _, closed := strings.Cut(text[tag.End:], "}}")
	if !closed || strings.Contains(suffix, "{{") {
		return p
	}
	p.End += len(suffix + "}}")
	body := outer + "?" + suffix
	outer = strings.TrimLeft(outer, " ")
	suffix = strings.TrimRight(suffix, " ")
	parts := strings.Split(outer, ".")
	if len(parts) != 3 || strings.Trim(parts[2]+suffix, parameterNameCharacters) != "" {
		return p
	}
	collection := parts[0] + "." + parts[1]
	prefix := parts[2]
	inTemplate := site.Scope.Knows("inputs.parameters")
	key, visible := site.Scope.Lookup(inner)
	switch {
	case collection != "workflow.parameters" && (collection != "inputs.parameters" || !inTemplate),
		!visible || !strings.Contains(inner, ".parameters.") || key.Stage&(argo.Global|argo.Input) == 0,
		site.Field != argo.Text && site.Field != argo.Argument && site.Field != argo.LoopSource,
		site.Scope.Inline(),
		slices.ContainsFunc(key.Shown(), r.mayHideTag):
		return p
	}
	p.Refusal = keepsSimple(site, key)
	if p.Refusal != nil {
		return p
	}
	index := read(key.Path)
	if prefix != "" {
		index = binary(ast.Add, &ast.String{Value: prefix}, index)
	}
	if suffix != "" {
		index = binary(ast.Add, index, &ast.String{Value: suffix})
	}
	after := r.tamper(
		expressionTag(&ast.Tag{Body: body}, toexpr.Print(&ast.Index{X: read(collection), Key: index}, argoStyle)),
	)
	p.Edits = pass.Replacing(p.Span, after)
	p.Refusal = nil
	checkSwap(&p, p.In(text), after,
		engine.Variable{Names: []string{key.Name}, Probes: []string{"picked"}},
		engine.Variable{Names: []string{outer + "picked" + suffix}, Probes: textProbes})
	return p
}

const parameterNameCharacters = "-_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
