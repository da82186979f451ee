// Package translate turns one expression of govaluate, pongo2 or Jinja into expr: it parses, converts, prints and
// checks. Each function is a [pass.Translator].
package translate

import (
	"fmt"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/govaluate"
	"github.com/varmigrate/varmigrate/internal/lang/verify"
	"github.com/varmigrate/varmigrate/internal/pass"
	"github.com/varmigrate/varmigrate/parse/legacy"
	"github.com/varmigrate/varmigrate/rewrite/toexpr"
)

// Govaluate translates an expression of github.com/Knetic/govaluate.
func Govaluate(text string, options pass.Options) (pass.Translation, error) {
	return checkedGovaluate(text, false, options)
}

// GovaluateCasbin translates an expression of the fork github.com/casbin/govaluate.
func GovaluateCasbin(text string, options pass.Options) (pass.Translation, error) {
	return checkedGovaluate(text, true, options)
}

func checkedGovaluate(text string, casbin bool, options pass.Options) (pass.Translation, error) {
	draft, err := draftGovaluate(text, casbin, options)
	if err != nil {
		return pass.Translation{}, err
	}
	return acceptGovaluate(draft, options)
}

// draftGovaluate translates by rule alone.
func draftGovaluate(text string, casbin bool, options pass.Options) (verify.Govaluate, error) {
	parse := legacy.ParseGovaluate
	if casbin {
		parse = legacy.ParseCasbin
	}
	tree, err := parse(text)
	if err != nil {
		return verify.Govaluate{}, err
	}
	translate := govaluate.Translate
	if options.Plain {
		translate = govaluate.Plain
	}
	translation, problem := translate(tree, casbin)
	switch {
	case problem == nil:
	case problem.Start == problem.End:
		return verify.Govaluate{}, &pass.SkipError{Reason: fmt.Sprintf("%s: %s", problem.Cause, problem.Detail)}
	default:
		return verify.Govaluate{}, &pass.SkipError{
			Reason: fmt.Sprintf("%s: %s (%s)", problem.Cause, problem.In(text), problem.Detail),
		}
	}
	after := toexpr.Print(ast.Unparen(translation.Tree), toexpr.Style{})
	return verify.Govaluate{Before: text, After: after, Tree: tree, Casbin: casbin, Translation: translation}, nil
}

// govaluateLibrary names the library with which eval gives the original's result.
func govaluateLibrary(draft verify.Govaluate) string {
	switch t := draft.Translation; {
	case !t.Library && !t.Plain:
		return pass.NoLibrary
	case t.FindsInts || t.Plain && draft.Casbin:
		return string(pass.GovaluateCasbin)
	default:
		return string(pass.Govaluate)
	}
}

func acceptGovaluate(draft verify.Govaluate, options pass.Options) (pass.Translation, error) {
	translation := pass.Translation{
		Text:    draft.After,
		Library: govaluateLibrary(draft),
		Plain:   draft.Translation.Plain,
		Needs:   draft.Translation.Functions(),
	}
	const unchecked = "the original fails on every input that was tried, so nothing could be compared"
	switch difference, answered, err := draft.Check(); {
	case err != nil:
		return pass.Translation{}, ast.Errorf(draft.Before, ast.Span{End: len(draft.Before)}, "%v", err)
	case difference != nil:
		return pass.Translation{}, &pass.SkipError{Reason: pass.RefuseDifference(difference).String()}
	case answered:
		translation.Check = pass.Executed
	case options.Unsafe:
		translation.Reason = unchecked
	default:
		return pass.Translation{}, &pass.SkipError{Reason: unchecked, Suggestion: draft.After}
	}
	return translation, nil
}
