package govaluate_test

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	knetic "github.com/Knetic/govaluate"
	casbin "github.com/casbin/govaluate"
	"pgregory.net/rapid"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/govaluate"
	"github.com/varmigrate/varmigrate/internal/lang/govaluate/rule"
	"github.com/varmigrate/varmigrate/internal/seeded"
	"github.com/varmigrate/varmigrate/parse/legacy"
	"github.com/varmigrate/varmigrate/rewrite/toexpr"
)

// These tests run both forms through package rule, on the Go values that stock expr treats otherwise than govaluate.

type (
	celsius float64
	label   string
)

func (u user) Years() int16 { return int16(u.Age) }

func (u *user) Checked() (string, error) {
	if u.Age == 0 {
		return "", errors.New("too young")
	}
	return u.Name, nil
}

var (
	oddNumbers = []any{
		int8(-128), int16(3), int32(7), int64(1<<53 + 1), math.MaxInt64, uint16(2), uint32(1), uint64(math.MaxUint64),
		float32(0.1), math.Copysign(0, -1), math.Inf(1), math.NaN(), 1e300,
	}
	oddValues = []any{
		uint(3), uintptr(1), celsius(1), label("a"), time.Second, new(7), new("a"), (*int)(nil), regexp.MustCompile("^a"),
		[]any{1.0, 2.0, 7.0}, []any{1, 2, 7}, []any{uint8(1), float32(2.5), []any{1}}, []any(nil), []string{"a"},
		map[string]any{"a": 1}, map[string]any{"a": 1.0}, user{Age: 1},
	}
)

func drawOddVariables(random *rand.Rand) map[string]any {
	variables := drawVariables(random)
	if random.IntN(2) == 0 {
		variables["u"] = new(variables["u"].(user))
	}
	for _, name := range names {
		isMixed := name == "v" || name == "w"
		switch roll := random.IntN(40); {
		case roll == 0:
			delete(variables, name)
		case roll < 3, roll < 12 && isMixed:
			variables[name] = oddValues[random.IntN(len(oddValues))]
		case roll < 16 && (isMixed || pools[name][0] == 0):
			variables[name] = oddNumbers[random.IntN(len(oddNumbers))]
		}
	}
	return variables
}

// oddTerms replace some of the grammar's own.
var oddTerms = [][2]string{
	{"count", "size(l)"},
	{"count", "sum(a, b, 1)"},
	{"u.Age", "u.Years"},
	{"u.Name", "u.Checked"},
	{"u.Name", "(u.Checked())"},
	{"1000000", "9007199254740993"},
	{"describe", "contains"},
	{"type", "[nil]"},
}

// A recorder is a host that notes what it is asked.
type recorder struct {
	variables map[string]any
	asked     []string
}

func (r *recorder) Get(name string) (any, error) {
	r.asked = append(r.asked, name)
	return knetic.MapParameters(r.variables).Get(name)
}

func recordedFunctions[F ~rule.Function](r *recorder) map[string]F {
	functions := map[string]F{}
	count := func(args ...any) (any, error) { return len(args), nil }
	for name, f := range map[string]rule.Function{"describe": describe, "contains": describe, "size": count, "sum": count} {
		functions[name] = func(args ...any) (any, error) {
			r.asked = append(r.asked, name+"()")
			return f(args...)
		}
	}
	return functions
}

// compileOriginal gives the variables of a text that the real engine accepts, and a function that runs it.
func compileOriginal(t *rapid.T, text string, fork bool, host *recorder) ([]string, func() (any, error)) {
	if fork {
		old, err := casbin.NewEvaluableExpressionWithFunctions(text, recordedFunctions[casbin.ExpressionFunction](host))
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		return old.Vars(), func() (any, error) { return old.Eval(host) }
	}
	old, err := knetic.NewEvaluableExpressionWithFunctions(text, recordedFunctions[knetic.ExpressionFunction](host))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return old.Vars(), func() (any, error) { return old.Eval(host) }
}

// twoTexts finds x in ('a', 'b'), whose default form cannot be told from x == 'a' || x == 'b'.
var twoTexts = regexp.MustCompile(`== "[^ ]*" \|\| \S+ == "`)

// sumAsPattern finds s =~ 'a' + n. govaluate compiles the 'a' first, and then fails unless n is a string.
var sumAsPattern = regexp.MustCompile(`~ '[^ ]*' \+`)

type ruleTally struct{ expressions, results, failures, resultsInPlaceOfFailures int }

func (n *ruleTally) compare(t *rapid.T, g grammar, plain bool) {
	text := g.expression(govaluate.Anything, 1+g.IntN(4))
	text += strings.Repeat(")", strings.Count(text, "(")-strings.Count(text, ")"))
	for _, pair := range oddTerms {
		if g.IntN(3) == 0 {
			text = strings.ReplaceAll(text, pair[0], pair[1])
		}
	}
	parse := legacy.ParseGovaluate
	if g.casbin {
		parse = legacy.ParseCasbin
	}
	translate := govaluate.Translate
	if plain {
		translate = govaluate.Plain
	}
	tree, err := parse(text)
	if err != nil {
		return
	}
	translation, problem := translate(tree, g.casbin)
	if problem != nil {
		return
	}
	n.expressions++
	after := toexpr.Print(ast.Unparen(translation.Tree), toexpr.Style{})
	host := &recorder{}
	wantVars, old := compileOriginal(t, text, g.casbin, host)
	fresh, err := rule.Compile(after, rule.Options{Functions: recordedFunctions[rule.Function](host), Casbin: g.casbin})
	if err != nil {
		t.Fatalf("%s\nbecame %s\n%v", text, after, err)
	}
	sameNames := slices.Equal[[]string]
	if !plain && twoTexts.MatchString(after) {
		sameNames = func(a, b []string) bool {
			return slices.Equal(slices.Compact(slices.Clone(a)), slices.Compact(slices.Clone(b)))
		}
	}
	if !sameNames(fresh.Vars(), wantVars) {
		t.Fatalf("%s\nbecame %s\nVars gives %q, want %q", text, after, fresh.Vars(), wantVars)
	}
	for range 12 {
		*host = recorder{variables: drawOddVariables(g.Rand)}
		want, failure := attempt(old)
		wantAsked := host.asked
		host.asked = nil
		got, err := fresh.Eval(host)
		switch {
		case failure == nil:
			n.results++
		case err == nil:
			n.resultsInPlaceOfFailures++
		default:
			n.failures++
		}
		// In the default form float(x) may fail sooner than the operator around it, and string(x) joins with anything.
		if failure != nil &&
			(sumAsPattern.MatchString(text) || !plain && (err != nil || strings.Contains(after, "string("))) {
			continue
		}
		if (err == nil) != (failure == nil) ||
			err == nil && fmt.Sprintf("%T %#[1]v", got) != fmt.Sprintf("%T %#[1]v", want) ||
			!sameNames(host.asked, wantAsked) {
			t.Fatalf("%s\nbecame %s\nwith %#v\ngot %#v, %v after %q\nwant %#v, %v after %q",
				text, after, host.variables, got, err, host.asked, want, failure, wantAsked)
		}
	}
}

func TestRulesAgreeWithTheRealEngines(t *testing.T) {
	forks := map[string]bool{"Knetic": false, "casbin": true}
	for _, name := range slices.Sorted(maps.Keys(forks)) {
		for form, plain := range map[string]bool{"default": false, "plain": true} {
			t.Run(name+"/"+form, func(t *testing.T) {
				var n ruleTally
				seeded.Check(t, 2_000, func(t *rapid.T) {
					var seed [32]byte
					copy(seed[:], rapid.SliceOfN(rapid.Byte(), 8, 8).Draw(t, "seed"))
					n.compare(t, grammar{rand.New(rand.NewChaCha8(seed)), forks[name]}, plain)
				})
				t.Logf("%+v", n)
				if n.expressions == 0 || n.results < 4*n.expressions {
					t.Error("too little was compared")
				}
			})
		}
	}
}
