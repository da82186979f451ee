package govaluate_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	knetic "github.com/Knetic/govaluate"
	casbin "github.com/casbin/govaluate"
	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/types"
	"pgregory.net/rapid"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/govaluate"
	"github.com/varmigrate/varmigrate/internal/seeded"
	"github.com/varmigrate/varmigrate/parse/legacy"
	"github.com/varmigrate/varmigrate/rewrite/toexpr"
)

// These tests use the rules alone, with values of their own, so the executed check can hide nothing from them.

type user struct {
	Age  int
	Name string
}

func (user) Twice(n int) int          { return 2 * n }
func (u user) Greet(to string) string { return u.Name + to }

func describe(args ...any) (any, error) { return fmt.Sprintf("%#v", append([]any{}, args...)), nil }

var (
	numbers = []any{0, 1, 2, 3, -4, 7, -6, 1000000, 0.0, 1.0, 2.5, -0.5, 7.0, int64(5), uint8(200)}
	texts   = []any{"", "a", "abc", "1", "true", "<nil>"}
	truths  = []any{true, false}
	lists   = []any{[]any{}, []any{1, 2, 7}, []any{1.0, 2.5, "a"}, []any{"", nil, true}}
	mixed   = slices.Concat(numbers, texts, truths, truths, lists, []any{nil, nil, nil, nil})
	pools   = map[string][]any{
		"a": numbers, "b": numbers, "a-b": numbers, "float": numbers, "count": numbers, "s": texts, "type": texts,
		"p": truths, "not": truths, "l": lists, "v": mixed, "w": mixed,
	}
	names = slices.Sorted(maps.Keys(pools))
)

func drawVariables(random *rand.Rand) map[string]any {
	variables := map[string]any{"u": user{Age: random.IntN(5), Name: "ann"}, "m": map[string]any{"k": random.IntN(5)}}
	for _, name := range names {
		pool := pools[name]
		if random.IntN(8) == 0 {
			pool = mixed
		}
		variables[name] = pool[random.IntN(len(pool))]
	}
	return variables
}

type grammar struct {
	*rand.Rand
	casbin bool
}

func (g grammar) pick(from ...string) string { return from[g.IntN(len(from))] }

// expression makes text that mostly has the given kind, with few brackets, so that grouping is tested too.
func (g grammar) expression(kind govaluate.Kinds, depth int) string {
	if kind == govaluate.Anything || g.IntN(30) == 0 {
		kind = []govaluate.Kinds{govaluate.Number, govaluate.Number, govaluate.String, govaluate.Bool, govaluate.Bool, govaluate.List}[g.IntN(6)]
	}
	of := func(kind govaluate.Kinds) string {
		text := g.expression(kind, depth-1-g.IntN(2))
		if strings.Contains(text, " ") && g.IntN(3) > 0 {
			return "(" + text + ")"
		}
		return text
	}
	switch form := g.IntN(12); {
	case depth <= 0:
		return g.leaf(kind)
	case form == 0:
		return of(govaluate.Bool) + " ? " + of(kind) + g.pick(" : ", " : ", " ?? ") + of(kind)
	case form == 1:
		return g.pick("v", "w", of(kind), of(govaluate.Bool)+" ? "+of(kind)) + g.pick(" ?? "+of(kind), " ?? "+of(kind), "")
	case kind == govaluate.List:
		return "(" + of(govaluate.Anything) + ", " + of(govaluate.Anything) + ")"
	case kind == govaluate.String && form == 2:
		return "describe(" + of(govaluate.Anything) + g.pick("", ", "+of(govaluate.Anything)) + ")"
	case kind == govaluate.String:
		return g.pick(of(kind)+" + "+of(govaluate.Anything), of(govaluate.Anything)+" + "+of(kind))
	case kind == govaluate.Number && form == 2:
		return g.pick("-(", "~(", "(u.Twice(") + of(kind) + ")"
	case kind == govaluate.Number:
		return of(kind) + " " + g.pick("+", "+", "-", "*", "*", "/", "%", "**", "&", "|", "^", "<<", ">>") + " " + of(kind)
	case form < 4:
		return of(kind) + g.pick(" && ", " || ") + g.pick("", "!") + of(kind)
	case form < 6:
		return of(govaluate.Anything) + g.pick(" == ", " != ") + of(govaluate.Anything)
	case form == 6:
		return of(govaluate.Number) + g.pick(" == ", " != ", " % 3 == ") + of(govaluate.Number)
	case form < 9:
		both := []govaluate.Kinds{govaluate.Number, govaluate.Number, govaluate.String}[g.IntN(3)]
		return of(both) + g.pick(" < ", " <= ", " > ", " >= ") + of(both)
	case form == 9:
		return of(govaluate.String) + g.pick(" =~ ", " !~ ") + g.pick("'^a'", `'\\d$'`, "s", "'a' + s")
	default:
		return of(govaluate.Anything) + g.pick(" in ", " IN ") + of(govaluate.List)
	}
}

func (g grammar) leaf(kind govaluate.Kinds) string {
	switch {
	case g.IntN(8) == 0:
		return g.pick("v", "w")
	case kind == govaluate.Number && g.IntN(12) == 0:
		return g.pick(
			"('2024-01-02')",
			"('3:04PM')",
			"('2024-01-02T03:04:05+02:00')",
			"('2024-01-02T03:04Z')",
			"('Mon Jan  2 15:04:05 UTC 2006')",
			"0x1F",
		)
	case kind == govaluate.Number && g.casbin && g.IntN(12) == 0:
		return "m.k"
	case kind == govaluate.Number:
		return g.pick(
			"a",
			"b",
			"a",
			"b",
			"-a",
			"[a-b]",
			"float",
			"count",
			"u.Age",
			"0",
			"1",
			"2",
			"3",
			"-4",
			"0.1",
			"2.5",
			"1000000",
		)
	case kind == govaluate.String:
		return g.pick("s", "s", "type", "u.Name", "(u.Greet('x'))", "''", "'a'", `"1"`, `'it\'s\n'`, "'é'")
	case kind == govaluate.List:
		return g.pick("l", "l", "(1, 2)", "('a', '')", "('a', '1', 'true')", "('a')", "((1, 7), a)")
	default:
		return g.pick("p", "p", "not", "true", "false")
	}
}

func attempt(run func() (any, error)) (value any, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return run()
}

// original compiles text with the real engine. It gives nil if that rejects it.
func original(text string, fork bool) func(map[string]any) (any, error) {
	compiled, err := attempt(func() (any, error) {
		if fork {
			return casbin.NewEvaluableExpressionWithFunctions(
				text,
				map[string]casbin.ExpressionFunction{"describe": describe},
			)
		}
		return knetic.NewEvaluableExpressionWithFunctions(text, map[string]knetic.ExpressionFunction{"describe": describe})
	})
	if err != nil {
		return nil
	}
	engine := compiled.(interface {
		Evaluate(map[string]any) (any, error)
	})
	return func(variables map[string]any) (any, error) {
		return attempt(func() (any, error) { return engine.Evaluate(variables) })
	}
}

func same(a, b any) bool {
	switch a := a.(type) {
	case float64:
		b, ok := b.(float64)
		return ok && (a == b || math.IsNaN(a) && math.IsNaN(b))
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, same)
	default:
		return reflect.DeepEqual(a, b)
	}
}

func beyondExactIntegers(text string, tree ast.Node, fork bool, variables map[string]any) bool {
	return slices.ContainsFunc(ast.All[ast.Node](tree), func(n ast.Node) bool {
		part := original(n.Range().In(text), fork)
		if part == nil {
			return false
		}
		value, _ := part(variables)
		number, _ := value.(float64)
		return math.Abs(number) >= 1<<53 && !math.IsInf(number, 0)
	})
}

type tally struct{ expressions, rejected, skipped, skippedWithResult, compared, excused int }

func (n *tally) compare(t *rapid.T, g grammar) {
	text := g.expression(govaluate.Anything, 1+g.IntN(4))
	text += strings.Repeat(")", strings.Count(text, "(")-strings.Count(text, ")"))
	n.expressions++
	parse := legacy.ParseGovaluate
	if g.casbin {
		parse = legacy.ParseCasbin
	}
	tree, err := parse(text)
	old := original(text, g.casbin)
	if (old == nil) != (err != nil) {
		t.Fatalf("%s: the engine accepts it: %t; we say %v", text, old != nil, err)
	}
	if err != nil {
		n.rejected++
		return
	}
	translation, problem := govaluate.Translate(tree, g.casbin)
	if problem != nil {
		n.skipped++
		if _, err := old(drawVariables(g.Rand)); err == nil {
			n.skippedWithResult++
		}
		return
	}
	after := toexpr.Print(translation.Tree, toexpr.Style{})
	compile := func(env any) (func(map[string]any) (any, error), error) {
		options := []expr.Option{expr.Env(env)}
		if translation.Library {
			options = append(options, govaluate.Library())
		}
		program, err := expr.Compile(after, options...)
		return func(env map[string]any) (any, error) { return expr.Run(program, env) }, err
	}
	declared := types.Map{"u": types.Any, "m": types.Any, "describe": types.Any}
	for _, name := range names {
		declared[name] = types.Any
	}
	// A variable called float is provided for only if the expression reads it.
	readsFloat := strings.Contains(text, "float")
	if !readsFloat {
		delete(declared, "float")
	}
	untyped, compileErr := compile(declared)
	for turn := range 12 {
		variables := drawVariables(g.Rand)
		if strings.Contains(after, ") ** ") { // (-a) ** 2 with an unsigned a is a listed exception
			for name, value := range variables {
				if small, ok := value.(uint8); ok {
					variables[name] = int(small)
				}
			}
		}
		want, err := old(variables)
		if err != nil {
			continue
		}
		if compileErr != nil {
			t.Fatalf("%s\nbecame %s\n%v", text, after, compileErr)
		}
		variables["describe"] = govaluate.Function(describe)
		if !readsFloat {
			delete(variables, "float")
		}
		run := untyped
		if turn%4 == 0 {
			if typed, err := compile(variables); err == nil {
				run = typed
			}
		}
		n.compared++
		switch got, err := run(variables); {
		case err == nil && same(want, got):
		case err == nil && beyondExactIntegers(text, tree, g.casbin, variables):
			n.excused++
		default:
			t.Fatalf("%s\nbecame %s\nwith %v on turn %d: got %#v, %v; want %#v", text, after, variables, turn, got, err, want)
		}
	}
}

func TestAgreesWithTheRealEngines(t *testing.T) {
	for name, fork := range map[string]bool{"Knetic": false, "casbin": true} {
		t.Run(name, func(t *testing.T) {
			var n tally
			seeded.Check(t, 3_000, func(t *rapid.T) {
				// rapid favours small numbers, so a single one as the seed would repeat many expressions.
				var seed [32]byte
				copy(seed[:], rapid.SliceOfN(rapid.Byte(), 8, 8).Draw(t, "seed"))
				n.compare(t, grammar{rand.New(rand.NewChaCha8(seed)), fork})
			})
			t.Logf("%+v", n)
			if n.skippedWithResult*20 > n.expressions || n.compared < 4*n.expressions {
				t.Error("too little was compared")
			}
		})
	}
}
