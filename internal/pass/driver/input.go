package driver

import (
	"go.yaml.in/yaml/v4"

	argopasses "github.com/varmigrate/varmigrate/internal/argo/passes"
	"github.com/varmigrate/varmigrate/internal/embedded"
	helmpasses "github.com/varmigrate/varmigrate/internal/helm/passes"
	"github.com/varmigrate/varmigrate/internal/pass"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// RewriteInput runs the passes that look at one file alone.
func RewriteInput(found *workspace.Workspace, in *workspace.Input, options pass.Options) pass.FileResult {
	switch {
	case in.Err != nil:
		return pass.FileResult{Err: in.Err}
	case workspace.IsGo(in.Path) && options.Runs(embedded.GoLiterals):
		return embedded.SuggestForGo(in.File.File, options.Plain || in.Settings.Plain)
	case in.Template != nil:
		return helmpasses.Rewrite(found, in, options)
	}
	plans := argopasses.Plan(found, in, options)
	if len(plans) == 0 && len(in.Places) == 0 {
		return pass.FileResult{}
	}
	parsed, _ := in.File.YAML() // or there would be no plans, and Err would be set
	if len(in.Places) > 0 {
		// Argo reads its own fields, whatever the settings say of them.
		readByArgo := map[*yaml.Node]bool{}
		for _, plan := range plans {
			readByArgo[plan.Scalar] = true
		}
		for _, plan := range embedded.Plan(in.Placed(), options.Plain) {
			if !readByArgo[plan.Scalar] {
				plans = append(plans, plan)
			}
		}
	}
	return pass.CarryOut(parsed, plans, options.Unsafe)
}
