package passes

import (
	"errors"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/pass"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/parse/legacy"
)

// TranslateWhen translates a when that stands alone. The translation is the whole new value, tags included.
func TranslateWhen(text string, options pass.Options) (pass.Translation, error) {
	if _, err := legacy.ParseCondition(text); err != nil && strings.TrimSpace(text) != "" && !valuesCouldMend(text, err) {
		return pass.Translation{}, err
	}
	releases, _ := argo.ParseReleases(options.ArgoVersion) // the options have been validated
	site := argo.Site{Scalar: &yaml.Node{Value: text}, Field: argo.StepCondition, Scope: argo.Anywhere()}
	translation := pass.Translation{Library: pass.NoLibrary}
	var edits []source.Edit
	var migrated bool
	for _, p := range newRewriter(options, releases).Propose([]argo.Site{site}) {
		if p.Applies(options.Unsafe) {
			edits = append(edits, p.Edits...)
		}
		migrated = migrated || p.Current || p.Applies(options.Unsafe)
		if report := p.Site(text, options.Unsafe); report.Reason != "" && translation.Reason == "" {
			translation.Reason = report.Reason
			if report.Suggestion != "" {
				translation.Suggestion = pass.MustApply(text, p.Edits)
			}
		}
	}
	if !migrated && translation.Reason != "" {
		return pass.Translation{}, &pass.SkipError{Reason: translation.Reason, Suggestion: translation.Suggestion}
	}
	translation.Text = pass.MustApply(text, edits)
	return translation, nil
}

// valuesCouldMend reports whether a condition's syntax error touches a tag, as in {{a}} {{op}} {{b}} or v{{n}}.
func valuesCouldMend(text string, err error) bool {
	template, unclosed := legacy.ParseTemplate(text)
	at, placed := errors.AsType[*ast.SyntaxError](err)
	if unclosed != nil || !placed {
		return false
	}
	for _, tag := range ast.All[*ast.Tag](template) {
		if at.Start == tag.Start || at.End == tag.Start || at.Start == tag.End && at.Start < at.End {
			return true
		}
	}
	return false
}
