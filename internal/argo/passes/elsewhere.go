package passes

import (
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/argo/kustomize"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/pass"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/workspace"
	"github.com/varmigrate/varmigrate/parse/legacy"
)

const (
	inHelmValues     = "the tag is in a chart's values, so its field and scope depend on where a template prints it"
	inApplication    = "the tag is in values or patches for a deployment, so its field and scope are not known"
	inKustomizePatch = "the tag is in a Kustomize patch, so its field and scope depend on what that is applied to"
	inApplicationSet = "Argo CD fills in an ApplicationSet's tags, and has no expr form for them"
)

// tagsElsewhere reports the tags that reach a workflow from outside one, and those of an ApplicationSet.
// None is migrated, but whoever counts what is left must hear of them.
func tagsElsewhere(found *workspace.Workspace, in *workspace.Input) (plans []pass.ScalarPlan) {
	if !argo.HoldsTag(in.File.Text) || !mayFeedWorkflows(found, in) {
		return nil
	}
	parsed, err := in.File.YAML()
	if err != nil {
		return nil // it is some tool's template
	}
	for _, document := range parsed.Documents {
		if cause := whyElsewhere(found, in, document); cause != "" {
			source.EachScalar(document, func(scalar *yaml.Node) {
				if proposals := leftTags(scalar.Value, cause); len(proposals) > 0 {
					plans = append(plans, pass.ScalarPlan{Scalar: scalar, Proposals: proposals})
				}
			})
		}
	}
	return plans
}

// mayFeedWorkflows spares most files the parsing.
func mayFeedWorkflows(found *workspace.Workspace, in *workspace.Input) bool {
	text := in.File.Text
	return argo.Mentioned(text) || strings.Contains(text, "toolkit.fluxcd.io") || isPatch(found, in) ||
		mayBeValues(found, in)
}

func isPatch(found *workspace.Workspace, in *workspace.Input) bool {
	return kustomize.IsKustomization(in.Path) || found.Overlays().Uses(in.File.Abs)
}

func whyElsewhere(found *workspace.Workspace, in *workspace.Input, document *yaml.Node) string {
	kind := source.Text(source.Get(document, "kind"))
	ofArgo := argo.Mentioned(source.Text(source.Get(document, "apiVersion")))
	switch {
	case ofArgo && kind == "ApplicationSet":
		return inApplicationSet
	case ofArgo && kind == "Application", kind == "HelmRelease":
		return inApplication
	case in.Manifest != nil, source.Get(document, "jobs") != nil && source.Get(document, "on") != nil:
		// The tags of a GitHub workflow look much like Argo's.
		return ""
	case isPatch(found, in), kind == "Kustomization":
		return inKustomizePatch
	case source.Get(document, "apiVersion") == nil && mayBeValues(found, in):
		return inHelmValues
	default:
		return ""
	}
}

var parameterTag = lazy.Regexp(
	`\{\{[= ]*((workflow|inputs)\.parameters|workflow\.(name|uid|status)|(steps|tasks)\.[-\w]+\.outputs)\b`)

// mayBeValues reports whether a file is in a chart and not a template,
// or is named as values are and has a tag that only Argo would have.
func mayBeValues(found *workspace.Workspace, in *workspace.Input) bool {
	for dir := in.File.Dir(); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if found.Loader.IsFile(filepath.Join(dir, "Chart.yaml")) {
			return in.Chart == ""
		}
	}
	return strings.Contains(in.Path, "values") && parameterTag().MatchString(in.File.Text)
}

func leftTags(text, cause string) (proposals []pass.Proposal) {
	template, _ := legacy.ParseTemplate(text) // an unclosed tag is text
	for _, tag := range ast.All[*ast.Tag](template) {
		// In values that go through tpl, the tag stands inside an escape.
		if inner := strings.LastIndex(tag.Body, "{{"); inner >= 0 && !argo.LooksOwn(tag) {
			tag = &ast.Tag{
				Span: ast.Span{Start: tag.Start + len("{{") + inner, End: tag.End},
				Body: tag.Body[inner+len("{{"):],
			}
		}
		p := pass.Proposal{Span: tag.Span, Dialect: pass.Fasttemplate, Refusal: pass.Refuse(cause)}
		switch {
		case argo.IsExpression(tag):
			p.Current = true
			p.Refusal = nil
		case cause == inApplicationSet && argo.LooksOwn(tag):
			p.Refusal = pass.Refuse(inApplication)
		case cause != inApplicationSet && !argo.LooksOwn(tag):
			continue
		}
		proposals = append(proposals, p)
	}
	return proposals
}
