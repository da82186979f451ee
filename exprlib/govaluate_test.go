package exprlib_test

import (
	"fmt"
	"log"
	"reflect"
	"testing"
	"time"

	"github.com/expr-lang/expr"

	"github.com/varmigrate/varmigrate/exprlib"
)

func ExampleGovaluate() {
	variables := map[string]any{"weight": 7.5}
	program, err := expr.Compile(`"left over: " + weight % 2`, expr.Env(variables), exprlib.Govaluate())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(expr.Run(program, variables))
	// Output: left over: 1.5 <nil>
}

func ExampleGovaluateFunction() {
	half := func(arguments ...any) (any, error) { return arguments[0].(float64) / 2, nil }
	fmt.Println(expr.Eval("half(n)", map[string]any{"n": 5, "half": exprlib.GovaluateFunction(half)}))
	// Output: 2.5 <nil>
}

func TestGovaluateKeepsStockResults(t *testing.T) {
	text, number := "a", 7
	variables := map[string]any{
		"i":  -7,
		"x":  1.5,
		"s":  "b",
		"ps": &text,
		"pi": &number,
		"at": time.Unix(0, 0),
		"d":  time.Hour,
	}
	for _, code := range []string{"i + 1", "i + x", "s + s", "ps + s", "pi + 1", "i % 3", "pi % 4", "at + d", "d + d", "1 + 2 in [3]"} {
		want, err := expr.Eval(code, variables)
		if err != nil {
			t.Fatal(err)
		}
		program, err := expr.Compile(code, expr.Env(variables), exprlib.Govaluate())
		if err != nil {
			t.Fatal(err)
		}
		if got, err := expr.Run(program, variables); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %#v, %v; stock expr gives %#v", code, got, err, want)
		}
	}
}
