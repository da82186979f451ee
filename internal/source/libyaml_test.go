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
