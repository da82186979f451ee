package rewrite_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/evaluate"
	"github.com/varmigrate/varmigrate/rewrite"
)

func TestPongo2RecordedCases(t *testing.T) {
	data, err := os.ReadFile("../testdata/cases/pongo2.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	var right int
	for line := range bytes.Lines(data) {
		var c struct {
			Expr, Topic string
			Vars        json.RawMessage
			Want        *string
		}
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		var value json.RawMessage
		translation, err := rewrite.Translate(rewrite.Pongo2, c.Expr, rewrite.Options{})
		if _, rejected := errors.AsType[*ast.SyntaxError](err); rejected != (c.Want == nil && c.Topic == "syntax") {
			t.Errorf("%s: got the error %v", line, err)
		}
		if err == nil {
			value, err = evaluate.Expression("pongo2", translation.Text, c.Vars)
		}
		var got string
		switch {
		case c.Want == nil && err == nil:
			t.Errorf("%s: %s gives %s, and should fail", line, translation.Text, value)
		case c.Want == nil:
		case err != nil || json.Unmarshal(value, &got) != nil || got != *c.Want:
			t.Errorf("%s: %s gives %s, %v", line, translation.Text, value, err)
		default:
			right++
		}
	}
	t.Logf("%d cases with a value are right", right)
}

func TestPongo2Spelling(t *testing.T) {
	for _, c := range [][3]string{
		{`country <> "US"`, `country != "US"`, "none"},
		{`nick|default_if_none:"n/a"`, `nick ?? "n/a"`, "none"},
		{`2 ^ 3 ^ 2`, `2 ** 3 ** 2`, "none"},
		{`user.age >= 18`, `user.age >= 18`, "pongo2"},
		{`hour >= 9 and hour < 17 and not dry_run`, `hour >= 9 && hour < 17 && !dry_run`, "pongo2"},
		{`p and q or r`, `p && (truthy(q) || truthy(r))`, "pongo2"},
		{`not ("ops" in groups)`, `"ops" not in groups`, "pongo2"},
		{`items|length > 0`, `len(items) > 0`, "pongo2"},
		{`id % 2 == 0`, `id % 2 == 0`, "pongo2"},
		{`id == 1`, `same(id, 1)`, "pongo2"},
		{`total * (1 + tax / 100.0)`, `total * (1 + tax / 100.0)`, "pongo2"},
		{`uptime / 60`, `div(uptime, 60)`, "pongo2"},
		{`email|split:"@"|last`, `email | split("@") | last()`, "pongo2"},
		{`title|title`, `title(title)`, "pongo2"},
		{`max - min`, `$env["max"] - $env["min"]`, "pongo2"},
		{`at|date:"2006"`, `format_time(at, "2006")`, "pongo2"},
		{`name|slugify:2`, `name | plugin("slugify", 2)`, "pongo2"},
		{`len(a) + title(a)`, `$env.len(a) + $env.title(a)`, "pongo2"},
	} {
		got, err := rewrite.Translate(rewrite.Pongo2, c[0], rewrite.Options{})
		if err != nil || got.Text != c[1] || got.Library != c[2] || got.Check != rewrite.Executed {
			t.Errorf("%s: got %+v, %v; want %s with %s", c[0], got, err, c[1], c[2])
		}
	}
}

func TestPongo2Skips(t *testing.T) {
	for text, want := range map[string]string{
		`l|random`:             "no fixed result",
		`pongo2.version`:       "describes the engine",
		"'\xff'":               "not UTF-8",
		`l.0()`:                "cannot call",
		`a % 0`:                "divide by zero",
		`a|center:99999999999`: "too large",
		`"\\"` + strings.Repeat("|addslashes", 60): "too large",
	} {
		_, err := rewrite.Translate(rewrite.Pongo2, text, rewrite.Options{})
		if skip, ok := errors.AsType[*rewrite.SkipError](err); !ok || !strings.Contains(skip.Reason, want) {
			t.Errorf("%s: got %v, want a skip with %q", text, err, want)
		}
	}
}
