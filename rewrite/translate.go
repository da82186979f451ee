package rewrite

import (
	"errors"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/parse/legacy"
)

// A Dialect is a language that can be translated to expr.
type Dialect string

// The dialects.
const (
	// ArgoWhen is the when of an Argo workflow. Its translation is the whole new value, tags included.
	ArgoWhen Dialect = "argo-when"
	// Fasttemplate is text with {{tags}}. Its translation is one expression that builds the text.
	Fasttemplate Dialect = "fasttemplate"
	// Govaluate is github.com/Knetic/govaluate.
	Govaluate Dialect = "govaluate"
	// GovaluateCasbin is its fork github.com/casbin/govaluate.
	GovaluateCasbin Dialect = "govaluate-casbin"
	// Jinja is an expression of Jinja2 as Ansible evaluates it, or a text with Jinja's tags.
	Jinja Dialect = "jinja"
	// Pongo2 is an expression of github.com/flosch/pongo2.
	Pongo2 Dialect = "pongo2"
)

var translators = []struct {
	dialect   Dialect
	translate func(text string, options Options) (Translation, error)
}{
	{ArgoWhen, translateArgoWhen},
	{Fasttemplate, translateFasttemplate},
	{Govaluate, translateGovaluate},
	{GovaluateCasbin, translateGovaluateCasbin},
	{Jinja, translateJinja},
	{Pongo2, translatePongo2},
}

// Dialects lists the dialects that [Translate] reads.
func Dialects() []Dialect {
	var dialects []Dialect
	for _, t := range translators {
		dialects = append(dialects, t.dialect)
	}
	return dialects
}

// A Translation is an expression in expr.
type Translation struct {
	Text string
	// Library names what Text needs at run time beside stock expr. It is "none" if nothing.
	Library string
	// Needs names the functions, filters, tests and lookups that the host must supply.
	Needs []string
	Check Check
	// Reason is set if only a part could be translated exactly, and says why. Suggestion may then hold the rest.
	Reason, Suggestion string
}

// A SkipError says that an expression is valid but has no translation that is sure to keep its behaviour.
type SkipError struct {
	Reason string
	// Suggestion, if there is one, is a translation that may differ. [Options.Unsafe] accepts it.
	Suggestion string
}

func (e *SkipError) Error() string { return e.Reason }

// Translate translates one expression. The error is an [*ast.SyntaxError] if the old engine would reject it,
// and a [*SkipError] if it cannot be translated exactly.
func Translate(dialect Dialect, text string, options Options) (Translation, error) {
	if err := options.validate(); err != nil {
		return Translation{}, err
	}
	var names []string
	for _, t := range translators {
		if t.dialect == dialect {
			return t.translate(text, options)
		}
		names = append(names, string(t.dialect))
	}
	return Translation{}, unknownName("dialect", string(dialect), names)
}

const noLibrary = "none"

func translateArgoWhen(text string, options Options) (Translation, error) {
	if _, err := legacy.ParseCondition(text); err != nil && strings.TrimSpace(text) != "" && !valuesCouldMend(text, err) {
		return Translation{}, err
	}
	releases, _ := argo.ParseReleases(options.ArgoVersion) // validated by Translate
	site := argo.Site{Scalar: &yaml.Node{Value: text}, Field: argo.StepCondition, Scope: argo.Anywhere()}
	translation := Translation{Library: noLibrary}
	var edits []source.Edit
	var migrated bool
	for _, p := range newArgoRewriter(options, releases).scalar([]argo.Site{site}) {
		if p.applies(options.Unsafe) {
			edits = append(edits, p.edits...)
		}
		migrated = migrated || p.current || p.applies(options.Unsafe)
		if report := p.site(text, options.Unsafe); report.Reason != "" && translation.Reason == "" {
			translation.Reason = report.Reason
			if report.Suggestion != "" {
				translation.Suggestion = mustApply(text, p.edits)
			}
		}
	}
	if !migrated && translation.Reason != "" {
		return Translation{}, &SkipError{Reason: translation.Reason, Suggestion: translation.Suggestion}
	}
	translation.Text = mustApply(text, edits)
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
