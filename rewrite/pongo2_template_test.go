package rewrite_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/flosch/pongo2/v6"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/exprlib"
	"github.com/varmigrate/varmigrate/rewrite"
)

type page struct{}

func (page) Title() string       { return "<title>" }
func (page) Body() *pongo2.Value { return pongo2.AsSafeValue("<p>") }

func TestPongo2TemplatesPrintWhatPongo2Does(t *testing.T) {
	values := []any{
		nil, true, 0, 7, 2.5, "", "<É & 'b'>", []any{}, []any{2, "<", nil, 1.0}, []string{"b", "a"},
		map[string]any{"k": "<v>"},
	}
	for _, text := range []string{
		`<a href="{{ a }}">it's {{ a|upper }} {{a|length}} {{ a == b }} {{ 7 / 2 }} {{ missing }}</a>`,
		`{{ a|safe }} {{ a|safe|lower }} {{ a|e }} {{ a|safe + b }} {{ a|safe + b|safe }} {{ a|default:b|safe }}`,
		`{% autoescape off %}{{ a }}{{ f(a) }}{% autoescape on %}{{ a }}{% endautoescape %}{% endautoescape %}{{ b }}`,
		`{{ f(a)|safe }} {{ f(a)|escape|safe }} {{ a|truncatechars_html:4|safe }}`,
		"\n x \n{{- a -}} \n {%- if a -%} y {%- endif %} {{-1}} {# {{ it's #} z\r\n",
		`{% verbatim %}{{ a|b }}{{= a }}{% endverbatim %}{{ a }}{% comment %}{% now %}{{ a b }}{% endcomment %}{{ b }}`,
		`{% if a and b or a %}1{% elif not a %}2{% else %}3{% endif %}{%if(a|length)%}4{%endif%}`,
		`{% for x in a reversed %}{{ forloop.Counter }}{{ x }}{{ x == 2 }}{{ x|default_if_none:"-" }}` +
			`{% if not forloop.Last %},{% endif %}{% empty %}none{% endfor %}{{ x }}`,
		`{% for len, v in a sorted %}{{ len|length }}{{ v }}{% for a in b %}{{ forloop.Parentloop.Counter0 }}` +
			`{{ a }}{% endfor %}{% endfor %}`,
		`{% with a=b b=a c = a == "x=y" %}{{ a }}{{ b }}{{ c }}{% endwith %}{{ a }}`,
		`{% with a|length as n " as x" as max %}{{ n / 2 }}{{ max }}{% endwith %}`,
		`{% set s = a|safe %}{{ s }}{% if b %}{% set a = 1 %}{% endif %}{% for x in b %}{% set a = x %}{% endfor %}{{ a }}`,
		`{{ "}} %} \" \\" }}{{ 'a"b' }}{% spaceless %}<p> {{ a }} </p> <p>{% endspaceless %}`,
		`{% set m = marked %}{{ m }}{% with p=page.Body %}{{ p }}{% endwith %}`,
		`{{ marked }} {{ page.Body }} {{ page.Title }} {% with t=page.Title %}{{ t|upper }}{% endwith %}`,
	} {
		translation, err := rewrite.Translate(rewrite.Pongo2, text, rewrite.Options{})
		if err != nil {
			t.Errorf("%s: %v", text, err)
			continue
		}
		again, err := rewrite.Translate(rewrite.Pongo2, translation.Text, rewrite.Options{})
		if err != nil || again.Text != translation.Text || translation.Text == text {
			t.Errorf("%s gives %s, and then %s (%v)", text, translation.Text, again.Text, err)
		}
		before := pongo2.Must(pongo2.FromString(text))
		after := pongo2.Must(exprlib.Pongo2Template(pongo2.DefaultSet, translation.Text))
		var compared int
		for _, a := range values {
			for _, b := range values {
				context := pongo2.Context{
					"a":      a,
					"b":      b,
					"f":      func(x *pongo2.Value) *pongo2.Value { return pongo2.AsSafeValue("<" + x.String()) },
					"marked": pongo2.AsSafeValue("<b>"),
					"page":   page{},
				}
				want, ok := renderedByPongo2(before, context)
				if !ok {
					continue
				}
				compared++
				if got, err := after.Execute(context); err != nil || got != want {
					t.Fatalf("%s with %#v and %#v: got %q (%v), want %q", translation.Text, a, b, got, err, want)
				}
			}
		}
		if compared < len(values) {
			t.Errorf("%s: only %d inputs could be compared", text, compared)
		}
	}
}

// renderedByPongo2 also reports false if pongo2 panics, as it does when it compares two lists.
func renderedByPongo2(template *pongo2.Template, context pongo2.Context) (text string, ok bool) {
	defer func() { _ = recover() }()
	text, err := template.Execute(context)
	return text, err == nil
}

func TestPongo2TemplatesThatAreRefused(t *testing.T) {
	for _, c := range []struct {
		text, want string
		rejected   bool
	}{
		{"a\n {% include 'b' %}", "only {{ }} and the tags if, for, with, set", false},
		{"a\n {% macro m() %}{% endmacro %}", "2:2: {% macro m() %}", false},
		{"a {{ l|random }}", "cannot be checked: 1:3: {{ l|random }}", false},
		{"{{ a|markdown|default:b }}", "marked as safe HTML", false},
		{"{% set a = f() %}", "marked as safe HTML", false},
		{"a\n{{ b|add:-1 }}", "2:10: expected a name or a literal", true},
		{"{{ a\n}}", "1:1: expected this tag", true},
		{"{# a\n#}", "1:1: expected #}", true},
		{"a\n{% endif %}", "2:1: pongo2 rejects this line", true},
		{"{% for %}{% endfor %}", "1:1: pongo2 rejects this line", true},
		{"{{ a %}", "1:1: pongo2 rejects this line", true},
		{"{{}}", "1:3: expected a value", true},
	} {
		_, err := rewrite.Translate(rewrite.Pongo2, c.text, rewrite.Options{})
		if err == nil || !strings.Contains(err.Error(), c.want) || errors.As(err, new(*ast.SyntaxError)) != c.rejected {
			t.Errorf("%q: got %v, want %s", c.text, err, c.want)
		}
	}
}
