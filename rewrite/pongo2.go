package rewrite

import (
	"github.com/varmigrate/varmigrate/internal/lang/verify"
	"github.com/varmigrate/varmigrate/parse/jinja"
	"github.com/varmigrate/varmigrate/rewrite/toexpr"
)

// translatePongo2 gives the value of an expression, before pongo2 would print and escape it.
func translatePongo2(text string, options Options) (Translation, error) {
	tree, err := jinja.ParsePongo2(text)
	if err != nil {
		return Translation{}, err
	}
	result, err := toexpr.Pongo2(tree)
	if err != nil {
		return Translation{}, &SkipError{Reason: err.Error()}
	}
	translation := Translation{
		Text:    toexpr.Print(result.Tree, toexpr.Style{}),
		Library: noLibrary,
		Needs:   result.Needs,
		Check:   Executed,
	}
	if result.Library {
		translation.Library = string(Pongo2)
	}
	difference, unchecked := verify.Pongo2(text, tree, translation.Text, result.Library)
	switch {
	case difference != nil:
		return Translation{}, &SkipError{Reason: refuseDifference(difference).String()}
	case unchecked == nil:
		return translation, nil
	case options.Unsafe:
		translation.Check = Rule
		translation.Reason = "nothing could be compared: " + unchecked.Error()
		return translation, nil
	default:
		return Translation{}, &SkipError{
			Reason:     "nothing could be compared: " + unchecked.Error(),
			Suggestion: translation.Text,
		}
	}
}
