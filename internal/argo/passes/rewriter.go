// Package passes holds Argo's two passes, [Tags] and [When].
package passes

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/pass"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// A Rewriter runs the two Argo passes over the sites of one file.
type Rewriter struct {
	options    pass.Options
	releases   argo.Releases
	neighbours neighbours
	// Varying is set for a chart. It holds the scalars that Helm's if, with or range cuts through.
	Varying map[*yaml.Node]bool
	// tamper lets a test spoil a rewrite before it is checked.
	tamper func(string) string
}

// NewRewriter gives a rewriter for a file's manifest or, in a chart, for those that the file may render.
func NewRewriter(
	found *workspace.Workspace,
	in *workspace.Input,
	options pass.Options,
	manifests ...*argo.Manifest,
) *Rewriter {
	releases, _ := argo.ParseReleases(cmp.Or(options.ArgoVersion, in.Settings.ArgoVersion)) // both have been validated
	r := newRewriter(options, releases)
	r.neighbours = newNeighbours(found, manifests...)
	return r
}

func newRewriter(options pass.Options, releases argo.Releases) *Rewriter {
	return &Rewriter{options: options, releases: releases, tamper: func(text string) string { return text }}
}

// Plan decides for each of Argo's tags and conditions in a file that is not a chart's template.
func Plan(found *workspace.Workspace, in *workspace.Input, options pass.Options) []pass.ScalarPlan {
	var plans []pass.ScalarPlan
	if in.Manifest != nil {
		plans = NewRewriter(found, in, options, in.Manifest).plan(in.Manifest)
	}
	if len(in.Places) == 0 && options.Runs(Tags) {
		plans = append(plans, tagsElsewhere(found, in)...)
	}
	return plans
}

func (r *Rewriter) plan(manifest *argo.Manifest) []pass.ScalarPlan {
	var plans []pass.ScalarPlan
	uses := map[*yaml.Node][]argo.Site{}
	for _, site := range manifest.Sites() {
		if uses[site.Scalar] == nil {
			plans = append(plans, pass.ScalarPlan{Scalar: site.Scalar})
		}
		uses[site.Scalar] = append(uses[site.Scalar], site)
	}
	for i := range plans {
		plans[i].Proposals = r.Propose(uses[plans[i].Scalar])
	}
	return plans
}

// Propose decides for a text in all the places where it is used.
func (r *Rewriter) Propose(sites []argo.Site) []pass.Proposal {
	var whole, tags [][]pass.Proposal
	for _, site := range sites {
		switch {
		case site.Field.IsCondition():
			whole = append(whole, r.when(site))
		case site.Field == argo.EmbeddedSpec:
			return []pass.Proposal{{
				Span: ast.Span{End: len(site.Scalar.Value)}, Dialect: pass.Fasttemplate,
				Refusal: pass.Refuse("the workflow is text inside a string; move it from source.inline to source.resource"),
			}}
		default:
			whole = append(whole, nil)
		}
	}
	proposals := pass.Agreed(whole, r.options.Unsafe)
	if slices.ContainsFunc(proposals, func(p pass.Proposal) bool { return p.Current || p.Applies(r.options.Unsafe) }) {
		return proposals
	}
	for _, site := range sites {
		tags = append(tags, r.tags(site))
	}
	return append(proposals, pass.Agreed(tags, r.options.Unsafe)...)
}
