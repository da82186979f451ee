package ansible

import (
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lazy"
)

var otherDelimiters = lazy.Regexp(`_(string|prefix)\b`)

// Header returns the #jinja2: line that starts a template or a value, or "".
func Header(text string) string {
	if !strings.HasPrefix(strings.TrimPrefix(text, "\ufeff"), "#jinja2:") {
		return ""
	}
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// choosesDelimiters reports whether the first line of a value says what its tags look like.
func choosesDelimiters(value string) bool {
	header := Header(value)
	return header != "" && otherDelimiters().MatchString(header)
}

// WholeTemplate parses the text of a template file, once.
func (p *Project) WholeTemplate(text string) (*ast.Template, error) {
	result := p.parse(text, WholeFile)
	template, _ := result.tree.(*ast.Template)
	return template, result.err
}
