package rewrite

import (
	"fmt"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/govaluate"
	"github.com/varmigrate/varmigrate/internal/lang/verify"
	"github.com/varmigrate/varmigrate/parse/legacy"
	"github.com/varmigrate/varmigrate/rewrite/toexpr"
)

func translateGovaluate(text string, options Options) (Translation, error) {
	return checkedGovaluate(text, false, options)
}

func translateGovaluateCasbin(text string, options Options) (Translation, error) {
	return checkedGovaluate(text, true, options)
}

func checkedGovaluate(text string, casbin bool, options Options) (Translation, error) {
	draft, err := draftGovaluate(text, casbin)
	if err != nil {
		return Translation{}, err
	}
	return acceptGovaluate(draft, options)
}

// draftGovaluate translates by rule alone.
func draftGovaluate(text string, casbin bool) (verify.Govaluate, error) {
	parse := legacy.ParseGovaluate
	if casbin {
		parse = legacy.ParseCasbin
	}
	tree, err := parse(text)
	if err != nil {
		return verify.Govaluate{}, err
	}
	translation, problem := govaluate.Translate(tree, casbin)
	switch {
	case problem == nil:
	case problem.Start == problem.End:
		return verify.Govaluate{}, &SkipError{Reason: fmt.Sprintf("%s: %s", problem.Cause, problem.Detail)}
	default:
		return verify.Govaluate{}, &SkipError{
			Reason: fmt.Sprintf("%s: %s (%s)", problem.Cause, problem.In(text), problem.Detail),
		}
	}
	after := toexpr.Print(ast.Unparen(translation.Tree), toexpr.Style{})
	return verify.Govaluate{Before: text, After: after, Tree: tree, Casbin: casbin, Translation: translation}, nil
}

func acceptGovaluate(draft verify.Govaluate, options Options) (Translation, error) {
	translation := Translation{Text: draft.After, Library: noLibrary, Needs: draft.Translation.Functions()}
	if draft.Translation.Library {
		translation.Library = string(Govaluate)
	}
	const unchecked = "the original fails on every input that was tried, so nothing could be compared"
	switch difference, answered, err := draft.Check(); {
	case err != nil:
		return Translation{}, ast.Errorf(draft.Before, ast.Span{End: len(draft.Before)}, "%v", err)
	case difference != nil:
		return Translation{}, &SkipError{Reason: refuseDifference(difference).String()}
	case answered:
		translation.Check = Executed
	case options.Unsafe:
		translation.Reason = unchecked
	default:
		return Translation{}, &SkipError{Reason: unchecked, Suggestion: draft.After}
	}
	return translation, nil
}
