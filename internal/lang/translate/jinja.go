package translate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/pass"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/parse/jinja"
	"github.com/varmigrate/varmigrate/rewrite/toexpr"
)

// Jinja takes an expression or, failing that, a text with tags, whose translation is the text with expr tags.
func Jinja(text string, _ pass.Options) (pass.Translation, error) {
	translation := pass.Translation{Library: "jinja", Check: pass.Rule}
	var edits []source.Edit
	skip := func(err error) error {
		if refused, ok := errors.AsType[*toexpr.JinjaError](err); ok {
			return &pass.SkipError{Reason: fmt.Sprintf("%s: %s", refused.Reason, refused.At.In(text))}
		}
		return err
	}
	replace := func(n ast.Node) error {
		translated, needs, err := toexpr.FromJinja(n)
		if err != nil {
			return skip(err)
		}
		translation.Needs = append(translation.Needs, needs...)
		edits = append(edits, pass.Replacing(n.Range(), toexpr.Print(translated, toexpr.Style{}))...)
		return nil
	}
	tree, err := jinja.ParseExpression(text)
	switch {
	case err == nil:
		if err := replace(tree); err != nil {
			return pass.Translation{}, err
		}
		translation.Text = edits[0].Text
		return translation, nil
	case !strings.Contains(text, "{{") && !strings.Contains(text, "{%") && !strings.Contains(text, "{#"):
		return pass.Translation{}, err
	}
	template, err := jinja.ParseTemplate(text, jinja.Options{})
	if err != nil {
		return pass.Translation{}, err
	}
	if err := toexpr.CheckJinjaMarkup(template); err != nil {
		return pass.Translation{}, skip(err)
	}
	for _, tag := range jinja.Tags(template) {
		if tag.Marks.Expr || tag.FiltersBlock() {
			continue
		}
		edits = append(edits, pass.Replacing(tag.SignAt(), "=")...)
		for _, n := range tag.Exprs {
			if err := replace(n); err != nil {
				return pass.Translation{}, err
			}
		}
	}
	slices.Sort(translation.Needs)
	translation.Text = pass.MustApply(text, edits)
	translation.Needs = slices.Compact(translation.Needs)
	return translation, nil
}
