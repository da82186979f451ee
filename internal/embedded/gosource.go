package embedded

import (
	"errors"

	"github.com/varmigrate/varmigrate/internal/lang/gosource"
	"github.com/varmigrate/varmigrate/internal/pass"
	"github.com/varmigrate/varmigrate/internal/source"
)

// GoLiterals is the pass for Go source.
var GoLiterals = pass.Pass{
	Name: "go-literals",
	Doc:  "suggest expr for the strings that Go source passes to govaluate; never edits",
}

var callMustChange = pass.Refuse(
	"the Go code must change with the text, from govaluate's constructor to exprlib.CompileGovaluate",
)

// SuggestForGo reports each string that a file passes to govaluate, with its translation as a suggestion.
func SuggestForGo(file *source.File, plain bool) pass.FileResult {
	literals, err := gosource.Literals(file)
	result := pass.FileResult{Err: err}
	for _, literal := range literals {
		site := pass.Site{
			File:    file.Path,
			Dialect: pass.Govaluate,
			Status:  pass.Skipped,
			Before:  literal.Text,
			Manual:  true,
		}
		if literal.Casbin {
			site.Dialect = pass.GovaluateCasbin
		}
		site.Line, site.Column = file.Position(literal.Offset)
		why := callMustChange
		translation, err := translators[site.Dialect](literal.Text, pass.Options{Plain: plain})
		if err != nil {
			why = refuseUntranslated(site.Dialect, err)
		}
		site.Reason = why.String()
		site.Cause = why.Cause
		site.Suggestion = translation.Text
		site.Library = translation.Library
		site.Plain = translation.Plain
		site.Needs = translation.Needs
		if skip, ok := errors.AsType[*pass.SkipError](err); ok {
			site.Suggestion = skip.Suggestion
		}
		result.Sites = append(result.Sites, site)
	}
	return result
}
