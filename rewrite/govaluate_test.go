package rewrite

import (
	"encoding/json"
	"errors"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/evaluate"
	"github.com/varmigrate/varmigrate/internal/pass"
)

// govaluateJSON decodes a value so that 15 and 15.0 differ, but not 1e+06 and 1000000.0.
func govaluateJSON(t *testing.T, data []byte) any {
	var items []json.RawMessage
	if data[0] == '[' && json.Unmarshal(data, &items) == nil {
		var list []any
		for _, item := range items {
			list = append(list, govaluateJSON(t, item))
		}
		return list
	}
	var value any
	if err := json.Unmarshal(data, &value); err != nil {
		t.Fatal(err)
	}
	if number, ok := value.(float64); ok && !strings.ContainsAny(string(data), ".eE") {
		return int(number)
	}
	return value
}

// govaluateHugeInteger finds a variable beyond 2^53.
var govaluateHugeInteger = regexp.MustCompile(`: (9007199254740993|\d{17,})[,}]`)

func TestGovaluateCases(t *testing.T) {
	local := time.Local
	time.Local = time.UTC // the answers were recorded in UTC
	t.Cleanup(func() { time.Local = local })
	lines, err := os.ReadFile("../testdata/cases/govaluate.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	var valued, right, rules, plain, rightWithoutLibrary int
	for line := range strings.Lines(string(lines)) {
		var c struct {
			Expr, Topic string
			Vars, Want  json.RawMessage
		}
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			t.Fatal(err)
		}
		translation, err := Translate(Govaluate, c.Expr, Options{})
		if c.Want == nil {
			continue
		}
		gives := func(library string) bool {
			got, err := evaluate.Expression(library, translation.Text, c.Vars)
			return err == nil && reflect.DeepEqual(govaluateJSON(t, got), govaluateJSON(t, c.Want))
		}
		valued++
		switch {
		case errors.As(err, new(*SkipError)):
			t.Logf("skipped %s: %v", c.Expr, err)
		case err == nil && gives(translation.Library):
			right++
		case err == nil && govaluateHugeInteger.Match(c.Vars):
			t.Logf("accepted exception: %s with %s", c.Expr, c.Vars)
		default:
			t.Errorf("%s became %s (%v), which with %s does not give %s", c.Expr, translation.Text, err, c.Vars, c.Want)
		}
		if strings.HasPrefix(c.Topic, "rule-") {
			rules++
			if translation.Library == pass.NoLibrary {
				plain++
			}
			if err == nil && gives(pass.NoLibrary) {
				rightWithoutLibrary++
			}
		}
	}
	t.Logf(
		"%d of %d right; of %d rules, %d need no library and %d are right without one",
		right,
		valued,
		rules,
		plain,
		rightWithoutLibrary,
	)
	if rules == 0 || right*100 < valued*95 || plain*100 < rules*90 {
		t.Error("too few")
	}
}

func TestGovaluateSpelling(t *testing.T) {
	for _, c := range []struct {
		dialect              Dialect
		text, after, library string
	}{
		{Govaluate, `[cpu-load] > 0.9 && host =~ '^db'`, `$env["cpu-load"] > 0.9 && host matches "^db"`, "none"},
		{Govaluate, `-a ** 2`, `(-a) ** 2`, "none"},
		{Govaluate, `price * qty`, `float(price) * qty`, "none"},
		{Govaluate, `price * qty + 1 > 100`, `price * qty + 1 > 100`, "none"},
		{Govaluate, `cpu > 90 ? cpu : 0`, `cpu > 90 ? float(cpu) : 0.0`, "none"},
		{Govaluate, `float * count`, `::float($env["float"]) * $env["count"]`, "none"},
		{Govaluate, `kg / (height * height) >= 25`, `kg / (height * height) >= 25`, "none"},
		{Govaluate, `code in (301, 404)`, `code in [301, 404]`, "none"},
		{Govaluate, `env in ('a', 'b', 'c')`, `any(["a", "b", "c"], # == env)`, "none"},
		{Govaluate, `n % 3 == 0`, `n == 3 * int(n / 3)`, "none"},
		{Govaluate, `n % 100 < 10`, `n % 100 < 10`, "govaluate"},
		{Govaluate, `region + '/' + env`, `region + "/" + env`, "govaluate"},
		{Govaluate, `at > '2024-01-02'`, `at > ::date("2024-01-02", "2006-01-02", "Local").Unix()`, "none"},
		{Govaluate, `user.Age >= 18 && user.Has('x')`, `user.Age >= 18 && user.Has("x")`, "none"},
		{Govaluate, `!user.Has('a', 'b', 'c', 'd', 'e')`, `!user.Has("a", "b", "c", "d", "e")`, "none"},
		{Govaluate, `keyMatch(path, rule) && contains(s, 2)`, `keyMatch(path, rule) && $env.contains(s, 2.0)`, "none"},
		{Govaluate, `1 | 2 & 0 == 0`, `bitand(bitor(1, 2), 0) == 0`, "none"},
		{GovaluateCasbin, `1 | 2 & 0 == 0`, `bitor(1, bitand(2, 0)) == 0`, "none"},
		{GovaluateCasbin, `r.sub in ('a') && r.id in ids`, `r.sub == "a" && r.id in ids`, "none"},
		{GovaluateCasbin, `at > '2024-01-02T03:04:05Z'`, `at > "2024-01-02T03:04:05Z"`, "none"},
	} {
		got, err := Translate(c.dialect, c.text, Options{})
		if err != nil || got.Text != c.after || got.Library != c.library || got.Check != Executed {
			t.Errorf("%s: got %+v, %v; want %s with %s", c.text, got, err, c.after, c.library)
		}
	}
}

func TestGovaluateRejectionsAreSyntaxErrors(t *testing.T) {
	for _, text := range []string{"", "a>-1", `a\`, "user.name", "f(1) + f"} {
		if _, err := Translate(Govaluate, text, Options{}); !errors.As(err, new(*ast.SyntaxError)) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
