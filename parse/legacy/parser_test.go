package legacy

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/Knetic/govaluate"
	"pgregory.net/rapid"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/seeded"
)

type user struct{ Age float64 }

func (user) Twice(x float64) float64 { return 2 * x }

var (
	parameters = map[string]any{
		"a":   2.0,
		"b":   3.0,
		"c":   7.0,
		"t":   true,
		"f":   false,
		"n":   nil,
		"s":   "abc",
		"a-b": 5.0,
		"u":   user{Age: 11},
	}
	functions = map[string]govaluate.ExpressionFunction{
		"count": func(args ...any) (any, error) { return float64(len(args)), nil },
	}
)

func compile(text string) (compiled *govaluate.EvaluableExpression, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return govaluate.NewEvaluableExpressionWithFunctions(text, functions)
}

func outcome(text string) (result string) {
	defer func() {
		if recover() != nil {
			result = "error"
		}
	}()
	compiled, err := compile(text)
	if err != nil {
		return "rejected"
	}
	value, err := compiled.Evaluate(parameters)
	if err != nil {
		return "error"
	}
	return fmt.Sprintf("%#v", value)
}

// bracketed spells out our grouping, so that govaluate has no grouping of its own left to do.
func bracketed(n ast.Node, text string) string {
	join := func(items []ast.Node) string {
		var parts []string
		for _, item := range items {
			parts = append(parts, bracketed(item, text))
		}
		return strings.Join(parts, ", ")
	}
	switch n := n.(type) {
	case *ast.Nil:
		return "(n)"
	case *ast.Paren:
		return bracketed(n.X, text)
	case *ast.Unary:
		operator, _ := knetic.For(n.Op)
		return "(" + operator.Token + bracketed(n.X, text) + ")"
	case *ast.Binary:
		operator, _ := knetic.For(n.Op)
		return "(" + bracketed(n.Left, text) + " " + operator.Token + " " + bracketed(n.Right, text) + ")"
	case *ast.Tuple:
		return "(" + join(n.Items) + ")"
	case *ast.Call:
		return "(" + n.Func.Range().In(text) + "(" + join(n.Args) + "))"
	default:
		return "(" + n.Range().In(text) + ")"
	}
}

func agreesWithGovaluate(t interface{ Fatalf(string, ...any) }, text string) {
	tree, err := ParseGovaluate(text)
	for _, call := range ast.All[*ast.Call](tree) {
		if name, ok := call.Func.(*ast.Name); ok && name.Name != "count" {
			return // we take any name for a function; govaluate needs it declared
		}
	}
	want := outcome(text)
	if (err != nil) != (want == "rejected") {
		t.Fatalf("%q: we say %v; govaluate says %s", text, err, want)
	}
	if err == nil {
		if got := outcome(bracketed(tree, text)); got != want {
			t.Fatalf("%q gives %s, but our grouping %s gives %s", text, want, bracketed(tree, text), got)
		}
	}
}

func TestAcceptsWhatGovaluateAccepts(t *testing.T) {
	pieces := []string{
		"a",
		"t",
		"n",
		"s",
		"1",
		"2.5",
		".5",
		"1.2.3",
		"0x1F",
		"0x",
		"0x 1",
		"010",
		"1e3",
		"true",
		"in",
		"IN",
		"'x'",
		`"a'`,
		"'('",
		"'2024-01-02'",
		"[a-b]",
		`a\-b`,
		"u.Age",
		"u.age",
		"u.",
		"u.Twice",
		"count(",
		"(",
		"(",
		")",
		")",
		",",
		"]",
		"[",
		"'",
		`\`,
		"_",
		"é",
		"=",
		"\n",
	}
	for _, operator := range knetic {
		pieces = append(pieces, operator.Token)
	}
	seeded.Check(t, 20_000, func(t *rapid.T) {
		var text strings.Builder
		for _, piece := range rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 7).Draw(t, "pieces") {
			text.WriteString(piece + rapid.SampledFrom([]string{" ", " ", ""}).Draw(t, "gap"))
		}
		agreesWithGovaluate(t, text.String())
	})
}

// typed makes mostly well-typed text with few brackets, so that a wrong grouping shows in the value.
func typed(t *rapid.T, boolean bool, depth int) string {
	pick := func(from ...string) string { return rapid.SampledFrom(from).Draw(t, "pick") }
	number := func() string { return typed(t, false, depth-1) }
	condition := func() string { return typed(t, true, depth-1) }
	switch form := rapid.IntRange(0, 9).Draw(t, "form"); {
	case depth == 0 && boolean:
		return pick("t", "f", "!t", "true")
	case depth == 0:
		return pick("a", "b", "c", "1", "-a", "~b", "u.Age", "[a-b]")
	case form == 0:
		return "(" + typed(t, boolean, depth-1) + ")"
	case form == 1:
		return condition() + " ? " + typed(t, boolean, depth-1) + pick(" : ", " ?? ") + typed(t, boolean, depth-1)
	case boolean && form < 6:
		return condition() + pick(" && ", " || ", " == ", " != ") + condition()
	case boolean && form == 6:
		return number() + " in (" + number() + ", " + number() + ")"
	case boolean:
		return number() + pick(" < ", " >= ", " == ") + number()
	case form == 2:
		return pick("count", "u.Twice") + "(" + number() + ")"
	default:
		return number() + " " + pick("+", "-", "*", "/", "%", "**", "&", "|", "^", "<<", ">>") + " " + number()
	}
}

func TestGroupsAsGovaluateDoes(t *testing.T) {
	seeded.Check(t, 5_000, func(t *rapid.T) {
		agreesWithGovaluate(t, typed(t, rapid.Bool().Draw(t, "boolean"), rapid.IntRange(1, 3).Draw(t, "depth")))
	})
}

func TestOdditiesOfGovaluate(t *testing.T) {
	for _, text := range []string{"(a) 5", "(t ||)", "((a) 5 + 1)", "a) + (b", "u.Twice(2) + 1", "(!)", "()", "t ? , 1", "((1, 2), 3)", `1\2`, `a \+ b`} {
		agreesWithGovaluate(t, text)
	}
}

func FuzzParseGovaluate(f *testing.F) {
	f.Add("[a-b] > 0.9 && s =~ '^a' ? count(1, 2) : u.Age")
	f.Fuzz(func(t *testing.T, text string) {
		if tree, err := ParseGovaluate(text); err == nil {
			ast.Walk(tree, func(n ast.Node) bool { return len(n.Range().In(text)) <= len(text) })
		} else if _, ok := errors.AsType[*ast.SyntaxError](err); !ok {
			t.Fatalf("%q: error of type %T", text, err)
		}
	})
}

func TestErrorsSayWhereAndWhy(t *testing.T) {
	for text, want := range map[string]string{
		"a>-1":                       "1:2: >- is not an operator; govaluate reads adjacent symbols as one, so put a space between them",
		"é == 1 and b":               "1:8: expected an operator after 1, found and",
		"a &&\n  (b":                 "2:3: this ( is never closed",
		"s =~ '('":                   "1:6: error parsing regexp: missing closing ): `(`",
		"a ==":                       "1:5: expected a value after ==",
		strings.Repeat("(", 500_000): "1:20001: the expression has more than 20000 tokens, which is the limit",
		strings.Repeat("(", 300) + "a" + strings.Repeat(")", 300): "1:201: nested more than 200 levels deep, which is the limit",
	} {
		if _, err := ParseGovaluate(text); err == nil || err.Error() != want {
			t.Errorf("%.20q: got %v, want %s", text, err, want)
		}
	}
}

func TestConditionKeepsTags(t *testing.T) {
	const text = `{{a}}=='x-{{=b['c']}}'`
	got, err := ParseCondition(text)
	want := &ast.Binary{
		Span: ast.Span{End: 22}, Op: ast.Equal,
		Left: &ast.Tag{Span: ast.Span{End: 5}, Body: "a"},
		Right: &ast.Template{Span: ast.Span{Start: 7, End: 22}, Parts: []ast.Node{
			&ast.Text{Span: ast.Span{Start: 8, End: 10}, Value: "x-"},
			&ast.Tag{Span: ast.Span{Start: 10, End: 21}, Body: "=b['c']"},
		}},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, %v", got, err)
	}
}
