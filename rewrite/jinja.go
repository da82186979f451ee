package rewrite

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/parse/jinja"
	"github.com/varmigrate/varmigrate/rewrite/toexpr"
)

// translateJinja takes an expression or, failing that, a text with tags, whose translation is the text with expr tags.
func translateJinja(text string, _ Options) (Translation, error) {
	translation := Translation{Library: "jinja", Check: Rule}
	var edits []source.Edit
	skip := func(err error) error {
		if refused, ok := errors.AsType[*toexpr.JinjaError](err); ok {
			return &SkipError{Reason: fmt.Sprintf("%s: %s", refused.Reason, refused.At.In(text))}
		}
		return err
	}
	replace := func(n ast.Node) error {
		translated, needs, err := toexpr.FromJinja(n)
		if err != nil {
			return skip(err)
		}
		translation.Needs = append(translation.Needs, needs...)
		edits = append(edits, replacing(n.Range(), toexpr.Print(translated, toexpr.Style{}))...)
		return nil
	}
	tree, err := jinja.ParseExpression(text)
	switch {
	case err == nil:
		if err := replace(tree); err != nil {
			return Translation{}, err
		}
		translation.Text = edits[0].Text
		return translation, nil
	case !strings.Contains(text, "{{") && !strings.Contains(text, "{%") && !strings.Contains(text, "{#"):
		return Translation{}, err
	}
	template, err := jinja.ParseTemplate(text, jinja.Options{})
	if err != nil {
		return Translation{}, err
	}
	if err := toexpr.CheckJinjaMarkup(template); err != nil {
		return Translation{}, skip(err)
	}
	for _, tag := range jinja.Tags(template) {
		if tag.Marks.Expr || tag.FiltersBlock() {
			continue
		}
		edits = append(edits, replacing(tag.SignAt(), "=")...)
		for _, n := range tag.Exprs {
			if err := replace(n); err != nil {
				return Translation{}, err
			}
		}
	}
	slices.Sort(translation.Needs)
	translation.Text = mustApply(text, edits)
	translation.Needs = slices.Compact(translation.Needs)
	return translation, nil
}
