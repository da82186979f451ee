package rewrite

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

func releasesFor(in *workspace.Input, options Options) argo.Releases {
	releases, _ := argo.ParseReleases(cmp.Or(options.ArgoVersion, in.Settings.ArgoVersion)) // both have been validated
	return releases
}

// rewriteInput runs the passes that look at one file alone.
func rewriteInput(found *workspace.Workspace, in *workspace.Input, options Options) fileResult {
	switch {
	case in.Err != nil:
		return fileResult{err: in.Err}
	case workspace.IsGo(in.Path) && options.runs(goLiteralsPass):
		return suggestForGo(in.File.File)
	case in.Template != nil:
		return rewriteTemplate(found, in, options)
	}
	var plans []scalarPlan
	if in.Manifest != nil {
		r := newArgoRewriter(options, releasesFor(in, options))
		r.neighbours = newNeighbours(found, in.Manifest)
		plans = r.plan(in.Manifest)
	}
	if len(in.Places) == 0 && options.runs(argoTagsPass) {
		plans = append(plans, tagsElsewhere(found, in)...)
	}
	if len(plans) == 0 && len(in.Places) == 0 {
		return fileResult{}
	}
	parsed, _ := in.File.YAML() // or there would be no plans, and Err would be set
	if len(in.Places) > 0 {
		// Argo reads its own fields, whatever the settings say of them.
		argos := map[*yaml.Node]bool{}
		for _, plan := range plans {
			argos[plan.scalar] = true
		}
		plans = append(
			plans,
			slices.DeleteFunc(planExpressions(in.Placed()), func(plan scalarPlan) bool { return argos[plan.scalar] })...)
	}
	return carryOut(parsed, plans, options.Unsafe)
}
