// Package embedded holds the passes for expressions that the user's own program evaluates:
// those in its data files, and those in its Go source.
package embedded

import (
	"errors"
	"strings"
	"unicode"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/translate"
	"github.com/varmigrate/varmigrate/internal/pass"
	"github.com/varmigrate/varmigrate/internal/workspace"
	"github.com/varmigrate/varmigrate/parse/expr"
)

// Expressions is the pass for data files.
var Expressions = pass.Pass{
	Name: "expressions",
	Doc:  "translate the govaluate and pongo2 values that the setting expressions points at",
}

// Plan decides for each scalar that the settings name. plain asks for govaluate's plain form, whatever they say.
func Plan(all []*workspace.Placed, plain bool) []pass.ScalarPlan {
	var plans []pass.ScalarPlan
	type rule struct {
		dialect pass.Dialect
		text    string
		plain   bool
	}
	known := map[rule]pass.Proposal{} // files repeat their rules
	for _, placed := range all {
		key := rule{pass.Dialect(placed.Dialects[0]), placed.Scalar.Value, plain || placed.Plain}
		p, ok := known[key]
		if !ok {
			p = proposeExpression(key.dialect, key.text, pass.Options{Plain: key.plain})
			known[key] = p
		}
		switch {
		case len(placed.Dialects) > 1:
			p = pass.Proposal{
				Span:    p.Span,
				Dialect: p.Dialect,
				Refusal: pass.Refuse("the settings give this value two dialects"),
			}
		case placed.Shared && len(p.Edits) > 0:
			p.Refusal = pass.Refuse("an anchor shares the text with a place that the settings do not name")
		}
		plans = append(plans, pass.ScalarPlan{Scalar: placed.Scalar, Proposals: []pass.Proposal{p}})
	}
	return plans
}

func proposeExpression(dialect pass.Dialect, value string, options pass.Options) pass.Proposal {
	text := strings.TrimSpace(value)
	start := len(value) - len(strings.TrimLeftFunc(value, unicode.IsSpace))
	p := pass.Proposal{Span: ast.Span{Start: start, End: start + len(text)}, Dialect: dialect}
	translation, err := translators[dialect](text, options)
	if isMigrated(text, translation, err) {
		p.Current = true
		p.Translation = translation
		return p
	}
	after := translation.Text
	if err != nil {
		p.Refusal = refuseUntranslated(dialect, err)
		skip, ok := errors.AsType[*pass.SkipError](err)
		if !ok || skip.Suggestion == "" {
			return p
		}
		after = skip.Suggestion
		unsafe := pass.Options{Unsafe: true, Plain: options.Plain}
		translation, _ = translators[dialect](text, unsafe) // for what the suggestion needs
	}
	// Read as the old dialect, float(x) would stay as it is, but be taken for a function of the host's.
	again, err := translators[dialect](after, options)
	if !isMigrated(after, again, err) || len(again.Needs) > len(translation.Needs) {
		after += " " + workspace.MigratedMark
	}
	p.Edits = pass.Replacing(p.Span, after)
	p.Translation = translation
	return p
}

// translators has the dialects that the settings accept.
var translators = map[pass.Dialect]pass.Translator{
	pass.Govaluate:       translate.Govaluate,
	pass.GovaluateCasbin: translate.GovaluateCasbin,
	pass.Pongo2:          translate.Pongo2,
}

// isMigrated reports whether text is expr already: it is its own translation, or only expr can read it.
func isMigrated(text string, translation pass.Translation, err error) bool {
	if strings.HasSuffix(text, workspace.MigratedMark) {
		return true
	}
	if errors.As(err, new(*ast.SyntaxError)) {
		_, err := expr.Parse(text)
		return err == nil
	}
	return err == nil && translation.Text == text
}

func refuseUntranslated(dialect pass.Dialect, err error) *pass.Refusal {
	if errors.As(err, new(*ast.SyntaxError)) {
		return &pass.Refusal{Cause: string(dialect) + " rejects the text", Detail: err.Error()}
	}
	cause, detail, _ := strings.Cut(err.Error(), ": ")
	return &pass.Refusal{Cause: cause, Detail: detail}
}
