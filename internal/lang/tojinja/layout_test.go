package tojinja_test

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/equivalence"
	"github.com/varmigrate/varmigrate/internal/lang/layout"
	"github.com/varmigrate/varmigrate/internal/lang/tojinja"
	"github.com/varmigrate/varmigrate/internal/seeded"
	"github.com/varmigrate/varmigrate/parse/jinja"
	"github.com/varmigrate/varmigrate/rewrite/toexpr"
)

func noMacros(string) bool { return false }

func parseTag(t rapid.TB, tag string) ast.Node {
	t.Helper()
	template, err := scoped.Parse(tag, jinja.Options{})
	if err != nil {
		t.Fatalf("%s: %v", tag, err)
	}
	return template.Parts[0].(*ast.Output).X
}

func migrated(t rapid.TB, text string) (string, error) {
	t.Helper()
	original := toexpr.Original{Text: "{{ " + text + " }}", RawQuote: '\'', RawBreaks: true}
	translated, err := original.Translate(parseTag(t, original.Text))
	if err != nil {
		return "", err
	}
	return original.Print(translated, toexpr.Style{SingleQuotes: true}), nil
}

func compiled(t rapid.TB, text string) string {
	t.Helper()
	tag := "{{= " + text + " }}"
	converted, err := tojinja.ConvertAsWritten(parseTag(t, tag), noMacros, layout.Text(tag))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return tojinja.Print(converted, tojinja.Style{Source: layout.Text(tag)})
}

func TestTheAuthorsChoicesGoThereAndBack(t *testing.T) {
	for _, test := range []struct{ jinja, expr string }{
		{`a | dirname | basename | upper`, `a | dirname() | basename() | upper()`},
		{`a|d("x")|int+1`, `a|d("x")|int()+1`},
		{`a | length > 0`, `a | len() > 0`},
		{`a | bool and not b | bool`, `bool(a) && !bool(b)`},
		{`a and (b | length) > 0`, `a && (b | len()) > 0`},
		{`a or b | default(false) | bool`, `a || (b | default(false) | bool())`},
		{`a is not defined or not b is defined`, `!defined(a) || not defined(b)`},
		{`not (a is defined) and not(b)`, `!(defined(a)) && not(b)`},
		{`a is defined | ternary(1, 2)`, `defined(a) | ternary(1, 2)`},
		{"a\n  is defined", "a\n  | defined()"},
		{"(a + 1)\n  if b\n  else c.d['e']", "b\n  ? (a + 1)\n  : c.d['e']"},
		{"{\n  'a': [ 1, 0o644 ],\n  b: {\"c\":1.50},\n}", "{\n  'a': [ 1, 0o644 ],\n  (b): {\"c\":1.50},\n}"},
		{"a | combine(\n  b,\n  recursive=true\n)", "a | combine(\n  b,\n  named({recursive: true})\n)"},
		{`a ~ ':'~(b | int)`, `str(a) + ':'+str(b | int())`},
		{`a | regex_search('\d', '\\1')`, "a | regex_search(`\\d`, '\\\\1')"},
		{`a | map(attribute='b') | list`, `a | map(.b)`},
		{`a | map(attribute='b') | list | join`, `a | map(.b) | list() | join()`},
		{"a\n| select\n| list", "a\n| filter(#)\n| list()"},
		{`(a // 2) | int`, `floordiv(a, 2) | int()`},
	} {
		if got, err := migrated(t, test.jinja); err != nil || got != test.expr {
			t.Errorf("%q is migrated to %q, %v; want %q", test.jinja, got, err, test.expr)
		}
		if got := compiled(t, test.expr); got != test.jinja {
			t.Errorf("%q is compiled to %q; want %q", test.expr, got, test.jinja)
		}
	}
}

// In a form, _ is an operand, and @ is any expression. A space is some white space, and · is some or none.
var (
	// keptForms have a form in expr for each of their choices.
	keptForms = strings.Split(`(·@·);[·@·,·@·];[·@·,·@·,·];{·'k'·:·@·,·"l"·:·_·};_·.m;_·[·@·];_.m·(·@·);`+
		`(_·+·_·*·_);(_·==·_);(_ and _ or _);(_ in _);(_ if _ else _);[_·|·lower·|·d·(·@·)·|·replace(_·,·_)];`+
		`(_·|·int·>·_);(a is not defined);(not a is match(_));[_·|·combine(·_·,·recursive=@·)]`, ";")
	otherForms = strings.Split(`@ and @;@ or @;not @;_·~·@;@·+·@;@·-·@;-·_;_·%·_;_·//·_;_ not in (_·,·_);@ if _ else @;`+
		`(@ if _);@·|·int;@·|·length·>·_;@·|·string;_·|·first·|·d(@);(_ is defined);_ is not match(@);_[·_·:·];`+
		`_·|·map(·attribute·=·'a'·)·|·list;_·|·select('eq'·,·@)·|·list·|·join;_·|·a.b.c(@);{·_·:·@·};(_·<·_·<=·_);`+
		`_·|·split(_·,·1·,·);(·_·,·)`, ";")
	leaves = []string{"a", "b.c", `'s'`, `"t u"`, `"it's"`, `'\d'`, `'a\n'`, "(1_000)", "(1.50)", "(true)"}
)

func laidOut(t *rapid.T, forms []string, depth int) string {
	if depth == 0 {
		return rapid.SampledFrom(leaves).Draw(t, "leaf")
	}
	var text strings.Builder
	for _, r := range rapid.SampledFrom(forms).Draw(t, "form") {
		switch r {
		case ' ':
			text.WriteString(rapid.SampledFrom([]string{" ", " ", "  ", "\n", "\n    "}).Draw(t, "gap"))
		case '·':
			text.WriteString(rapid.SampledFrom([]string{"", "", " ", "\n", "\r\n\t"}).Draw(t, "gap"))
		case '_':
			text.WriteString(laidOut(t, keptForms, rapid.IntRange(0, depth-1).Draw(t, "depth")))
		case '@':
			text.WriteString(laidOut(t, forms, rapid.IntRange(0, depth-1).Draw(t, "depth")))
		default:
			text.WriteRune(r)
		}
	}
	return text.String()
}

// withTestsAsUsual writes the words of a test with single spaces, since a call has no place for others.
func withTestsAsUsual(text string) string {
	for _, words := range []string{"a is not defined", "not a is match"} {
		text = regexp.MustCompile(strings.ReplaceAll(words, " ", `\s+`)).ReplaceAllString(text, words)
	}
	return text
}

func TestAnyLayoutComesBack(t *testing.T) {
	seeded.Check(t, 1500, func(t *rapid.T) {
		text := withTestsAsUsual(laidOut(t, keptForms, 3))
		there, err := migrated(t, text)
		if err != nil {
			t.Fatal(err)
		}
		if back := compiled(t, there); back != text {
			t.Fatalf("\n%q is migrated to\n%q, and comes back as\n%q", text, there, back)
		}
	})
}

func TestLayoutNeverChangesTheMeaning(t *testing.T) {
	seeded.Check(t, 3000, func(t *rapid.T) {
		text := laidOut(t, otherForms, 4)
		original, err := jinja.ParseExpression(text)
		if err != nil {
			t.Skip("not cannot follow every operator")
		}
		usual, _, err := toexpr.FromJinja(original)
		if err != nil {
			t.Skip("it has no translation")
		}
		usualBack, err := tojinja.Convert(usual, noMacros)
		if err != nil || !(equivalence.Rules{}).Same(original, usualBack, false) {
			t.Skip("it would be skipped without any layout")
		}
		there, err := migrated(t, text)
		if err != nil {
			t.Fatal(err)
		}
		back := compiled(t, there)
		if !(equivalence.Rules{}).Same(original, parseTag(t, "{{ "+back+" }}"), false) {
			t.Fatalf("\n%q is migrated to\n%q, and comes back as\n%q", text, there, back)
		}
	})
}
