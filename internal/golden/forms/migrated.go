package forms

import (
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/facts"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/parse/jinja"
)

// OfMigrated gives a form to a text that a snapshot of format 1 holds. Those hold what rewrite made of an expression,
// and this form does not depend on the release that made it.
func OfMigrated(text string) string {
	s := speller{text: text, adjust: asMigrated}
	if bare, err := jinja.ParseExpression(text); err == nil && !strings.HasPrefix(text, "{{") {
		return s.expression(bare, false, true)
	}
	// A statement stands there without the rest of its block.
	for _, whole := range []string{text, text + "{% endif %}", text + "{% endfor %}", "{% if 1 %}" + text + "{% endif %}"} {
		template, err := scoped.Parse(whole, jinja.Options{})
		if err != nil {
			continue
		}
		s.text = whole
		s.references = scoped.Reader{IsNamespace: isNamespace}.AllInTemplate(template)
		for _, tag := range jinja.Tags(template) {
			if tag.In(whole) == text {
				return s.tag(tag, true)
			}
		}
	}
	return text
}

var (
	hostFact      = lazy.Regexp(`\bHost\.ansible_\w+`)
	trimmedQuotes = lazy.Regexp(`trim\((trim\([^()]*\)), (?:'"\\''|"\\"'")\)`)
)

// AsFirstRelease respells a migrated text where the release that wrote format 1 migrated otherwise.
func AsFirstRelease(text string) string {
	text = hostFact().ReplaceAllStringFunc(text, func(name string) string {
		if fact := strings.TrimPrefix(name, "Host.ansible_"); facts.IsFact(fact) {
			return "Host.facts." + fact
		}
		return name
	})
	return trimmedQuotes().ReplaceAllString(text, "$1")
}

// isNamespace knows the names that a migration makes up for the files of include_vars.
func isNamespace(name string) bool { return strings.HasSuffix(name, "_vars") }

// asMigrated puts ansible_os_family inside ansible_facts and drops | list, as the first release did.
func asMigrated(n ast.Node) ast.Node {
	if filter, ok := n.(*ast.Filter); ok && filter.Name == "list" {
		return tree.Replace(filter.X, asMigrated)
	}
	if name, ok := n.(*ast.Name); ok {
		if fact, prefixed := strings.CutPrefix(name.Name, "ansible_"); prefixed && facts.IsFact(fact) {
			return &ast.Index{X: &ast.Name{Name: scoped.Facts}, Key: &ast.String{Value: fact}}
		}
	}
	return nil
}
