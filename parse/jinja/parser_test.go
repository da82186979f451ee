package jinja

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/seeded"
)

// grouped puts brackets around every operation.
func grouped(n ast.Node, text string) string {
	var marks []int
	ast.Walk(n, func(inner ast.Node) bool {
		switch inner.(type) {
		case *ast.Unary, *ast.Binary, *ast.Chain, *ast.Conditional, *ast.Filter, *ast.Test:
			if inner != n {
				marks = append(marks, 2*inner.Range().Start+1, 2*inner.Range().End)
			}
		}
		return true
	})
	slices.Sort(marks)
	for _, mark := range slices.Backward(marks) {
		text = text[:mark/2] + string(")("[mark%2]) + text[mark/2:]
	}
	return text
}

// The groupings are those of Jinja2 3.1.6. The conformance tests compare values with the engine itself.
func TestGrouping(t *testing.T) {
	for text, want := range map[string]string{
		"-a ** 2":                     "(-a) ** 2",
		"2 ** 3 ** 2":                 "(2 ** 3) ** 2",
		"-a | abs":                    "(-a) | abs",
		"a + b | int":                 "a + (b | int)",
		"not a == b or c":             "(not (a == b)) or c",
		"not x | bool":                "not (x | bool)",
		"1 + 2 ~ 3 * 4":               "1 + (2 ~ (3 * 4))",
		"a < b == c not in d":         "a < b == c not in d",
		"a if b else c if d":          "a if b else (c if d)",
		"1 + x is divisibleby 3 or y": "(1 + (x is divisibleby 3)) or y",
	} {
		tree, err := ParseExpression(text)
		if err != nil {
			t.Fatal(err)
		}
		if got := grouped(tree, text); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestBackslashesDependOnThePlace(t *testing.T) {
	const text = `{{ 'a\nb\d' }}{% set x = 'a\nb\d' %}`
	for options, want := range map[Options][]string{{}: {"a\nb\\d", "a\nb\\d"}, {InValue: true}: {`a\nb\d`, "a\nb\\d"}} {
		template, err := ParseTemplate(text, options)
		if err != nil {
			t.Fatal(err)
		}
		if got := ast.All[*ast.String](template); got[0].Value != want[0] || got[1].Value != want[1] {
			t.Errorf("%+v: got %q and %q", options, got[0].Value, got[1].Value)
		}
	}
}

func TestExprTags(t *testing.T) {
	const text = `{{-= a ?? "}}" -}}{%= for k, v in m | filter(#.if) if k != "" %}{%= include a + "b" ignore missing %}{% endfor %}`
	template, err := ParseTemplate(text, Options{})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, tag := range Tags(template) {
		for _, n := range tag.Exprs {
			got = append(got, n.Range().In(text))
		}
	}
	if want := []string{`a ?? "}}"`, "m | filter(#.if)", `k != ""`, `a + "b"`}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestErrorsSayWhatWasExpected(t *testing.T) {
	for text, want := range map[string]string{
		"é {{ a + }}":                        "1:10: expected a value, found }}",
		"{{ a && b }}":                       "1:6: unexpected character '&'; Jinja writes and",
		"{{ f(a b) }}":                       "1:8: expected , or ), found b",
		"{{ [a }}":                           "1:7: expected ], found }",
		"{% if a %}\n{% endfor %}":           "2:1: expected endif, found endfor",
		"\n{% for a in b %}":                 "2:1: this for is never closed; expected endfor",
		"{% raw %}{{":                        "1:1: this raw is never closed; expected endraw",
		"{% loop %}":                         "1:4: expected a statement such as if, for or set, found loop",
		"{{ " + strings.Repeat("(", 500_000): "1:20004: the expression has more than 20000 tokens, which is the limit",
	} {
		if _, err := ParseTemplate(text, Options{}); err == nil || err.Error() != want {
			t.Errorf("%.30q: got %v, want %s", text, err, want)
		}
	}
}

// checkSpans demands that the parts of a template tile its text.
func checkSpans(t interface{ Fatalf(string, ...any) }, text string) {
	template, err := ParseTemplate(text, Options{})
	if err != nil {
		if _, ok := errors.AsType[*ast.SyntaxError](err); !ok {
			t.Fatalf("%q: error of type %T", text, err)
		}
		return
	}
	var tiles strings.Builder
	ast.Walk(template, func(n ast.Node) bool {
		switch n.(type) {
		case *ast.Text, *ast.Output, *ast.Comment, *ast.Statement:
			tiles.WriteString(n.Range().In(text))
		}
		return len(n.Range().In(text)) <= len(text)
	})
	if tiles.String() != text {
		t.Fatalf("the parts of %q make %q", text, tiles.String())
	}
}

func TestSpansTileTheText(t *testing.T) {
	pieces := []string{
		"é\r\n",
		"{",
		"}}",
		"{{ a.b | c(1) }}",
		"{{- {'a': {}} -}}",
		"{#- {{ -#}",
		"{%+ if a: -%}",
		"{% elif b %}",
		"{% else %}",
		"{% endif %}",
		"{% raw -%}",
		"{%- endraw %}",
		"{% set a, b = 1, 2 %}",
		"{% set a | upper %}",
		"{% endset %}",
		"{% from 'a' import b as c with context %}",
		"{% import_yaml 'a' as b %}",
		"{% load_yaml as a %}",
		"{% endload %}",
		"{% do a.append(1) %}",
		"{% macro m(a, b=1) %}",
		"{% endmacro %}",
	}
	seeded.Check(t, 5_000, func(t *rapid.T) {
		checkSpans(t, strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 5).Draw(t, "pieces"), ""))
	})
}

// The usual tag with one name has a short cut, which a tab after the name rules out.
func TestANameAloneIsReadAsInAnyTag(t *testing.T) {
	for _, name := range strings.Fields("port _a1 1a a.b a-b é true None not if in and lambda") {
		short, shortErr := ParseTemplate("a {{ "+name+" }}\n", Options{})
		long, longErr := ParseTemplate("a {{ "+name+"\t}}\n", Options{})
		if !reflect.DeepEqual(short, long) || (shortErr == nil) != (longErr == nil) {
			t.Errorf("%s gives %#v and %v, want %#v and %v", name, short, shortErr, long, longErr)
		}
	}
}

func FuzzParseTemplate(f *testing.F) {
	f.Add(`a{{ b['c'][1:] | d(e=1) if f is not g 2 }}{% for h, i in j if k %}{%= set l = m ?? 1 %}{# n #}{% endfor %}`)
	f.Fuzz(func(t *testing.T, text string) { checkSpans(t, text) })
}
