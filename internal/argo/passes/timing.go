package passes

import (
	"slices"

	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/argo/engine"
	"github.com/varmigrate/varmigrate/internal/pass"
)

// Simple tags are filled in one at a time, each at its own stage. An expression needs all its variables at once.
var stagesSeenTogether = []argo.Stage{
	argo.Global | argo.Input | argo.Results,
	argo.Global | argo.Input | argo.Local,
	argo.Global | argo.Input | argo.Retry,
	argo.Global | argo.Metric,
	argo.Item,
}

// timingDoubt finds the reasons against a merge that lie in when Argo fills tags in, which no check of the text can
// show.
func (r *Rewriter) timingDoubt(c *condition) *pass.Refusal {
	var stages argo.Stage
	for _, v := range c.variables {
		if doubt := r.variableDoubt(c, v); doubt != nil {
			return doubt
		}
		stages |= v.Stage
	}
	within := func(set argo.Stage) bool { return stages&^set == 0 }
	switch {
	case len(c.variables) == 0:
		return pass.Refuse("the condition has no tags, so its answer never changes")
	case len(c.variables) == 1, slices.ContainsFunc(stagesSeenTogether, within):
	case !within(argo.Global | argo.Input | argo.Results | argo.Item):
		return pass.Refuse("Argo fills in these variables at different stages, and one expression needs them all at once")
	case !r.releases.LoopsSeeEverything():
		return pass.Refuse(
			"an expression that reads item and another variable fails on Argo 3.5 and 3.7.0; --argo-version 4 allows it",
		)
	}
	if stages&argo.Item != 0 && c.site.Scope.LoopMayNeedGuard() && c.mayBeFalseBeforeLoop(stages) {
		return pass.Refuse(
			"with item unfilled the condition is false, which lets Argo pass over a missing key or list; " +
				"an expression would fail there",
		)
	}
	return nil
}

func (r *Rewriter) variableDoubt(c *condition, v argo.Variable) *pass.Refusal {
	// Where a variable is still missing, trim fails and Argo tries again later. A bare == would answer too early.
	early := v.Stage == argo.Late || v.Stage == argo.Input && c.site.Scope.Inline()
	switch shown := v.Shown(); {
	case v.Obstacle != "" && v.Obstacle != argo.MapItem:
		return pass.Refuse(v.Obstacle)
	case slices.ContainsFunc(shown, argo.HoldsTag):
		return &pass.Refusal{
			Cause:  "a value holds another tag, which an expression would compare before it is filled in",
			Detail: v.Name,
		}
	case slices.ContainsFunc(shown, r.mayHideTag):
		return &pass.Refusal{
			Cause:  "Helm supplies a value, which may hold another tag or differ in the merged form",
			Detail: v.Name,
		}
	case early && (c.quoted[v.Name] || len(c.variables) > 1):
		return &pass.Refusal{
			Cause:  "Argo could evaluate an expression before this variable has its value",
			Detail: v.Name,
		}
	case v.MayBeMissing && c.quoted[v.Name] && r.releases.MayLeaveMissingOutputs():
		return &pass.Refusal{
			Cause:  "if the step is skipped, Argo before 4.0.2 compares the unfilled tag as text, where an expression fails",
			Detail: v.Name,
		}
	default:
		return nil
	}
}

func (c *condition) mayBeFalseBeforeLoop(stages argo.Stage) bool {
	for _, v := range c.variables {
		if v.Stage == argo.Item && c.pasted[v.Name] {
			return false // govaluate cannot parse it yet
		}
	}
	return stages != argo.Item || engine.FalseUnfilled(c.site.Scalar.Value)
}
