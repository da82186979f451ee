package jinja

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// oddValues has every type, and the edges of each. They are new at each call, since methods change them.
func oddValues() []any {
	return []any{
		nil, true, false, 0, 1, -1, 2, 40, math.MaxInt, math.MinInt, 0.0, -2.5, 1e300, math.Inf(1), math.NaN(),
		"", " ", "a", "é,b c", "1", "-", "%", "{", "(", `\`, "a.0", "==", "upper", "defined", "1.2.3",
		NewList(), NewList(1, 2, 3), NewList("a", "b"), NewList(nil, 1, "a"), NewList(NewList(), NewList(1), NewList(1, 2)),
		NewList(NewMapping("a", 1), NewMapping("a", "b"), NewMapping()), NewList(undefined("missing")),
		Tuple{}, Tuple{1}, Tuple{"a", NewList()},
		NewMapping(), NewMapping("a", 1), NewMapping(1, nil, "a", NewList(1)), NewMapping("a", NewMapping("a", "b")),
		NewMapping("results", 1, "failed", "a", "key", NewList(), "value", 1),
		globals["range"](&Call{Args: []any{3}, Named: &Mapping{}}),
		Callable(func(*Call) any { return nil }),
		undefined("missing"), &Undefined{Reason: "omitted", omitted: true}, &Undefined{Reason: "broken", broken: true},
	}
}

var keywords = strings.Fields(`a attribute default reverse case_sensitive indent width start key base precision method
	count recursive list_merge levels version_type strict sort_keys key_name value_name unit fillvalue sep maxsplit`)

// runtimeErrorOf runs use, which may fail as a template does.
func runtimeErrorOf(use func()) (cause any) {
	defer func() { cause = recover() }()
	_ = Catch(use)
	return nil
}

func TestNoArgumentCausesARuntimeError(t *testing.T) {
	tables := map[string]table{"filter": filters, "test": tests, "function": globals}
	maps.Copy(tables, methods)
	for kind, functions := range tables {
		var subjects []int
		for i, value := range oddValues() {
			if methods[kind] == nil || TypeName(value) == kind {
				subjects = append(subjects, i)
			}
		}
		for name, function := range functions {
			random := rand.New(rand.NewPCG(1, 2))
			takesUndefined := slices.Contains(filtersOfUndefined, name) || slices.Contains(testsOfUndefined, name)
			for turn := range 300 {
				values := oddValues()
				call := &Call{Value: values[subjects[turn%len(subjects)]], Named: &Mapping{}, run: &run{}}
				for range min(turn/len(subjects), random.IntN(4)) {
					call.Args = append(call.Args, values[random.IntN(len(values))])
				}
				if turn >= len(subjects) && random.IntN(4) == 0 {
					call.Named.Set(keywords[random.IntN(len(keywords))], values[random.IntN(len(values))])
				}
				if cause := runtimeErrorOf(func() { checkFinal(invoke(name, function, call, takesUndefined)) }); cause != nil {
					t.Errorf("%s %s of %#v with %#v and %v: %v", kind, name, call.Value, call.Args, call.Named, cause)
					break
				}
			}
		}
	}
}

func TestNoOperandCausesARuntimeError(t *testing.T) {
	expressions := []string{
		"-a", "+a", "!a", "a[b]", "a?.[b]", "a[b:]", "a[:b]", "a(b)", "a.a", "a ? b : a", "{(a): b}", "a.start",
		"map(a, # + b)", "filter(a, # > b)", "filter(a, b)", "a.grouper", "slice_of(a, b, nil, b)",
	}
	for operator := range strings.FieldsSeq("+ - * / % ** == < >= in && || ?? .. contains startsWith endsWith matches") {
		expressions = append(expressions, fmt.Sprintf("a %s b", operator))
	}
	for _, text := range expressions {
		program, err := Compile(text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		values := oddValues()
		for i := range len(values) * len(values) {
			a := values[i/len(values)]
			b := values[i%len(values)]
			cause := runtimeErrorOf(func() {
				if _, err := program.Run(NewMapping("a", a, "b", b), nil); err != nil {
					panic(err)
				}
			})
			if cause != nil {
				t.Errorf("%s with %#v and %#v: %v", text, a, b, cause)
				break
			}
		}
	}
}

func TestARuntimeErrorIsNoFailureOfTheTemplate(t *testing.T) {
	faulty := func(c *Call) any { return c.Args[0] }
	if runtimeErrorOf(func() { faulty(&Call{}) }) == nil {
		t.Error("Catch swallowed an index out of range")
	}
	for _, text := range []string{"f()", "default(f(), 1)", "filter([1], f())"} {
		program, err := Compile(text)
		if err != nil {
			t.Fatal(err)
		}
		cause := runtimeErrorOf(func() { _, _ = program.Run(NewMapping("f", Callable(faulty)), nil) })
		if !strings.Contains(fmt.Sprint(cause), "ill_typed_test.go") {
			t.Errorf("%s: got %v, want a panic that shows where the bug is", text, cause)
		}
	}
}
