package rewrite

import (
	"errors"

	"github.com/varmigrate/varmigrate/internal/pass"
	"github.com/varmigrate/varmigrate/internal/pass/driver"
)

// A Dialect is a language that can be translated to expr.
type Dialect string

// The dialects.
const (
	// ArgoWhen is the when of an Argo workflow. Its translation is the whole new value, tags included.
	ArgoWhen Dialect = "argo-when"
	// Fasttemplate is text with {{tags}}. Its translation is one expression that builds the text.
	Fasttemplate Dialect = "fasttemplate"
	// Govaluate is github.com/Knetic/govaluate.
	Govaluate Dialect = "govaluate"
	// GovaluateCasbin is its fork github.com/casbin/govaluate.
	GovaluateCasbin Dialect = "govaluate-casbin"
	// Jinja is an expression of Jinja2 as Ansible evaluates it, or a text with Jinja's tags.
	Jinja Dialect = "jinja"
	// Pongo2 is an expression of github.com/flosch/pongo2, or a template with its tags.
	Pongo2 Dialect = "pongo2"
)

// AnsibleConstruct is the dialect of a site that is no expression, such as a set_fact task.
const AnsibleConstruct Dialect = "ansible"

// Dialects lists the dialects that [Translate] reads.
func Dialects() []Dialect {
	var dialects []Dialect
	for _, dialect := range driver.Dialects() {
		dialects = append(dialects, Dialect(dialect))
	}
	return dialects
}

// A Translation is an expression in expr.
type Translation struct {
	Text string
	// Library names what Text needs at run time beside stock expr. It is "none" if nothing.
	Library string
	// Plain is set if Text is in govaluate's plain form, which only exprlib.CompileGovaluate runs exactly.
	// If Library is govaluate-casbin, that needs the option exprlib.Casbin.
	Plain bool
	// Needs names the functions, filters, tests and lookups that the host must supply.
	Needs []string
	Check Check
	// Reason is set if only a part could be translated exactly, and says why. Suggestion may then hold the rest.
	Reason, Suggestion string
}

// A SkipError says that an expression is valid but has no translation that is sure to keep its behaviour.
type SkipError struct {
	Reason string
	// Suggestion, if there is one, is a translation that may differ. [Options.Unsafe] accepts it.
	Suggestion string
}

func (e *SkipError) Error() string { return e.Reason }

// Translate translates one expression. The error is a [*github.com/varmigrate/varmigrate/ast.SyntaxError]
// if the old engine would reject it, and a [*SkipError] if it cannot be translated exactly.
func Translate(dialect Dialect, text string, options Options) (Translation, error) {
	chosen, err := options.validated()
	if err != nil {
		return Translation{}, err
	}
	translator, err := driver.Translator(pass.Dialect(dialect))
	if err != nil {
		return Translation{}, err
	}
	t, err := translator(text, chosen)
	if skip, ok := errors.AsType[*pass.SkipError](err); ok {
		err = &SkipError{Reason: skip.Reason, Suggestion: skip.Suggestion}
	}
	return Translation{
		Text:       t.Text,
		Library:    t.Library,
		Plain:      t.Plain,
		Needs:      t.Needs,
		Check:      Check(t.Check),
		Reason:     t.Reason,
		Suggestion: t.Suggestion,
	}, err
}
