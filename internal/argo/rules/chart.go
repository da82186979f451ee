package rules

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/helm"
	"github.com/varmigrate/varmigrate/internal/workspace"
	"github.com/varmigrate/varmigrate/parse/expr"
)

// addChartTemplate adds each text of a template's workflows as it is in the first stand-in that has it, which is the
// fullest.
func addChartTemplate(s *check.Session, in *workspace.Input) {
	if err := in.Template.Unreadable; err != nil {
		s.Notes = append(
			s.Notes,
			"Argo's rules did not run on a template whose YAML cannot be made out before it is rendered: "+err.Error(),
		)
	}
	for _, uses := range in.Template.Uses() {
		for _, use := range uses {
			if use.In == uses[0].In && !use.PlaceUnknown() {
				snippet := check.Snippet{File: in.File, SourceMap: standInMap{use.In}, ReadOnly: true}
				addWorkflowSite(s, &workflowSite{Site: use.Site, Snippet: snippet, standIn: use.In})
			}
		}
	}
}

// A standInMap leads from the YAML that stands in for a chart's template back to the template.
type standInMap struct {
	standIn *helm.StandIn
}

func (m standInMap) Locate(scalar *yaml.Node, span ast.Span) (ast.Span, string) {
	return m.standIn.Source(scalar, span), m.standIn.Template.Show(span.In(scalar.Value))
}

// awaitsRendering reports whether Helm or compile still has to write a part of the text.
func (w *workflowSite) awaitsRendering() bool {
	return w.standIn != nil &&
		(argo.IsUnknown(w.Value) || w.standIn.Varies(w.Site.Scalar) || helm.MayHoldDelimited(w.Value))
}

// fieldAwaitsRendering is awaitsRendering for a field that holds expr, where a variable outside a tag is no sign of
// other delimiters. Those stand in a string, or do not parse, or are doubled brackets.
func (w *workflowSite) fieldAwaitsRendering() bool {
	if !w.awaitsRendering() {
		return false
	}
	root, err := expr.Parse(w.Value)
	holdsDelimited := func(text *ast.String) bool { return helm.MayHoldDelimited("<" + text.Value) }
	return err != nil || argo.IsUnknown(w.Value) || w.standIn.Varies(w.Site.Scalar) ||
		strings.Contains(w.Value, "[[") || strings.Contains(w.Value, "((") ||
		slices.ContainsFunc(ast.All[*ast.String](root), holdsDelimited)
}
