package rewrite_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/expr-lang/expr"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/exprlib"
	"github.com/varmigrate/varmigrate/rewrite"
)

func ExampleTranslate() {
	translation, err := rewrite.Translate(rewrite.Govaluate, "[cpu-load] > 0.9 && host =~ '^db'", rewrite.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(translation.Text)
	fmt.Println(translation.Library, translation.Check)
	// Output:
	// $env["cpu-load"] > 0.9 && host matches "^db"
	// none executed
}

// A program that keeps its rules in a database translates each once, and stores the result beside the original.
func ExampleTranslate_storedRules() {
	for _, rule := range []string{"price * qty", "keyMatch(path, pattern)", "a>-1", "1 < x < 3"} {
		translation, err := rewrite.Translate(rewrite.Govaluate, rule, rewrite.Options{})
		if invalid, ok := errors.AsType[*ast.SyntaxError](err); ok {
			fmt.Printf("%s: invalid at column %d\n", rule, invalid.Column)
		} else if _, ok := errors.AsType[*rewrite.SkipError](err); ok {
			fmt.Printf("%s: needs a person\n", rule)
		} else {
			fmt.Printf("%s: store %s, supply %v\n", rule, translation.Text, translation.Needs)
		}
	}
	// Output:
	// price * qty: store float(price) * qty, supply []
	// keyMatch(path, pattern): store keyMatch(path, pattern), supply [keyMatch]
	// a>-1: invalid at column 2
	// 1 < x < 3: needs a person
}

func ExampleTranslate_library() {
	translation, err := rewrite.Translate(rewrite.Govaluate, "'cpu is ' + cpu + '%'", rewrite.Options{})
	if err != nil {
		log.Fatal(err)
	}
	variables := map[string]any{"cpu": 85}
	program, err := expr.Compile(translation.Text, expr.Env(variables), exprlib.Govaluate())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(translation.Library)
	fmt.Println(expr.Run(program, variables))
	// Output:
	// govaluate
	// cpu is 85% <nil>
}
