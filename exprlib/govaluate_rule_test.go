package exprlib_test

import (
	"errors"
	"fmt"
	"log"
	"math"
	"os/exec"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/Knetic/govaluate"
	casbin "github.com/casbin/govaluate"

	"github.com/varmigrate/varmigrate/exprlib"
	"github.com/varmigrate/varmigrate/rewrite"
)

func ExampleCompileGovaluate() {
	functions := map[string]exprlib.Function{
		"half": func(arguments ...any) (any, error) { return arguments[0].(float64) / 2, nil },
	}
	rule, err := exprlib.CompileGovaluate(`half(count) > 2 && env in ["prod", "stage"]`, exprlib.Functions(functions))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(rule.Vars())
	fmt.Println(rule.Evaluate(map[string]any{"count": 5, "env": "prod"}))
	// Output:
	// [count env]
	// true <nil>
}

type (
	level   int
	address struct{ Floor uint8 }
	account struct {
		address
		Name string
		Home *address
	}
)

var errLocked = errors.New("locked")

func (account) IsAdmin() bool              { return true }
func (a *account) Upper() string           { return strings.ToUpper(a.Name) }
func (account) Scale(by int8, l level) int { return int(by) * int(l) }
func (account) Balance() (int, error)      { return 0, errLocked }
func (a account) Place() address           { return a.address }

var hostFunctions = map[string]govaluate.ExpressionFunction{
	"size":  func(args ...any) (any, error) { return len(args), nil },
	"show":  func(args ...any) (any, error) { return fmt.Sprintf("%#v", args), nil },
	"len":   func(...any) (any, error) { return "the host's len", nil },
	"sum":   func(...any) (any, error) { return "the host's sum", nil },
	"any":   func(...any) (any, error) { return true, nil },
	"int":   func(...any) (any, error) { return 6.5, nil },
	"date":  func(...any) (any, error) { return 1.0, nil },
	"fail":  func(...any) (any, error) { return nil, errLocked },
	"crash": func(args ...any) (any, error) { return args[5], nil },
}

func hostValues() map[string]any {
	user := account{Name: "ann", address: address{Floor: 2}, Home: &address{Floor: 3}}
	return map[string]any{
		"ints": []any{1, 2}, "floats": []any{1.0, 2.0}, "texts": []string{"a"},
		"intMap": map[string]any{"a": 1}, "floatMap": map[string]any{"a": 1.0},
		"big": int64(1 << 53), "one": 1, "plainUint": uint(3), "small": uint8(3), "huge": uint64(math.MaxUint64),
		"named": level(3), "single": float32(0.1), "wait": time.Second, "pointer": new(3), "none": nil,
		"user": user, "userPointer": &user, "nobody": (*account)(nil), "pattern": regexp.MustCompile("^a"),
		"count": 2, "nil": 3, "not": true, "let": "x", "a-b": 4, "$env": 5, "env": "b",
	}
}

// translations gives both forms of a rule.
func translations(t testing.TB, dialect rewrite.Dialect, text string) (forms []string) {
	t.Helper()
	for _, plain := range []bool{false, true} {
		translation, err := rewrite.Translate(dialect, text, rewrite.Options{Plain: plain})
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		forms = append(forms, translation.Text)
	}
	return forms
}

func mustCompile(t testing.TB, text string, options ...exprlib.RuleOption) *exprlib.Rule {
	t.Helper()
	rule, err := exprlib.CompileGovaluate(text, options...)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return rule
}

func TestRulesHaveNoneOfTheKnownDifferences(t *testing.T) {
	local := time.Local
	time.Local = time.FixedZone("east", 5*60*60)
	t.Cleanup(func() { time.Local = local })
	for _, text := range []string{
		"big + 1 == big", "big * big", "huge", "huge >> 1", "big & 7 | 1",
		"ints == floats", "ints != floats", "intMap == floatMap", "ints == (1, 2)", "floats == (1, 2)",
		"one in ints", "one in floats", "'a' in texts", "one in (ints, 5)", "one in (floats, 5)",
		"size(ints) == 2", "size(ints)", "none ?? size(ints)", "size(ints) + 1", "size(ints) in (1, 2)",
		"plainUint == 3", "plainUint", "plainUint > 1", "named == 3", "named", "named * 2", "wait > 1", "pointer == 3",
		"'n=' + named", "'n=' + wait", "'n=' + big", "'n=' + none", "-small ** 2", "small - 4", "single", "single == 0.1",
		"user.IsAdmin", "user.IsAdmin()", "user.Floor", "user.Home.Floor + 1", "user.Place.Floor", "user.Scale(2.5, 3)",
		"user.Upper", "userPointer.Upper", "userPointer.Name", "user.Balance", "user.Missing", "nobody.Name", "one.Name",
		"missing", "missing ?? 1", "missing == none", "one > 1 && missing", "one == 1 && missing", "none", "none == one",
		"not ? none : 2", "count > 1", "nil + 1", "not && true", "let + 'y'", "[a-b] * 2", "[$env]", "'abc' =~ pattern",
		"show(ints)", "show(ints, one)", "show(none)", "show()", "show(named, single)", "show((1, 2), 3)", "fail()",
		"len(let)", "sum(1, 2, 3)", "any(1)", "env in ('a', 'b', 'c')", "any(1) && env in ('a', 'b', 'c')",
		"int(one) > 6", "int(one) & 3", "one & 3", "date(1) < '2024-01-02'", "'2024-01-02 03:04'", "'2024-01-02T03:04:05Z'",
	} {
		old, err := govaluate.NewEvaluableExpressionWithFunctions(text, hostFunctions)
		if err != nil {
			t.Fatal(err)
		}
		want, failure := old.Evaluate(hostValues())
		for _, form := range translations(t, rewrite.Govaluate, text) {
			rule := mustCompile(t, form, exprlib.Functions(hostFunctions))
			got, err := rule.Evaluate(hostValues())
			if (err == nil) != (failure == nil) || err == nil && !reflect.DeepEqual(got, want) {
				t.Errorf("%s as %s gives %#v, %v; govaluate gives %#v, %v", text, form, got, err, want, failure)
			}
			if !reflect.DeepEqual(rule.Vars(), old.Vars()) {
				t.Errorf("%s as %s has the variables %q; govaluate says %q", text, form, rule.Vars(), old.Vars())
			}
		}
	}
}

func TestCasbinRules(t *testing.T) {
	for _, text := range []string{"one in ints", "intMap.a + 1", "intMap.b", "env in ('b')", "1 | 2 & 0", "small in (3)"} {
		old, err := casbin.NewEvaluableExpression(text)
		if err != nil {
			t.Fatal(err)
		}
		want, failure := old.Evaluate(hostValues())
		for _, form := range translations(t, rewrite.GovaluateCasbin, text) {
			got, err := mustCompile(t, form, exprlib.Casbin()).Eval(casbin.MapParameters(hostValues()))
			if (err == nil) != (failure == nil) || got != want {
				t.Errorf("%s as %s gives %#v, %v; casbin's fork gives %#v, %v", text, form, got, err, want, failure)
			}
		}
	}
}

// lazyParameters notes the names that it is asked for.
type lazyParameters struct{ asked []string }

func (p *lazyParameters) Get(name string) (any, error) {
	p.asked = append(p.asked, name)
	if name == "locked" {
		return nil, errLocked
	}
	return govaluate.MapParameters(hostValues()).Get(name)
}

func TestExprRunsWhatGovaluateHadNoWordsFor(t *testing.T) {
	for _, c := range []struct {
		text  string
		want  any
		asked string
	}{
		{`lower("A") + env`, "ab", "env"},
		{`abs(one - 3)`, 2.0, "one"},
		{`ints[one] == 2 and not (one in ints)`, true, "ints one one ints"},
		{`one not in floats`, false, "one floats"},
		{`env startsWith "a" && locked`, false, "env"},
		{`filter(ints, # > one || # < count)[0]`, 1.0, "ints one count one"},
		{`let x = $env["a-b"]; x > 9 && locked`, false, "a-b"},
		{`now() - wait < now()`, true, "wait"},
		{`0 < abs(count) < 3`, true, "count count"},
		{`none?.a ?? "d"`, "d", "none"},
		{`upper(show(one)) + trim($env.len())`, "[]INTERFACE {}{1}the host's len", "one"},
		{`float("1.5") * 2`, 3.0, ""},
		{`true ? nil : 1`, nil, ""},
		{`[[1], 2]`, []any{[]any{1.0}, 2.0}, ""},
	} {
		var parameters lazyParameters
		got, err := mustCompile(t, c.text, exprlib.Functions(hostFunctions)).Eval(&parameters)
		if asked := strings.Join(parameters.asked, " "); err != nil || !reflect.DeepEqual(got, c.want) || asked != c.asked {
			t.Errorf("%s gives %#v, %v after asking for %q; want %#v after %q", c.text, got, err, asked, c.want, c.asked)
		}
	}
	got := mustCompile(t, `let n = 1; upper(a) + $env["b-c"] + string(n)`).Vars()
	if !slices.Equal(got, []string{"a", "b-c"}) {
		t.Errorf("Vars gives %q", got)
	}
}

func TestRulesGiveTheHostsErrors(t *testing.T) {
	for _, text := range []string{
		"locked", "1 + locked", "locked.A", "fail()", "user.Balance()", "abs(locked)", "abs(fail())",
	} {
		got, err := mustCompile(t, text, exprlib.Functions(hostFunctions)).Eval(&lazyParameters{})
		if got != nil || !errors.Is(err, errLocked) {
			t.Errorf("%s gives %v, %v", text, got, err)
		}
	}
}

func TestRulesFailWithoutPanicking(t *testing.T) {
	for text, want := range map[string]string{
		"missing":               `there is no parameter "missing"`,
		"abs(missing)":          `there is no parameter "missing"`,
		"crash()":               "index out of range",
		"ints in [1, ints]":     "uncomparable",
		"env > 1":               "> takes two numbers or two strings, not string and float64",
		"one && true":           "&& takes two bools, not float64 and bool",
		`"a" in texts`:          "in takes a []any, not []string",
		`env matches "(" + env`: "missing closing )",
		"user.Scale(none, 1)":   "user.Scale: argument 1 is nil, not int8",
		"user.Scale(1)":         "cannot take 1 arguments",
		"user.address":          "exports no such field or method",
		"nobody.Name":           "nobody.Name: nil has no field Name",
	} {
		_, err := mustCompile(t, text, exprlib.Functions(hostFunctions)).Evaluate(hostValues())
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s fails with %v; want %q", text, err, want)
		}
	}
	if _, err := mustCompile(t, "a").Eval(nil); err == nil {
		t.Error("a has a value without parameters")
	}
}

func TestCompileGovaluateRefuses(t *testing.T) {
	functions := map[string]exprlib.Function{"float": hostFunctions["size"], "widen": hostFunctions["size"]}
	for text, want := range map[string]string{
		"":                 "unexpected token EOF",
		"a =~ 'b'":         "(1:",
		"a && tax(b)":      "there is no function tax (1:6)",
		`a matches "("`:    "missing closing )",
		"keys($env)":       "$env must have a name written after it",
		`upper(1, 2)`:      "too many arguments",
		"float(price) * n": "write $env.float for yours, or ::float for the other",
		"widen(a)":         "write $env.widen for yours, or give yours another name",
	} {
		_, err := exprlib.CompileGovaluate(text, exprlib.Functions(functions))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q fails with %v; want %q", text, err, want)
		}
	}
	for text, want := range map[string]any{
		"::float(one) * 2":        2.0,
		"$env.float(5, 5)":        2,
		"float(one) == one":       false,
		"float(::float(one) * 2)": 1,
	} {
		if got, err := mustCompile(t, text, exprlib.Functions(functions)).Evaluate(hostValues()); got != want {
			t.Errorf("%s gives %#v, %v; want %#v", text, got, err, want)
		}
	}
}

func TestRulesAreSafeForConcurrentUse(t *testing.T) {
	rule := mustCompile(t, `[shared, n, nil ?? upper(s)]`)
	shared := append(make([]any, 0, 8), "first")
	var group sync.WaitGroup
	for n := range 8 {
		group.Go(func() {
			for range 100 {
				got, err := rule.Evaluate(map[string]any{"shared": shared, "n": n, "s": "a"})
				if want := []any{"first", float64(n), "A"}; !reflect.DeepEqual(got, want) {
					t.Errorf("got %v, %v; want %v", got, err, want)
				}
				rule.Vars()[0] = "changed"
			}
		})
	}
	group.Wait()
	if rule.Vars()[0] != "shared" || shared[:2][1] != nil {
		t.Errorf("a run changed the rule or its input: %v, %v", rule.Vars(), shared[:2])
	}
}

func TestProgramsDoNotLinkGovaluate(t *testing.T) {
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	unwanted := regexp.MustCompile(`(?m)^github\.com/\w+/govaluate$|/parse/legacy$|/rewrite$|/internal/(pass|config)$`)
	if found := unwanted.FindAll(listing, -1); found != nil {
		t.Errorf("exprlib imports %s", found)
	}
}
