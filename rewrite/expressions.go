package rewrite

import (
	"errors"
	"strings"
	"unicode"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/workspace"
	"github.com/varmigrate/varmigrate/parse/expr"
)

var expressionsPass = Pass{
	Name: "expressions",
	Doc:  "translate the govaluate and pongo2 values that the setting expressions points at",
}

// planExpressions decides for each scalar that the settings name.
func planExpressions(all []*workspace.Placed) []scalarPlan {
	var plans []scalarPlan
	type rule struct {
		dialect Dialect
		text    string
	}
	known := map[rule]proposal{} // files repeat their rules
	for _, placed := range all {
		key := rule{Dialect(placed.Dialects[0]), placed.Scalar.Value}
		p, ok := known[key]
		if !ok {
			p = proposeExpression(key.dialect, key.text)
			known[key] = p
		}
		switch {
		case len(placed.Dialects) > 1:
			p = proposal{Span: p.Span, dialect: p.dialect, refusal: refuse("the settings give this value two dialects")}
		case placed.Shared && len(p.edits) > 0:
			p.refusal = refuse("an anchor shares the text with a place that the settings do not name")
		}
		plans = append(plans, scalarPlan{placed.Scalar, []proposal{p}})
	}
	return plans
}

func proposeExpression(dialect Dialect, value string) proposal {
	text := strings.TrimSpace(value)
	start := len(value) - len(strings.TrimLeftFunc(value, unicode.IsSpace))
	p := proposal{Span: ast.Span{Start: start, End: start + len(text)}, dialect: dialect}
	translation, err := Translate(dialect, text, Options{})
	if isMigrated(text, translation, err) {
		p.current = true
		p.translation = translation
		return p
	}
	after := translation.Text
	if err != nil {
		p.refusal = refuseUntranslated(dialect, err)
		skip, ok := errors.AsType[*SkipError](err)
		if !ok || skip.Suggestion == "" {
			return p
		}
		after = skip.Suggestion
		translation, _ = Translate(dialect, text, Options{Unsafe: true}) // for what the suggestion needs
	}
	// Read as the old dialect, float(x) would stay as it is, but be taken for a function of the host's.
	if again, err := Translate(
		dialect,
		after,
		Options{},
	); !isMigrated(after, again, err) ||
		len(again.Needs) > len(translation.Needs) {
		after += " " + workspace.MigratedMark
	}
	p.edits = replacing(p.Span, after)
	p.translation = translation
	return p
}

// isMigrated reports whether text is expr already: it is its own translation, or only expr can read it.
func isMigrated(text string, translation Translation, err error) bool {
	if strings.HasSuffix(text, workspace.MigratedMark) {
		return true
	}
	if errors.As(err, new(*ast.SyntaxError)) {
		_, err := expr.Parse(text)
		return err == nil
	}
	return err == nil && translation.Text == text
}

func refuseUntranslated(dialect Dialect, err error) *refusal {
	if errors.As(err, new(*ast.SyntaxError)) {
		return &refusal{string(dialect) + " rejects the text", err.Error()}
	}
	cause, detail, _ := strings.Cut(err.Error(), ": ")
	return &refusal{cause, detail}
}
