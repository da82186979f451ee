package source

import (
	"strings"
	"testing"
)

// The values are those of PyYAML's CSafeLoader.
func TestReadsAsLibyaml(t *testing.T) {
	for text, want := range map[string]string{
		"k: \"a\\/b\"":                           "a/b",
		"{k: https://x?a=b}":                     "https://x?a=b",
		"%YAML 1.2\n---\nk: v":                   "v",
		"\ufeff%YAML 1.2 # c\r\n\r\n---\r\nk: v": "v",
		"k: |\n  a\n  ":                          "a\n",
		"a: 'b'#é\nk: |#c\n  v":                  "v",
		"{a: [+, -], k: &s -}":                   "-",
		"k: |+\n  a\n  ":                         "a\n",
		"k: |\n  a\n    ":                        "a\n  ",
	} {
		y := parse(t, text)
		value := Get(y.Documents[0], "k")
		if value.Value != want {
			t.Errorf("%q: got %q, want %q", text, value.Value, want)
		}
		if at := y.Offset(value, 0); !strings.HasPrefix(text[at:], want[:1]) {
			t.Errorf("%q: the value is placed at %d", text, at)
		}
	}
}

func TestFlowMappingLeftOfItsKey(t *testing.T) {
	text := "deep:\n      body: {\na: 1, é: two,\nk: three\n}\n"
	y := parse(t, text)
	for key, want := range map[string]string{"a": "1", "é": "two", "k": "three"} {
		value := Get(y.Documents[0], "deep", "body", key)
		if Text(value) != want || y.Offset(value, 0) != strings.Index(text, want) {
			t.Errorf("%s is %q at %d", key, Text(value), y.Offset(value, 0))
		}
	}
}

func TestMendingKeepsThePlaceOfAnError(t *testing.T) {
	for text, want := range map[string]string{
		"a: b: c\n":               "f:1:5: invalid YAML: mapping values",
		"a:\n   b: {\nc: @d\n}\n": "f:3:4: invalid YAML: a value that starts with",
		"k: [?a]":                 "f:1:5: invalid YAML: inside brackets",
	} {
		if _, err := ParseYAML(New("f", text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
