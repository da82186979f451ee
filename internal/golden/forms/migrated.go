package forms

import (
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/facts"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/parse/jinja"
)

// OfMigrated gives a form to a text that a snapshot of format 1 holds. Those hold what rewrite made of an expression,
// and this form does not depend on the release that made it.
func OfMigrated(text string) string {
	s := speller{text: text, adjust: insideFacts}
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
		s.references = scoped.Reader{IsNamespace: func(string) bool { return false }}.AllInTemplate(template)
		for _, tag := range jinja.Tags(template) {
			if tag.In(whole) == text {
				return s.tag(tag, true)
			}
		}
	}
	return text
}

// insideFacts spells ansible_os_family as the first release migrated it.
func insideFacts(n ast.Node) ast.Node {
	if name, ok := n.(*ast.Name); ok {
		if fact, prefixed := strings.CutPrefix(name.Name, "ansible_"); prefixed && facts.IsFact(fact) {
			return &ast.Index{X: &ast.Name{Name: scoped.Facts}, Key: &ast.String{Value: fact}}
		}
	}
	return nil
}
