package translate

import (
	"github.com/varmigrate/varmigrate/internal/lang/pongo2"
	"github.com/varmigrate/varmigrate/internal/lang/verify"
	"github.com/varmigrate/varmigrate/internal/pass"
	"github.com/varmigrate/varmigrate/parse/jinja"
	"github.com/varmigrate/varmigrate/rewrite/toexpr"
)

// Pongo2 takes an expression or, failing that, a template, whose translation is the template with expr tags.
func Pongo2(text string, options pass.Options) (pass.Translation, error) {
	if pongo2.IsTemplate(text) {
		return pongo2Template(text, options)
	}
	return pongo2Expression(text, options)
}

// pongo2Expression gives the value of an expression, before pongo2 would print and escape it.
func pongo2Expression(text string, options pass.Options) (pass.Translation, error) {
	tree, err := jinja.ParsePongo2(text)
	if err != nil {
		return pass.Translation{}, err
	}
	result, err := toexpr.Pongo2(tree)
	if err != nil {
		return pass.Translation{}, &pass.SkipError{Reason: err.Error()}
	}
	translation := pass.Translation{
		Text:    toexpr.Print(result.Tree, toexpr.Style{}),
		Library: pass.NoLibrary,
		Needs:   result.Needs,
		Check:   pass.Executed,
	}
	if result.Library {
		translation.Library = string(pass.Pongo2)
	}
	difference, unchecked := verify.Pongo2(text, tree, translation.Text, result.Library)
	switch {
	case difference != nil:
		return pass.Translation{}, &pass.SkipError{Reason: pass.RefuseDifference(difference).String()}
	case unchecked == nil:
		return translation, nil
	case options.Unsafe:
		translation.Check = pass.Rule
		translation.Reason = "nothing could be compared: " + unchecked.Error()
		return translation, nil
	default:
		return pass.Translation{}, &pass.SkipError{
			Reason:     "nothing could be compared: " + unchecked.Error(),
			Suggestion: translation.Text,
		}
	}
}
