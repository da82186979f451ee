package lint

import (
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/jinjanames"
	"github.com/varmigrate/varmigrate/internal/kinds"
	"github.com/varmigrate/varmigrate/internal/tree"
)

var nestedTemplate = Rule{
	Name: "nested-template", Severity: Warning, Summary: "A tag inside a string that is passed to a lookup",
	Doc: doc(`
Ansible evaluates such a tag today, with a warning, and takes it for plain text from 2.23. The fix passes the value itself, and joins
text to it with ´~´.`),
	Example: `-- site.yml --
- hosts: all
  vars: {user: deploy}
  tasks:
    - debug: {msg: "{{ lookup('file', 'keys/{{ user }}.pub') }}"}
`,
	run: func(p *pass) {
		p.eachNode(func(site *ansibleSite, e expression, n ast.Node) {
			name, args := tree.Called(n)
			if !jinjanames.IsLookup(name) || len(args) < 2 || e.dialect != inJinja || site.IsConditional() {
				return
			}
			for _, term := range args[1:] {
				terms := []ast.Node{term}
				if list, ok := term.(*ast.List); ok {
					terms = list.Items
				}
				for _, term := range terms {
					if literal, ok := term.(*ast.String); ok {
						checkLookupTerm(p, site, literal)
					}
				}
			}
		}, "lookup", "query", "q(")
	},
}

func checkLookupTerm(p *pass, site *ansibleSite, literal *ast.String) {
	parts, found := embeddedParts(site, literal)
	if !found {
		return
	}
	d := diagnostic{place: site.at(literal.Span), message: "a tag inside a lookup's string is plain text from ansible-core 2.23", advice: "join the parts with ~, without braces"}
	// The tag does not see what a template has set, which the expression around it would.
	if len(parts) > 0 && !strings.Contains(site.value, "{%") {
		d.fix = site.edit(replace(literal, joinParts(parts)))
	}
	p.report(d)
}

// A part of a string is its text or one of its tags, as an operand.
type part struct {
	operand string
	kind    kinds.Kind
}

// embeddedParts reports whether a string holds a tag. It gives no parts if joining them might not give the same text.
func embeddedParts(site *ansibleSite, literal *ast.String) (parts []part, found bool) {
	if !strings.Contains(literal.Value, "{{") {
		return nil, false
	}
	template, err := site.project.Template(literal.Value)
	if err != nil {
		return nil, false
	}
	written := literal.In(site.value)
	quote := written[:1]
	if written != quote+literal.Value+quote || strings.ContainsAny(written, "\\\n") {
		return nil, true
	}
	for _, n := range template.Parts {
		tag, isTag := n.(*ast.Output)
		if text, ok := n.(*ast.Text); ok {
			parts = append(parts, part{quote + text.Value + quote, kinds.Text})
			continue
		}
		if !isTag || tag.Marks != (ast.Marks{}) {
			return nil, true
		}
		next := part{tag.X.Range().In(literal.Value), site.project.kinds.OfTag(site.Site, tag.X)}
		if !isPlain(tag.X) || subjectOf(tag.X) != tag.X {
			next.operand = "(" + next.operand + ")"
		}
		// A template prints nothing for null, and ~ prints None.
		if parts = append(parts, next); next.kind.May(kinds.Null) {
			return nil, true
		}
	}
	return parts, true
}

func joinParts(parts []part) string {
	var operands []string
	for _, p := range parts {
		operands = append(operands, p.operand)
	}
	return strings.Join(operands, " ~ ")
}
