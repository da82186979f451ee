package exprlib_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/expr-lang/expr"
	"github.com/flosch/pongo2/v6"

	"github.com/varmigrate/varmigrate/exprlib"
)

func ExamplePongo2() {
	_ = pongo2.RegisterFilter("shout", func(in, times *pongo2.Value) (*pongo2.Value, *pongo2.Error) {
		return pongo2.AsValue(in.String() + strings.Repeat("!", times.Integer())), nil
	})
	// Translated from user.name|capfirst|shout:2.
	program, err := expr.Compile(`user.name | capfirst() | plugin("shout", 2)`, exprlib.Pongo2())
	if err != nil {
		panic(err)
	}
	value, err := expr.Run(program, map[string]any{"user": map[string]any{"name": "ann"}})
	fmt.Println(exprlib.Pongo2String(value), err)
	// Output: Ann!! <nil>
}

func TestPongo2KeepsStockResults(t *testing.T) {
	values := []any{
		nil, true, false, 0, -1, 7, uint8(3), 1.0, 2.5, "", "a", "10", "9", "É,b", time.Unix(1, 0), time.Second,
		[]any{1.0, "a"}, []any{"a", "b"}, []string{"a"}, map[string]any{"a": 1, "": 2}, map[string]int{},
	}
	texts := []string{
		"!a",
		"-a",
		"a.a",
		"a?.a.a",
		"a[b]",
		"a ? 1 : 2",
		"len(a)",
		"upper(a)",
		"lower(a)",
		"float(a)",
		"split(a, b)",
		"join(a, b)",
		`replace(a, b, "")`,
	}
	for operator := range strings.FieldsSeq("&& || == < <= > >= in + - * / % ** ??") {
		texts = append(texts, "a "+operator+" b")
	}
	for _, text := range texts {
		stock, err := expr.Compile(text)
		if err != nil {
			t.Fatal(err)
		}
		extended, err := expr.Compile(text, exprlib.Pongo2())
		if err != nil {
			t.Fatal(err)
		}
		for _, a := range values {
			for _, b := range values {
				env := map[string]any{"a": a, "b": b}
				want, failure := expr.Run(stock, env)
				if got, err := expr.Run(extended, env); failure == nil &&
					(err != nil || fmt.Sprintf("%T %#[1]v", got) != fmt.Sprintf("%T %#[1]v", want)) {
					t.Errorf("%s with %#v: got %#v, %v; stock expr gives %#v", text, env, got, err, want)
				}
			}
		}
	}
}

func TestPongo2IsSafeForConcurrentUse(t *testing.T) {
	library := exprlib.Pongo2()
	const text = `add(item(l, 0), 1) + m.k`
	shared, err := expr.Compile(text, library)
	if err != nil {
		t.Fatal(err)
	}
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			if _, err := expr.Compile(text, library); err != nil {
				t.Error(err)
			}
			if got, err := expr.Run(shared, map[string]any{"l": []int{i}}); got != i+1 {
				t.Errorf("got %v, %v; want %d", got, err, i+1)
			}
		})
	}
	group.Wait()
}
