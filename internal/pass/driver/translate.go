package driver

import (
	argopasses "github.com/varmigrate/varmigrate/internal/argo/passes"
	"github.com/varmigrate/varmigrate/internal/lang/translate"
	"github.com/varmigrate/varmigrate/internal/pass"
)

var translators = []struct {
	dialect   pass.Dialect
	translate pass.Translator
}{
	{pass.ArgoWhen, argopasses.TranslateWhen},
	{pass.Fasttemplate, argopasses.TranslateFasttemplate},
	{pass.Govaluate, translate.Govaluate},
	{pass.GovaluateCasbin, translate.GovaluateCasbin},
	{pass.Jinja, translate.Jinja},
	{pass.Pongo2, translate.Pongo2},
}

// Dialects lists the dialects that have a translator.
func Dialects() []pass.Dialect {
	var dialects []pass.Dialect
	for _, t := range translators {
		dialects = append(dialects, t.dialect)
	}
	return dialects
}

// Translator finds the translator of a dialect.
func Translator(dialect pass.Dialect) (pass.Translator, error) {
	var names []string
	for _, t := range translators {
		if t.dialect == dialect {
			return t.translate, nil
		}
		names = append(names, string(t.dialect))
	}
	return nil, unknownName("dialect", string(dialect), names)
}
