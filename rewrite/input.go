package rewrite

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// rewriteInput runs the passes that look at one file alone.
func rewriteInput(in *workspace.Input, options Options) fileResult {
	switch {
	case in.Err != nil:
		return fileResult{err: in.Err}
	case workspace.IsGo(in.Path) && options.runs(goLiteralsPass):
		return suggestForGo(in.File.File)
	case in.Manifest == nil && len(in.Places) == 0:
		return fileResult{}
	}
	parsed, _ := in.File.YAML() // or Err would be set
	var plans []scalarPlan
	if in.Manifest != nil {
		releases, _ := argo.ParseReleases(cmp.Or(options.ArgoVersion, in.Settings.ArgoVersion)) // both have been validated
		plans = newArgoRewriter(options, releases).plan(in.Manifest)
	}
	if len(in.Places) > 0 {
		// Argo reads its own fields, whatever the settings say of them.
		argos := map[*yaml.Node]bool{}
		for _, plan := range plans {
			argos[plan.scalar] = true
		}
		plans = append(plans, slices.DeleteFunc(planExpressions(in.Placed()), func(plan scalarPlan) bool { return argos[plan.scalar] })...)
	}
	return carryOut(parsed, plans, options.Unsafe)
}
