package whitespace

import (
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/parse/jinja"
)

func TestNeverValidNamesTheTagThatStrips(t *testing.T) {
	const state = "motd:\n  file.managed:\n    - name: /etc/motd\n"
	for text, want := range map[string]string{
		state + "{%- for t in ['a'] -%}\n{{ t }}:\n  group.present\n{% endfor %}\n":           "{%- for t in ['a'] -%}",
		state + "    {%- if a -%}\n    - user: root\n    {%- endif %}\n":                      "{%- if a -%}",
		state + "{% if a %}\n    - user: a\n{%- else -%}\n    - user: b\n{% endif %}\n":       "{%- else -%}",
		state + "{#- why -#}\nissue:\n  file.absent\n":                                        "{#- why -#}",
		"{% for t in ts -%}\n{{ t }}:\n  group.present:\n    - system: true\n{%- endfor %}\n": "{% for t in ts -%}",
		state + "{% for t in ts -%}\n{{ t }}:\n  group.present\n{% endfor %}\n":               "",
		state + "    - text: {% for t in ts -%}\n {{ t }}\n {%- endfor %}\n":                  "",
		state + "{%- if a -%}\n{{ more_states() }}\n{% endif %}\n":                            "",
		"{% for t in ts %}{% if loop.first %}a:{% endif %} {{ t }}{% endfor %}\n":             "",
	} {
		for _, text := range []string{text, strings.ReplaceAll(text, "\n", "\r\n")} {
			template, err := jinja.ParseTemplate(text, jinja.Options{})
			if err != nil {
				t.Fatal(err)
			}
			invalid, found := NeverValid(text, template)
			if got := invalid.Stripper.In(text); got != want || found != (want != "") {
				t.Errorf("%q: got %q in %+v, want %q", text, got, invalid, want)
			}
		}
	}
}
