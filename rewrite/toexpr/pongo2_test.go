package toexpr_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/types"
	engine "github.com/flosch/pongo2/v6"
	"pgregory.net/rapid"

	"github.com/varmigrate/varmigrate/exprlib"
	"github.com/varmigrate/varmigrate/internal/lang/pongo2"
	"github.com/varmigrate/varmigrate/internal/seeded"
	"github.com/varmigrate/varmigrate/parse/jinja"
	"github.com/varmigrate/varmigrate/rewrite/toexpr"
)

type pongoUser struct {
	Name string
	Age  int64
	Boss *pongoUser
}

func (u *pongoUser) Greeting() string                   { return "hi " + u.Name }
func (u *pongoUser) Years() (int, error)                { return int(u.Age), nil }
func (u *pongoUser) Echo(v *engine.Value) *engine.Value { return v }

var (
	pongoNames  = []string{"a", "b", "c", "title", "len", "upper", "nil"}
	pongoValues = []any{
		nil,
		true,
		false,
		0,
		1,
		2,
		-7,
		3,
		int64(2),
		0.0,
		1.0,
		2.5,
		-7.25,
		1e3,
		"",
		"abc",
		"b",
		"10",
		"1.9",
		"-1",
		"1:2",
		"é <i>x</i> y,z",
		[]any{},
		[]any{1, 2, "b"},
		[]any{1.0, nil, []any{1}},
		[]string{"abc", ""},
		[]int{0, 2},
		map[string]any{},
		map[string]any{"k": 1, "": 2, "b": nil},
		map[string]any{"k": map[string]any{"k": "abc"}},
	}
	pongoFilterNames = slices.Sorted(maps.Keys(pongo2.Filters))
)

// pongoGrammar draws expressions.
type pongoGrammar struct{ *rapid.T }

func (g pongoGrammar) pick(choices ...string) string {
	// rapid favours the first choices, and the remainder spreads them evenly.
	return choices[rapid.Uint64().Draw(g.T, "choice")*0x9E3779B97F4A7C15>>33%uint64(len(choices))]
}

func (g pongoGrammar) expression(depth int) string {
	text := g.pick("", "", "", "", "", "not ", "!", "-", "+", "- not ") + g.factor(depth)
	for in := false; g.pick("stop", "go on") != "stop" && len(text) < 60; {
		operator := g.pick(strings.Fields("and or && || == != <> < <= > >= in + - * / % ^")...)
		logical := strings.Contains("and or && ||", operator)
		if compares := strings.ContainsAny(operator, "=<>i"); in && compares {
			continue
		} else if text += " " + operator + " "; compares || logical {
			text = text + g.pick("", "", "", "not ", "-")
			in = operator == "in"
		}
		text += g.factor(depth)
	}
	return text
}

func (g pongoGrammar) factor(depth int) string {
	if depth > 0 && g.pick("", "", "", "", "brackets") != "" {
		return "(" + g.expression(depth-1) + ")"
	}
	text := g.value(depth)
	for n := 0; n < 3 && g.pick("", "", "filter") != ""; n++ {
		name := g.pick(
			"add",
			"default",
			"default_if_none",
			"length",
			"split",
			"first",
			"last",
			"join",
			"integer",
			"",
			"",
			"",
			"",
			"",
			"",
			"",
		)
		if name == "" {
			name = g.pick(pongoFilterNames...)
		}
		text += "|" + name
		if g.pick("", "argument", "argument") != "" {
			text += ":" + g.value(0)
		}
	}
	return text
}

func (g pongoGrammar) value(depth int) string {
	switch kind := g.pick("literal", "literal", "name", "name", "name", "lookup", "subscript", "host"); {
	case kind == "literal":
		return g.pick(
			"0",
			"1",
			"2",
			"7",
			"010",
			"0.0",
			"1.0",
			"2.5",
			"true",
			"false",
			`""`,
			`"b"`,
			`'abc'`,
			`"10"`,
			`","`,
			`"1:"`,
			`"%v"`,
			`"\"\\"`,
		)
	case kind == "lookup":
		return g.pick(pongoNames...) + g.pick(".k", ".k.k", ".0", ".1", ".2.0", `["k"]`, "[0]")
	case kind == "subscript" && depth > 0:
		return g.pick(pongoNames...) + "[" + g.expression(depth-1) + "]"
	case kind == "host" && depth > 0:
		return g.pick("echo", "u.Echo", "gone", "u.Boss.Gone") + "(" + g.expression(depth-1) + ")"
	case kind == "host":
		return "u." + g.pick("Name", "Age", "Greeting", "Years", "Years()", "Boss.Name", "Boss.Boss.Name", "Other")
	default:
		return g.pick(pongoNames...)
	}
}

func pongoRender(template *engine.Template, context map[string]any) (text string, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return template.Execute(context)
}

// The executed check plays no part here, so it cannot hide a fault by skipping.
func TestPongo2AgreesWithPongo2(t *testing.T) {
	var compared int
	seeded.Check(t, 3000, func(t *rapid.T) {
		text := pongoGrammar{t}.expression(2)
		template, err := engine.FromString("{% autoescape off %}{{ " + text + " }}{% endautoescape %}")
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		tree, err := jinja.ParsePongo2(text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		result, err := toexpr.Pongo2(tree)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		translation := toexpr.Print(result.Tree, toexpr.Style{})
		declared := types.Map{}
		for _, name := range pongoNames[:4] {
			declared[name] = types.Any
		}
		variants := [][]expr.Option{
			{exprlib.Pongo2()},
			{expr.Env(declared), expr.AllowUndefinedVariables(), exprlib.Pongo2()},
		}
		if !result.Library {
			variants = append(variants, nil)
		}
		for _, options := range variants {
			program, err := expr.Compile(translation, options...)
			if err != nil {
				t.Fatalf("%s became %s: %v", text, translation, err)
			}
			for range 4 {
				context := map[string]any{
					"u":    &pongoUser{"ann", 2, &pongoUser{Name: "b"}},
					"echo": func(x any) any { return x },
				}
				for _, name := range pongoNames {
					if strings.Contains(text, name) {
						context[name] = pongoValues[rapid.Uint64().Draw(t, name)*0x9E3779B97F4A7C15>>33%uint64(len(pongoValues))]
					}
				}
				want, err := pongoRender(template, context)
				if err != nil {
					continue
				}
				compared++
				if got, err := expr.Run(program, context); err != nil || exprlib.Pongo2String(got) != want {
					t.Fatalf("%s became %s, which with %v gives %#v, %v; want %q", text, translation, context, got, err, want)
				}
			}
		}
	})
	t.Logf("%d results compared", compared)
}
