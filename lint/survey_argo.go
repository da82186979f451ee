package lint

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/helm"
	"github.com/varmigrate/varmigrate/internal/workspace"
	"github.com/varmigrate/varmigrate/parse/expr"
	"github.com/varmigrate/varmigrate/parse/legacy"
)

// workflowsAround reads the workflows that were not asked for, and that those which were may refer to or be run by.
func (s *survey) workflowsAround(inputs []*workspace.Input) ([]*workspace.Input, error) {
	var dirs []string
	for _, in := range inputs {
		if (in.Manifest != nil || in.Template != nil) &&
			(strings.Contains(in.File.Text, "emplateRef") || strings.Contains(in.File.Text, "WorkflowTemplate")) {
			if dir := s.around(in.File.Abs); !s.asked(dir) && !slices.Contains(dirs, dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	found, err := workspace.Load(s.ctx, dirs, workspace.Options{})
	return slices.DeleteFunc(found.Inputs, func(in *workspace.Input) bool { return s.asked(in.File.Abs) }), err
}

// A workflowSite is a site of Argo's, parsed.
type workflowSite struct {
	argo.Site
	text
	tags []workflowTag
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

func (s *survey) addWorkflowSite(site argo.Site, in text) {
	if site.Field == argo.Unfilled || site.Field == argo.EmbeddedSpec {
		return
	}
	in.scalar = site.Scalar
	in.value = site.Scalar.Value
	w := &workflowSite{Site: site, text: in}
	template, _ := legacy.ParseTemplate(w.value) // an unclosed tag is text
	for _, tag := range ast.All[*ast.Tag](template) {
		if !argo.IsUnknown(tag.Body) {
			s.addWorkflowTag(w, tag)
		}
	}
	if site.Field.IsCondition() && strings.TrimSpace(w.value) != "" && !w.awaitsRendering() {
		w.condition, w.conditionErr = legacy.ParseCondition(w.value)
		if w.conditionErr == nil {
			condition := expression{w.text, w.condition, inGovaluate}
			condition.frozen = w.frozen || w.showsOperators()
			s.expressions = append(s.expressions, condition)
		}
	}
	s.workflows = append(s.workflows, w)
}

func (s *survey) addWorkflowTag(w *workflowSite, tag *ast.Tag) {
	if !argo.IsExpression(tag) {
		w.tags = append(w.tags, workflowTag{Tag: tag})
		return
	}
	root, err := expr.ParseIn(w.value, ast.Span{Start: tag.Start + len("{{="), End: tag.End - len("}}")})
	if at := strings.Index(tag.Body, "{{"); at >= 0 && err != nil {
		at += tag.Start + len("{{")
		err = ast.Errorf(
			w.value,
			ast.Span{Start: at, End: tag.End},
			"a tag cannot stand inside an expression tag; name the variable without braces",
		)
	}
	w.hasBadTag = w.hasBadTag || err != nil
	s.addParsed(expression{w.text, root, inExpr}, err)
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
