package rules

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/helm"
	"github.com/varmigrate/varmigrate/internal/workspace"
	"github.com/varmigrate/varmigrate/parse/expr"
	"github.com/varmigrate/varmigrate/parse/legacy"
)

// Load supplies each site of the workflows, and the expressions in them.
func Load(s *check.Session) error {
	for _, in := range s.Workspace.Inputs {
		if in.Manifest != nil {
			s.Supply(check.ValueSource{File: in.File})
		}
	}
	inputs := s.Standalone()
	around, err := workflowsAround(s, inputs)
	workspace.Link(slices.Concat(inputs, around))
	for _, in := range inputs {
		switch {
		case in.Malformed || in.Err != nil: // the loader for every language reports it
		case in.Manifest != nil:
			for _, site := range in.Manifest.Sites() {
				snippet := check.Snippet{File: in.File, ReadOnly: site.Scalar.Anchor != ""}
				addWorkflowSite(s, &workflowSite{Site: site, Snippet: snippet})
			}
		case in.Template != nil:
			addChartTemplate(s, in)
		}
	}
	return err
}

// workflowsAround reads the workflows that were not asked for, and that those which were may refer to or be run by.
func workflowsAround(s *check.Session, inputs []*workspace.Input) ([]*workspace.Input, error) {
	var dirs []string
	for _, in := range inputs {
		if (in.Manifest != nil || in.Template != nil) &&
			(strings.Contains(in.File.Text, "emplateRef") || strings.Contains(in.File.Text, "WorkflowTemplate")) {
			if dir := s.RepositoryOf(in.File.Abs); !s.Asked(dir) && !slices.Contains(dirs, dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	found, err := workspace.Load(s.Context, dirs, workspace.Options{})
	return slices.DeleteFunc(found.Inputs, func(in *workspace.Input) bool { return s.Asked(in.File.Abs) }), err
}

// A workflowSite is the subject of the rules: a site of Argo's, parsed.
type workflowSite struct {
	argo.Site
	check.Snippet
	// standIn is set in a Helm chart.
	standIn *helm.StandIn
	tags    []workflowTag
	// condition is the tree of a when, and conditionErr says why it has none.
	condition    ast.Node
	conditionErr error
	hasBadTag    bool
}

type workflowTag struct {
	*ast.Tag
	// root is nil in a simple tag.
	root ast.Node
}

func addWorkflowSite(s *check.Session, w *workflowSite) {
	if w.Field == argo.Unfilled || w.Field == argo.EmbeddedSpec {
		return
	}
	w.Snippet.Scalar = w.Site.Scalar
	w.Value = w.Site.Scalar.Value
	template, _ := legacy.ParseTemplate(w.Value) // an unclosed tag is text
	for _, tag := range ast.All[*ast.Tag](template) {
		if !argo.IsUnknown(tag.Body) {
			addWorkflowTag(s, w, tag)
		}
	}
	if w.Field.IsCondition() && strings.TrimSpace(w.Value) != "" && !w.awaitsRendering() {
		w.condition, w.conditionErr = legacy.ParseCondition(w.Value)
		if w.conditionErr == nil {
			condition := check.Expression{Snippet: w.Snippet, Root: w.condition, Dialect: check.Govaluate}
			condition.ReadOnly = w.ReadOnly || w.showsOperators()
			s.Supply(condition)
		}
	}
	s.Supply(w)
}

func addWorkflowTag(s *check.Session, w *workflowSite, tag *ast.Tag) {
	if !argo.IsExpression(tag) {
		w.tags = append(w.tags, workflowTag{Tag: tag})
		return
	}
	root, err := expr.ParseIn(w.Value, ast.Span{Start: tag.Start + len("{{="), End: tag.End - len("}}")})
	if at := strings.Index(tag.Body, "{{"); at >= 0 && err != nil {
		at += tag.Start + len("{{")
		err = ast.Errorf(
			w.Value,
			ast.Span{Start: at, End: tag.End},
			"a tag cannot stand inside an expression tag; name the variable without braces",
		)
	}
	w.hasBadTag = w.hasBadTag || err != nil
	s.AddParsed(check.Expression{Snippet: w.Snippet, Root: root, Dialect: check.Expr}, err)
	if err == nil {
		w.tags = append(w.tags, workflowTag{tag, root})
	}
}

// shown lists the values that the manifests show for a tag.
func (w *workflowSite) shown(tag *ast.Tag) []string {
	name, _ := argo.VariableName(tag)
	v, _ := w.Scope.Lookup(name)
	return slices.DeleteFunc(v.Shown(), func(value string) bool {
		return argo.HoldsTag(value) || argo.IsUnknown(value) || w.standIn != nil && helm.MayHoldDelimited(value)
	})
}

// showsOperators reports whether a value is seen to bring operators into a condition, which brackets would then
// regroup.
func (w *workflowSite) showsOperators() bool {
	return slices.ContainsFunc(w.tags, func(tag workflowTag) bool {
		return slices.ContainsFunc(
			w.shown(tag.Tag),
			func(value string) bool { return strings.ContainsAny(value, "|&?=<>()*^") },
		)
	})
}
