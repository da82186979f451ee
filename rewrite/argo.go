package rewrite

import (
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
)

// An argoRewriter runs the two Argo passes over the sites of one file.
type argoRewriter struct {
	options    Options
	releases   argo.Releases
	neighbours neighbours
	// varying is set for a chart. It holds the scalars that Helm's if, with or range cuts through.
	varying map[*yaml.Node]bool
	// tamper lets a test spoil a rewrite before it is checked.
	tamper func(string) string
}

func newArgoRewriter(options Options, releases argo.Releases) *argoRewriter {
	return &argoRewriter{options: options, releases: releases, tamper: func(text string) string { return text }}
}

func (r *argoRewriter) plan(manifest *argo.Manifest) []scalarPlan {
	var plans []scalarPlan
	uses := map[*yaml.Node][]argo.Site{}
	for _, site := range manifest.Sites() {
		if uses[site.Scalar] == nil {
			plans = append(plans, scalarPlan{scalar: site.Scalar})
		}
		uses[site.Scalar] = append(uses[site.Scalar], site)
	}
	for i := range plans {
		plans[i].proposals = r.scalar(uses[plans[i].scalar])
	}
	return plans
}

// scalar decides for a text in all the places where it is used.
func (r *argoRewriter) scalar(sites []argo.Site) []proposal {
	var whole, tags [][]proposal
	for _, site := range sites {
		switch {
		case site.Field.IsCondition():
			whole = append(whole, r.when(site))
		case site.Field == argo.EmbeddedSpec:
			return []proposal{{
				Span: ast.Span{End: len(site.Scalar.Value)}, dialect: Fasttemplate,
				refusal: refuse("the workflow is text inside a string; move it from source.inline to source.resource"),
			}}
		default:
			whole = append(whole, nil)
		}
	}
	proposals := agreed(whole, r.options.Unsafe)
	if slices.ContainsFunc(proposals, func(p proposal) bool { return p.current || p.applies(r.options.Unsafe) }) {
		return proposals
	}
	for _, site := range sites {
		tags = append(tags, r.tags(site))
	}
	return append(proposals, agreed(tags, r.options.Unsafe)...)
}
