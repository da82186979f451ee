package verify

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"

	knetic "github.com/Knetic/govaluate"
	casbin "github.com/casbin/govaluate"
	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/types"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/govaluate"
	"github.com/varmigrate/varmigrate/internal/lang/govaluate/rule"
)

const (
	govaluateBudget = 240
	// Compiling costs far more than running, so only the first few inputs also get a program typed for them.
	govaluateTypedBudget = 4
	// Looking for large numbers compiles every part anew, which takes quadratic time.
	govaluateLongestExcused = 2000
)

// A Govaluate is a translation from govaluate, ready to be checked.
type Govaluate struct {
	Before, After string
	Tree          ast.Node // of Before
	Casbin        bool
	Translation   govaluate.Translation
}

// Check runs both texts. If they never disagree, it reports whether the original gave any result to compare with.
// The error is the old engine's, if that rejects the text.
func (g Govaluate) Check() (difference *Difference, answered bool, err error) {
	host := newGovaluateHost(g.Tree, g.Translation.Reads)
	original, err := g.compileOriginal(g.Before, host)
	if err != nil {
		return nil, false, err
	}
	untyped, refused := g.compileUntyped(host)
	random := rand.New(rand.NewPCG(1, 2)) // fixed, so that every run reports the same
	var answers int
	for turn := range govaluateBudget {
		if turn > 0 && len(g.Translation.Reads) == 0 {
			break
		}
		host.draw(random, turn)
		old := original()
		if old.Err != nil {
			continue
		}
		env := host.variables(govaluate.Function)
		fresh := untyped(env)
		if refused != nil {
			return &Difference{Old: old, New: fresh}, true, nil // the input is beside the point
		}
		answers++
		if g.Translation.Plain {
			// The plain form has no declared types, and no exception for large numbers.
			if !sameGovaluateResult(old, fresh) {
				return &Difference{Input: host.describe(), Old: old, New: fresh}, true, nil
			}
			continue
		}
		if answers <= govaluateTypedBudget && sameGovaluateResult(old, fresh) {
			// A host that declares its types hears of a mismatch when it compiles, which is no silent change.
			if typed, err := g.compileRewrite(env); err == nil {
				fresh = typed(env)
			}
		}
		if !sameGovaluateResult(old, fresh) && (fresh.Err != nil || !g.passesExactIntegers(host)) {
			return &Difference{Input: host.describe(), Old: old, New: fresh}, true, nil
		}
	}
	return nil, answers > 0, nil
}

// compileOriginal returns a function that evaluates text on the host's present values.
func (g Govaluate) compileOriginal(text string, host *govaluateHost) (func() Outcome, error) {
	var evaluate func() (any, error)
	err := Attempt(func() (any, error) {
		if g.Casbin {
			compiled, err := casbin.NewEvaluableExpressionWithFunctions(
				text,
				govaluateFunctions[casbin.ExpressionFunction](host),
			)
			evaluate = func() (any, error) { return compiled.Evaluate(host.variables(nil)) }
			return nil, err
		}
		compiled, err := knetic.NewEvaluableExpressionWithFunctions(
			text,
			govaluateFunctions[knetic.ExpressionFunction](host),
		)
		if err == nil {
			host.redirect(compiled.Tokens())
			evaluate = func() (any, error) { return compiled.Evaluate(host.withReceivers()) }
		}
		return nil, err
	}).Err
	return func() Outcome { return Attempt(evaluate) }, err
}

// compileUntyped is like compileRewrite, for a host that declares no types.
func (g Govaluate) compileUntyped(host *govaluateHost) (func(env map[string]any) Outcome, error) {
	if !g.Translation.Plain {
		declared := types.Map{}
		for _, read := range g.Translation.Reads {
			declared[read.Path[0]] = types.Any
		}
		return g.compileRewrite(declared)
	}
	compiled, err := rule.Compile(
		g.After,
		rule.Options{Functions: govaluateFunctions[rule.Function](host), Casbin: g.Casbin},
	)
	return func(env map[string]any) Outcome {
		if err != nil {
			return Outcome{Err: err}
		}
		value, err := compiled.Evaluate(env)
		return Outcome{Value: value, Err: err}
	}, err
}

// compileRewrite returns a function that runs the rewrite, or repeats why it does not compile.
func (g Govaluate) compileRewrite(declared any) (func(env map[string]any) Outcome, error) {
	options := []expr.Option{expr.Env(declared)}
	if g.Translation.Library {
		options = append(options, govaluate.Library())
	}
	var run func(map[string]any) (any, error)
	compiled := Attempt(func() (any, error) {
		program, err := expr.Compile(g.After, options...)
		run = func(env map[string]any) (any, error) { return expr.Run(program, env) }
		return nil, err
	})
	return func(env map[string]any) Outcome {
		if compiled.Err != nil {
			return compiled
		}
		return Attempt(func() (any, error) { return run(env) })
	}, compiled.Err
}

// passesExactIntegers reports whether some part of the original is beyond 2^53, which is an accepted exception.
func (g Govaluate) passesExactIntegers(host *govaluateHost) bool {
	if len(g.Before) > govaluateLongestExcused {
		return false
	}
	var found bool
	ast.Walk(g.Tree, func(n ast.Node) bool {
		if part, err := g.compileOriginal(n.Range().In(g.Before), host); err == nil {
			number, _ := part().Value.(float64)
			found = found || math.Abs(number) >= 1<<53 && !math.IsInf(number, 0)
		}
		return !found
	})
	return found
}

func sameGovaluateResult(old, fresh Outcome) bool {
	return fresh.Err == nil && sameGovaluateValue(old.Value, fresh.Value)
}

func sameGovaluateValue(a, b any) bool {
	switch a := a.(type) {
	case float64:
		b, ok := b.(float64)
		return ok && (a == b || math.IsNaN(a) && math.IsNaN(b))
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, sameGovaluateValue)
	default:
		return reflect.DeepEqual(a, b)
	}
}

func (h *govaluateHost) describe() string {
	var parts []string
	for _, probe := range h.probes {
		if !probe.Called {
			parts = append(parts, fmt.Sprintf("%s = %#v", strings.Join(probe.Path, "."), probe.value()))
		}
	}
	return strings.NewReplacer(
		"[]interface {}",
		"",
		"interface {}(nil)",
		"nil",
		"<nil>",
		"nil",
	).Replace(strings.Join(parts, ", "))
}
