package rewrite

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/internal/lang/evaluate"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
)

// canonical keeps what the cases count as significant: the order of keys, and 1 against 1.0.
func canonical(t *testing.T, encoded json.RawMessage) string {
	value, err := jinja.FromJSON(string(encoded))
	if err != nil {
		t.Fatal(err)
	}
	return jinja.Repr(value)
}

// The library keeps stock expr's answer to x in nil, and gives a range as a list.
func answersWhereAnsibleFails(text, vars string) bool {
	return slices.Contains([][2]string{
		{
			"1 in x",
			`{"x": null}`,
		},
		{"a in b", `{"a": "x", "b": null}`},
		{"a not in b", `{"a": "x", "b": null}`},
		{"range(3)", "{}"},
	}, [2]string{text, vars})
}

func TestJinjaCasesKeepAnsiblesAnswers(t *testing.T) {
	files, _ := filepath.Glob("../testdata/cases/jinja*.jsonl")
	if len(files) == 0 {
		t.Fatal("no cases")
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		var withValue, right int
		for line := range bytes.Lines(data) {
			var c struct {
				Expr, Topic string
				Vars, Want  json.RawMessage
			}
			if err := json.Unmarshal(line, &c); err != nil {
				t.Fatal(err)
			}
			var got json.RawMessage
			translation, err := Translate(Jinja, c.Expr, Options{})
			if err == nil {
				got, err = evaluate.Expression(translation.Library, translation.Text, c.Vars)
			}
			if c.Want == nil {
				if err == nil && !answersWhereAnsibleFails(c.Expr, string(c.Vars)) {
					t.Errorf(
						"%s: %s with %s\n\tis %s\n\tgives %s, but fails in Ansible",
						c.Topic,
						c.Expr,
						c.Vars,
						translation.Text,
						got,
					)
				}
				continue
			}
			withValue++
			switch {
			case err == nil && canonical(t, got) == canonical(t, c.Want):
				right++
			case errors.As(err, new(*SkipError)):
			case err != nil && c.Topic == "arithmetic/big-integer": // an accepted exception, and not a silent one
			default:
				t.Errorf(
					"%s: %s with %s\n\tis %s\n\tgives %s %v\n\twant %s",
					c.Topic,
					c.Expr,
					c.Vars,
					translation.Text,
					got,
					err,
					c.Want,
				)
			}
		}
		t.Logf("%s: %d of %d right", filepath.Base(file), right, withValue)
		if 100*right < 95*withValue {
			t.Errorf("%s: only %d of %d are right", file, right, withValue)
		}
	}
}

func TestJinjaReadsAsAPersonWouldWriteIt(t *testing.T) {
	for text, want := range map[string]string{
		"x is defined and x | length > 0": "defined(x) && len(x) > 0",
		"not enabled | bool":              "!bool(enabled)",
		"'on' if n > 1 else 'off'":        `n > 1 ? "on" : "off"`,
		"users | selectattr('uid', 'gt', 999) | map(attribute='name') | list": "users | filter(.uid > 999) | map(.name)",
		"peers | reject('equalto', me) | list | length > 0":                   "len(peers | filter(# != me)) > 0",
		"(port | default(80)) + 1":                                            "default(port, 80) + 1",
		"host ~ ':' ~ port | string":                                          `str(host) + ":" + str(port)`,
		"users | selectattr('name', 'eq', me) | first | default({})":          `users | filter(.name == me) | first() | default({})`,
		"not a == b":                                       "!(a == b)",
		"x in ('a', 'b')":                                  `x in ["a", "b"]`,
		"a | combine(b, recursive=true)":                   "combine(a, b, named({recursive: true}))",
		"x | community.general.json_query(q)":              `x | plugin("community.general.json_query", q)`,
		"x is not contains(y)":                             `!is(x, "contains", y)`,
		"salt['pillar.get']('a:b', default=1)":             `invoke(salt["pillar.get"], "a:b", named({default: 1}))`,
		"{% macro m() %}a: {{ x | tojson }}{% endmacro %}": "{% macro m() %}a: {{= tojson(x) }}{% endmacro %}",
		"-7 % 3 // 2":                                      "floordiv(mod(-7, 3), 2)",
		"{{- a }}{% for k, v in d.items() if v is truthy %}{# c #}{% endfor %}": "{{-= a }}{%= for k, v in d.items() if truthy(v) %}{# c #}{% endfor %}",
	} {
		if got, err := Translate(Jinja, text, Options{}); err != nil || got.Text != want {
			t.Errorf("%s\n got %s %v\nwant %s", text, got.Text, err, want)
		}
	}
}

// Each comment gives Ansible's answer where s is "<". With plain strings it would be another.
func TestJinjaSkipsMarkupThatActsAsNoStringDoes(t *testing.T) {
	for _, text := range []string{
		"(s | e) + s",                                              // &lt;&lt;
		"s | e | e",                                                // &lt;
		"{% set x = s | e %}{{ x + s }}",                           // &lt;&lt;
		"{% set x | e %}a{% endset %}{{ x + s }}",                  // a&lt;
		"{% set x %}{{ s | e }}{% endset %}{{ x + s }}",            // &lt;&lt;
		"{% with x = s | e %}{{ x + s }}{% endwith %}",             // &lt;&lt;
		"{% for x in [s] | map('e') %}{{ x + s }}{% endfor %}",     // &lt;&lt;
		"{% macro m(x=s | e) %}{{ x + s }}{% endmacro %}{{ m() }}", // &lt;&lt;
		"{% macro m() %}{{ s | e }}{% endmacro %}{{ m() + s }}",    // &lt;&lt;
		"a{{ [s | e] }}",                                           // a[Markup('&lt;')]
	} {
		got, err := Translate(Jinja, text, Options{})
		if skip, ok := errors.AsType[*SkipError](err); !ok || !strings.Contains(skip.Reason, "Markup") {
			t.Errorf("%s gives %s, %v; want a skip", text, got.Text, err)
		}
	}
}
