package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/helm"
	"github.com/varmigrate/varmigrate/internal/workspace"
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
		addEventBindings(s, in)
	}
	return err
}

// CheckVersion returns an error for a text that names no release of Argo which can be targeted.
func CheckVersion(version string) error {
	_, err := argo.ParseReleases(version)
	return err
}

func addEventBindings(s *check.Session, in *workspace.Input) {
	if in.Chart != "" || !workspace.IsData(in.Path) || !strings.Contains(in.File.Text, argo.EventBindingKind) {
		return
	}
	if parsed, err := in.File.YAML(); err == nil { // one that does not parse may be some tool's template
		for _, site := range argo.EventBindingSites(parsed) {
			snippet := check.Snippet{File: in.File, ReadOnly: site.Scalar.Anchor != ""}
			addWorkflowSite(s, &workflowSite{Site: site, Snippet: snippet})
		}
	}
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
	found, err := workspace.Load(s.Context, dirs, workspace.Options{Files: s.Loader.Files})
	return slices.DeleteFunc(found.Inputs, func(in *workspace.Input) bool { return s.Asked(in.File.Abs) }), err
}

// A workflowSite is the subject of the rules: a site of Argo's, parsed.
type workflowSite struct {
	argo.Site
	check.Snippet
	// standIn is set in a Helm chart.
	standIn  *helm.StandIn
	releases argo.Releases
	tags     []workflowTag
	// expressions has that of each expr tag, and then the field's own.
	expressions []*expression
	unclosed    []ast.Span
	// condition is the tree of a when, and conditionErr says why it has none.
	condition    ast.Node
	conditionErr error
	hasBadTag    bool
}

// A whenExpression is a condition as the rules of every language see it. It is no plain [check.Expression], since
// whether it fails depends on what Argo pastes in, which argo-when-type tries.
type whenExpression struct{ check.Expression }

type workflowTag struct {
	*ast.Tag
	// root is nil in a simple tag.
	root ast.Node
}

func addWorkflowSite(s *check.Session, w *workflowSite) {
	if w.Field == argo.Unfilled && w.Use == argo.InTag || w.Field == argo.EmbeddedSpec {
		return
	}
	w.Snippet.Scalar = w.Site.Scalar
	w.Value = w.Site.Scalar.Value
	w.releases, _ = argo.ParseReleases(cmp.Or(s.ArgoVersion, s.SettingsOf(w.File).ArgoVersion)) // both are validated
	var tags []*ast.Tag
	if w.Field != argo.Unfilled {
		template, _ := legacy.ParseTemplate(w.Value) // an unclosed tag is text
		tags = ast.All[*ast.Tag](template)
		if !w.awaitsRendering() {
			w.unclosed = findUnclosed(w.Value)
		}
	}
	w.hasBadTag = len(w.unclosed) > 0
	for _, tag := range tags {
		if !argo.IsUnknown(tag.Body) && !w.isUnclosed(tag) {
			addWorkflowTag(s, w, tag)
		}
	}
	if w.Use != argo.InTag {
		w.addField(s, tags)
	}
	if w.Field.IsCondition() && strings.TrimSpace(w.Value) != "" && !w.awaitsRendering() {
		w.condition, w.conditionErr = legacy.ParseCondition(w.Value)
		if w.conditionErr == nil {
			condition := check.Expression{Snippet: w.Snippet, Root: w.condition, Dialect: check.Govaluate}
			condition.ReadOnly = w.ReadOnly || w.showsOperators()
			s.Supply(whenExpression{condition})
		}
	}
	s.Supply(w)
}

func addWorkflowTag(s *check.Session, w *workflowSite, tag *ast.Tag) {
	if !argo.IsExpression(tag) {
		w.tags = append(w.tags, workflowTag{Tag: tag})
		return
	}
	root, err := w.addExpression(s, argo.InTag, ast.Span{Start: tag.Start + len("{{="), End: tag.End - len("}}")}, nil)
	if at := strings.Index(tag.Body, "{{"); at >= 0 && err != nil {
		at += tag.Start + len("{{")
		err = ast.Errorf(
			w.Value,
			ast.Span{Start: at, End: tag.End},
			"a tag cannot stand inside an expression tag; name the variable without braces",
		)
	}
	if err != nil {
		s.Supply(check.Malformed(check.Rejected(w.Snippet, string(check.Expr), err)))
	}
	if root == nil {
		w.hasBadTag = true
	} else {
		w.tags = append(w.tags, workflowTag{tag, root})
	}
}

// shown lists the values that the manifests show for a tag.
func (w *workflowSite) shown(tag *ast.Tag) []string {
	name, _ := argo.VariableName(tag)
	v, _ := w.Scope.Lookup(name)
	return w.filledValues(v.Shown())
}

// written is shown without the values of which a part had to be made up.
func (w *workflowSite) written(tag *ast.Tag) []string {
	name, isVariable := argo.VariableName(tag)
	if !isVariable {
		return nil
	}
	return w.writtenFor(name)
}

func (w *workflowSite) writtenFor(name string) []string {
	v, _ := w.Scope.Lookup(name)
	return w.filledValues(v.Written())
}

func (w *workflowSite) filledValues(values []string) []string {
	return slices.DeleteFunc(values, func(value string) bool {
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
