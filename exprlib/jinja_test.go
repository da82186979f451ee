package exprlib_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/expr-lang/expr"

	"github.com/varmigrate/varmigrate/exprlib"
)

func ExampleJinja() {
	shout := exprlib.Filter("shout", func(args ...any) (any, error) { return strings.ToUpper(fmt.Sprint(args[0])) + "!", nil })
	program, err := expr.Compile(`{word: default(greeting, "hi") | plugin("shout"), all: ports + [443]}`, exprlib.Jinja(shout))
	if err != nil {
		panic(err)
	}
	value, err := expr.Run(program, map[string]any{"ports": []int{80}})
	if err != nil {
		panic(err)
	}
	encoded, _ := json.Marshal(value)
	fmt.Println(string(encoded))
	// Output: {"word":"HI!","all":[80,443]}
}

func TestJinjaKeepsTheResultsOfStockExpr(t *testing.T) {
	env := map[string]any{"n": -7, "s": "héllo", "l": []any{3, 1, 2}, "none": nil}
	for _, text := range []string{
		"n % 3", "2 ** 3", "7 / 2", "s[1:3]", "l[1:]", "none ?? 1", "none?.a?.b", "1 in none", "sort(l)", "round(2.5)", "string(true)",
		`split("a,b,c", ",", 2)`, "max(n, 2)", "sum(l, # * 2)", "let x = n; x + 1", "1..3", `s matches "^h"`, "l | filter(# > 1) | map(# + #index)",
		"any(l, # == 2)", "reduce(l, #acc + #, 0)", "1 < 2 < 3",
	} {
		want, err := expr.Eval(text, env)
		if err != nil {
			t.Fatal(err)
		}
		program, err := expr.Compile(text, exprlib.Jinja())
		if err != nil {
			t.Fatal(err)
		}
		if got, err := expr.Run(program, env); err != nil || fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%s gives %v, %v; stock expr gives %v", text, got, err, want)
		}
	}
}

func TestJinjaIsSafeForConcurrentUse(t *testing.T) {
	library, shared := exprlib.Jinja(), map[string]any{"l": []any{1}}
	var runs sync.WaitGroup
	for range 8 {
		runs.Go(func() {
			program, err := expr.Compile("[l.append(2), l][1]", library)
			if err != nil {
				t.Error(err)
				return
			}
			for range 50 {
				if got, err := expr.Run(program, shared); err != nil || !reflect.DeepEqual(got, []any{1, 2}) {
					t.Errorf("got %v, %v", got, err)
				}
			}
		})
	}
	runs.Wait()
}

func TestJinjaInvokesAFunctionAmongTheVariables(t *testing.T) {
	program, err := expr.Compile(`invoke(salt["test.echo"], "a") + "b"`, exprlib.Jinja())
	if err != nil {
		t.Fatal(err)
	}
	echo := func(args ...any) (any, error) { return args[0], nil }
	if got, err := expr.Run(program, map[string]any{"salt": map[string]any{"test.echo": echo}}); err != nil || got != "ab" {
		t.Errorf("got %v, %v; want ab", got, err)
	}
}
