package rules

import (
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/release"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// isPlaceholder reports whether a value is null or empty, and so only keeps its name from being undefined.
func isPlaceholder(v *varfile.Var) bool {
	switch n := source.Resolve(v.Value); {
	case n == nil:
		return false
	case n.Kind == yaml.ScalarNode:
		return n.Value == "" || n.Tag == "!!null"
	default:
		return len(n.Content) == 0
	}
}

// isFallbackOfInventory reports whether a value of the inventory is there only for want of the one that hides it.
func isFallbackOfInventory(hidden, winner *vars.Candidate) bool {
	isPerSystem := winner.Load != nil && winner.Load.Computed
	return hidden.Owner == "all" && (isPerSystem || isPlaceholder(hidden.Var))
}

// isFallbackOfParameter reports whether a set_fact is for the callers that pass no parameter: it asks whether there is
// one, or some call has none. One that builds on the parameter is not.
func (c *nameCheck) isFallbackOfParameter(d *vars.Candidate) bool {
	if d.Level != vars.SetFact {
		return false
	}
	asks := false
	for _, read := range c.project.Reads[c.name] {
		switch {
		case read.Site.Task == d.Step.Task && read.Site.Keyword != "when":
			return isOnlyDefaulted(read)
		case read.Site.Keyword == "when" && isGuarded(read):
			for step := range d.Step.Lineage() {
				asks = asks || step.Task == read.Site.Task && asksForAbsence(read)
			}
		}
	}
	return asks || slices.ContainsFunc(c.project.Steps[d.Step.Task], c.lacksParameter)
}

// isOnlyDefaulted reports whether a read's whole expression is x | default(y).
func isOnlyDefaulted(read *xref.Read) bool {
	name, args, _ := types.Applied(read.Root)
	return jinjanames.IsDefault(name) && args[0] == read.Node
}

// asksForAbsence reports whether a guarded read is anything but x is defined.
func asksForAbsence(read *xref.Read) bool {
	test, ok := ast.Unparen(read.Root).(*ast.Test)
	return !ok || test.Name != "defined" || test.Negated
}

func (c *nameCheck) lacksParameter(step *plan.Step) bool {
	at := c.cursor.At(step, !c.project.Release.Has(release.RoleEntryVarsStay))
	return !slices.ContainsFunc(at.AppendCandidates(nil, c.name), func(d vars.Candidate) bool {
		return parameterLevels.Has(d.Level)
	})
}
