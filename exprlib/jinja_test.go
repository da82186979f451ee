package exprlib_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/expr-lang/expr"

	"github.com/varmigrate/varmigrate/exprlib"
)

func ExampleJinja() {
	shout := exprlib.Filter(
		"shout",
		func(args ...any) (any, error) { return strings.ToUpper(fmt.Sprint(args[0])) + "!", nil },
	)
	program, err := expr.Compile(
		`{word: default(greeting, "hi") | plugin("shout"), all: ports + [443]}`,
		exprlib.Jinja(shout),
	)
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
	library := exprlib.Jinja()
	shared := map[string]any{"l": []any{1}}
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
	if got, err := expr.Run(program, map[string]any{"salt": map[string]any{"test.echo": echo}}); err != nil ||
		got != "ab" {
		t.Errorf("got %v, %v; want ab", got, err)
	}
}

func runJinja(text string, plugins ...exprlib.Plugin) (any, error) {
	program, err := expr.Compile(text, exprlib.Jinja(plugins...))
	if err != nil {
		return nil, err
	}
	return expr.Run(program, map[string]any{"ports": []int{22, 80, 8080}})
}

func TestJinjaCallsTheHostsTest(t *testing.T) {
	below := exprlib.Test("below", func(args ...any) (bool, error) {
		limit, ok := args[1].(int)
		if !ok {
			return false, errors.New("the limit is no number")
		}
		return args[0].(int) < limit, nil
	})
	for text, want := range map[string]any{
		`is(1, "below", 2)`:                 true,
		`is(2, "below", 2)`:                 false,
		`filter(ports, is(#, "below", 81))`: []any{22, 80},
		`reject(ports, "below", 81)`:        []any{8080},
		`default(is(u, "below", 2), "d")`:   "d",
	} {
		if got, err := runJinja(text, below); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %v, %v; want %v", text, got, err, want)
		}
	}
	for text, want := range map[string]string{
		`is(1, "below", "2")`:   "below: the limit is no number",
		`plugin(1, "below", 2)`: "the host must supply the filter below",
	} {
		if _, err := runJinja(text, below); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s fails with %v; want %q", text, err, want)
		}
	}
}

func TestJinjaCallsTheHostsLookup(t *testing.T) {
	echo := exprlib.Lookup("echo", func(args ...any) (any, error) {
		encoded, err := json.Marshal(args)
		return string(encoded), err
	})
	for text, want := range map[string]string{
		`lookup("echo", "a", ports)`:        `["a",[22,80,8080]]`,
		`lookup("echo", named({k: 1}))`:     `[{"k":1}]`,
		`query("echo", "a", named({k: 1}))`: `["a",{"k":1,"wantlist":true}]`,
		`q("echo")`:                         `[{"wantlist":true}]`,
	} {
		if got, err := runJinja(text, echo); err != nil || got != want {
			t.Errorf("%s gives %v, %v; want %s", text, got, err, want)
		}
	}
	if _, err := runJinja(
		`default(lookup("env", "A"), "")`,
		echo,
	); err == nil ||
		!strings.Contains(err.Error(), "the host must supply the lookup env") {
		t.Errorf("a lookup that is not supplied fails with %v", err)
	}
}

func TestJinjaFindsAPluginByItsShortOrFullName(t *testing.T) {
	names := []string{"env", "ansible.builtin.env"}
	for _, supplied := range names {
		env := exprlib.Lookup(supplied, func(...any) (any, error) { return "found", nil })
		for _, called := range names {
			if got, err := runJinja(fmt.Sprintf("lookup(%q)", called), env); err != nil || got != "found" {
				t.Errorf("supplied as %s and called as %s: got %v, %v", supplied, called, got, err)
			}
		}
	}
}
