package rewrite

import (
	"errors"

	"github.com/varmigrate/varmigrate/internal/lang/gosource"
	"github.com/varmigrate/varmigrate/internal/source"
)

var goLiteralsPass = Pass{
	Name: "go-literals",
	Doc:  "suggest expr for the strings that Go source passes to govaluate; never edits",
}

var callMustChange = refuse("the Go code must change with the text, from govaluate's constructor to expr.Compile")

func suggestForGo(file *source.File) fileResult {
	literals, err := gosource.Literals(file)
	result := fileResult{err: err}
	for _, literal := range literals {
		site := Site{File: file.Path, Dialect: Govaluate, Status: Skipped, Before: literal.Text, Manual: true}
		if literal.Casbin {
			site.Dialect = GovaluateCasbin
		}
		site.Line, site.Column = file.Position(literal.Offset)
		why := callMustChange
		translation, err := Translate(site.Dialect, literal.Text, Options{})
		if err != nil {
			why = refuseUntranslated(site.Dialect, err)
		}
		site.Reason = why.String()
		site.Cause = why.cause
		site.Suggestion = translation.Text
		site.Library = translation.Library
		site.Needs = translation.Needs
		if skip, ok := errors.AsType[*SkipError](err); ok {
			site.Suggestion = skip.Suggestion
		}
		result.sites = append(result.sites, site)
	}
	return result
}
