package source

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestParseErrors(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := range 60 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for _, c := range []struct {
		path, text string
		line       int
		want       string
	}{
		{"f", "a: b: c\n", 1, "mapping values are not allowed"},
		{"f", "a:\n  b: 1\n  c: 2\n d: 3\n", 4, "did not find expected key"},
		{"f", "a: 1\n---\nb:\n  - 1\n  - 2\n  c: 3\n", 6, "did not find expected '-'"},
		{"f", "a: 1\nb\n\nc: 2\n", 2, "could not find expected ':'"},
		{"f", "a: 1\nb: 'c\nd: 2\n", 2, "quote is never closed"},
		{"f", "a: 1\nb: [c,\n  d\n", 2, "bracket is never closed"},
		{"f", "a: 1\nb: [c\nd: e: f\n", 3, "bracket on line 2"},
		{"f", "a:\n\tb: 1\n", 2, "a tab cannot indent"},
		{"f", "a: 1\nb: 2\nc: *x\n", 3, "unknown anchor 'x'"},
		{"f", "\ufeffa: 1\nb: \x01\n", 2, "control characters"},
		{"f", "a: \"b\n  \\q\"\n", 2, "unknown escape"},
		{"f", "a: 'b\u2028 c'\nd: e: f\n", 2, "mapping values"},
		{"f", "a: 1\nb: \xe9\n", 2, "byte 0xE9 is not UTF-8"},
		{"f", "a: 1\nb: &x [*x]\n", 2, "inside the value"},
		{"f", "a: 1\nb: &x:y\n", 2, "an anchor's name"},
		{"f", "a: 1\nb: {" + strings.Repeat("k", 1025) + ": 1}", 2, "longer than 1024"},
		{"f", "a: 1\nb: @c\n", 2, `starts with "@"`},
		{"f", "a:\u00a01\nb: 2\n", 1, "no-break space"},
		{"f.json", "\n// c\n{\n\"a\": 1}", 2, "invalid JSON: expected {"},
		{"f", bomb, 19, "aliases expand past"},
		{"f", strings.Repeat("[", 500_000), 1, "nested deeper"},
		{"f", strings.Repeat("- ", 2000), 1, "nested deeper"},
		{"f.json", strings.Repeat("[", 500_000), 1, "nested deeper"},
		{"f.json", "{\n\t\"a\": \"\\/\"\n\t\"b\": 2\n}", 3, "invalid JSON"},
		{"f.json", "{\n\"a\": [1\n", 2, "ends inside a value"},
	} {
		_, err := ParseYAML(New(c.path, c.text))
		if e, ok := errors.AsType[*Error](err); !ok || e.Line != c.line || !strings.Contains(e.Message, c.want) {
			t.Errorf("%.40q: got %v, want line %d and %q", c.text, err, c.line, c.want)
		}
	}
}

func TestParseJSON(t *testing.T) {
	key := strings.Repeat("k", 2000)
	y := parse(t, "\ufeff{\n\t\""+key+"\"\n:\"\\/\\ud83d\\ude00\u0085\x7f\",\"<<\":[1,-2.5e3,true,null,{}]}\n[]")
	if got, want := Text(Get(y.Documents[0], key)), "/😀\u0085\x7f"; got != want || !y.JSON || len(y.Documents) != 2 {
		t.Errorf("got %q in %d documents, want %q in 2", got, len(y.Documents), want)
	}
	var tags []string
	for _, item := range Items(Get(y.Documents[0], "<<")) {
		tags = append(tags, item.Tag)
	}
	if want := []string{"!!int", "!!float", "!!bool", "!!null", "!!map"}; !slices.Equal(tags, want) {
		t.Errorf("got %v, want %v", tags, want)
	}
}

func TestParseNothing(t *testing.T) {
	for _, text := range []string{"", "\ufeff", "\n", "# only\n"} {
		if y := parse(t, text); len(y.Documents) != 0 {
			t.Errorf("%q has %d documents", text, len(y.Documents))
		}
	}
}

func TestOffset(t *testing.T) {
	for _, text := range []string{
		"é: a\n  b X", "\ufeffk: &a !t 'it''s\r\n\r\n X'", "k: \"\\u00e9\\\n  \\ X\"", "k: >2\n\n   a\n  b\n  X\n",
		"a: 'b\u2029 c'\n---\n- {😀: [X]}", "{\"\u2028\":\t\"\\ud83d\\ude00X\"}", "k: " + strings.Repeat("é ", 500) + "X",
	} {
		y := parse(t, text)
		change := replacing(y, "X", "")[0]
		if got, want := y.Offset(change.Scalar, change.Edits[0].Start), strings.Index(text, "X"); got != want {
			t.Errorf("%q: got %d, want %d", text, got, want)
		}
	}
}

func TestNodesFollowAliasesAndMerges(t *testing.T) {
	root := parse(t, `
a: &a {x: a, y: a, list: [&s s, *s]}
b: &b {<<: *a, y: b}
c: &c {y: c, z: c}
d: {x: d, <<: [*b, *c]}
e: *b
`).Documents[0]
	var pairs []string
	for key, value := range Pairs(Get(root, "d")) {
		pairs = append(pairs, Text(key)+"="+Text(value))
		if Get(root, "d", Text(key)) != value {
			t.Errorf("Get and Pairs disagree on %s", Text(key))
		}
	}
	if want := []string{"x=d", "y=b", "list=", "z=c"}; !slices.Equal(pairs, want) {
		t.Errorf("got %v, want %v", pairs, want)
	}
	if items := Items(Get(root, "e", "list")); len(items) != 2 || items[0] != items[1] {
		t.Errorf("got items %v", items)
	}
	if n := Get(root, "a", "x", "deeper", "still"); n != nil || Text(n) != "" || Items(n) != nil {
		t.Errorf("got %v for a missing key", n)
	}
	for range Pairs(nil) {
		t.Error("nil has a pair")
	}
}
