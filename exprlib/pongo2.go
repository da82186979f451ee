package exprlib

import (
	"github.com/expr-lang/expr"
	engine "github.com/flosch/pongo2/v6"

	"github.com/varmigrate/varmigrate/internal/lang/pongo2"
)

// Pongo2 returns the library for expressions that were translated from pongo2, with its built-in filters.
//
// Run the program with the map that was the template's context, functions included. A name that it lacks is nil.
// The host's own filters, which a translation calls as x | plugin("name", arg), are those that it has registered
// with pongo2.RegisterFilter.
func Pongo2() expr.Option { return pongo2.Option(pongo2.Settings{}) }

// Pongo2String prints a result as pongo2 would with autoescape off: True, 2.500000, and nothing for nil.
// Escape it before writing it into HTML.
func Pongo2String(value any) string { return pongo2.String(value) }

// Pongo2Template compiles a template whose tags were translated, such as {{= upper(name) }}. Call it in place of
// set.FromString, and execute the result as before. The set may be pongo2.DefaultSet.
func Pongo2Template(set *engine.TemplateSet, text string) (*engine.Template, error) {
	return pongo2.Template(set, text)
}
