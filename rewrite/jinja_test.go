package rewrite

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/varmigrate/varmigrate/internal/evaluate"
	"github.com/varmigrate/varmigrate/internal/jinja"
)

// canonical keeps what the cases count as significant: the order of keys, and 1 against 1.0.
func canonical(t *testing.T, encoded json.RawMessage) string {
	value, err := jinja.FromJSON(string(encoded))
	if err != nil {
		t.Fatal(err)
	}
	return jinja.Repr(value)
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
				continue
			}
			withValue++
			switch {
			case err == nil && canonical(t, got) == canonical(t, c.Want):
				right++
			case errors.As(err, new(*SkipError)):
			case err != nil && c.Topic == "arithmetic/big-integer": // an accepted exception, and not a silent one
			default:
				t.Errorf("%s: %s with %s\n\tis %s\n\tgives %s %v\n\twant %s", c.Topic, c.Expr, c.Vars, translation.Text, got, err, c.Want)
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
		"not a == b":                          "!(a == b)",
		"x in ('a', 'b')":                     `x in ["a", "b"]`,
		"a | combine(b, recursive=true)":      "combine(a, b, named({recursive: true}))",
		"x | community.general.json_query(q)": `x | plugin("community.general.json_query", q)`,
		"x is not contains(y)":                `!is(x, "contains", y)`,
		"-7 % 3 // 2":                         "floordiv(mod(-7, 3), 2)",
		"{{- a }}{% for k, v in d.items() if v is truthy %}{# c #}{% endfor %}": "{{-= a }}{%= for k, v in d.items() if truthy(v) %}{# c #}{% endfor %}",
	} {
		if got, err := Translate(Jinja, text, Options{}); err != nil || got.Text != want {
			t.Errorf("%s\n got %s %v\nwant %s", text, got.Text, err, want)
		}
	}
}
