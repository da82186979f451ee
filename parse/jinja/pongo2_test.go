package jinja

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/flosch/pongo2/v6"
	"pgregory.net/rapid"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/seeded"
)

func TestPongo2Spans(t *testing.T) {
	for text, want := range map[string][]string{
		` a and b or c `:    {`a and b or c`, `a`, `b or c`, `b`, `c`},
		`-a * 2 . 5 + 1`:    {`-a * 2 . 5 + 1`, `-a * 2 . 5`, `a * 2 . 5`, `a`, `2 . 5`, `1`},
		`"é"|cut:l.0|upper`: {`"é"|cut:l.0|upper`, `"é"|cut:l.0`, `"é"`, `l.0`, `l`, `0`},
		`not (u.f(1)(2))`:   {`not (u.f(1)(2))`, `(u.f(1)(2))`, `u.f(1)(2)`, `u.f`, `u`, `1`, `2`},
	} {
		root, err := ParsePongo2(text)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, n := range ast.All[ast.Node](root) {
			got = append(got, n.Range().In(text))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestPongo2Errors(t *testing.T) {
	for text, want := range map[string]string{
		``:                       "1:1: expected a value, found the end",
		`"é" - -1`:               "1:7: expected a value, found -",
		`a|add:-1`:               "1:7: expected a name or a literal as the filter's argument, found -",
		`a in b == c`:            "1:8: expected brackets around the in before another comparison, found ==",
		`(a`:                     "1:3: expected an operator or ), found the end",
		`a }}{% ssi "x" %}{{ a`:  "1:3: expected an operator or the end, found }}",
		`"a\n"`:                  `1:3: expected " or \ after the backslash: pongo2 has no other escapes`,
		strings.Repeat("(", 300): "1:201: nested more than 200 levels deep, which is the limit",
	} {
		if _, err := ParsePongo2(text); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

// pongoAgrees holds the parser to the real one, on any text.
func pongoAgrees(t rapid.TB, text string) {
	root, err := ParsePongo2(text)
	if at, placed := errors.AsType[*ast.SyntaxError](err); err != nil && (!placed || at.End > len(text)) {
		t.Fatalf("%q: the error %v has no place", text, err)
	}
	for _, filter := range ast.All[*ast.Filter](root) {
		if !pongo2.FilterExists(filter.Name) {
			return
		}
	}
	// What closes the tag could make a longer template, which is not an expression and must not be compiled.
	if err != nil && (strings.Contains(text, "}") || strings.Contains(err.Error(), "the limit")) {
		return
	}
	if _, refusal := pongo2.FromString("{{ " + text + " }}"); (refusal == nil) != (err == nil) {
		t.Fatalf("%q: pongo2 says %v, and we say %v", text, refusal, err)
	}
}

func TestPongo2AcceptsWhatPongo2Does(t *testing.T) {
	values := rapid.SampledFrom(
		[]string{"a", "upper", "add", "0", "12", "1e3", "nil", "true", `"s"`, `'\"'`, `'\\'`, "f()", "(a)", "l[0]"},
	)
	joints := rapid.SampledFrom(strings.Fields("or and && || == != <> < <= > >= in + - * / % ^ | | . . : ,"))
	strays := rapid.SampledFrom(
		append(
			strings.Fields(`( ) [ ] - + ! not as export = ' " \ ? é {{ {% {# 9223372036854775808`),
			"\n",
			"\t",
			"\r",
			"\x01",
			"'\x01'",
		),
	)
	seeded.Check(t, 5000, func(t *rapid.T) {
		var text strings.Builder
		for i := range 1 + 2*rapid.IntRange(0, 5).Draw(t, "operators") {
			if rapid.IntRange(0, 9).Draw(t, "stray") == 5 {
				text.WriteString(strays.Draw(t, "stray"))
			}
			text.WriteString([]*rapid.Generator[string]{values, joints}[i%2].Draw(t, "token"))
			text.WriteString(rapid.SampledFrom([]string{" ", " ", ""}).Draw(t, "space"))
		}
		pongoAgrees(t, text.String())
	})
}

func FuzzParsePongo2(f *testing.F) {
	for _, seed := range []string{`not a.b.0|add:"x\"" in l[-1] or f(1,)(2.5) ^ 2`, `- !a <> 'b' && (c % 2)`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) { pongoAgrees(t, text) })
}
