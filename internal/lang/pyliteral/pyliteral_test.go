package pyliteral

import "testing"

// The answers are those of Python's ast.literal_eval.
func TestALineMayEndOnlyInsideBrackets(t *testing.T) {
	for text, want := range map[string]bool{
		"[\n 1, # one\n 'a'\n 'b',\n]\n": true,
		"{'a':\n 1} # end":               true,
		"[1]\n[2]":                       false,
		"'a'\n'b'":                       false,
		"['a\nb']":                       false,
		"[true]":                         false,
	} {
		if _, ok := Parse(text, Python); ok != want {
			t.Errorf("%q is a literal: %t; want %t", text, ok, want)
		}
	}
}

func TestWhatYAMLCannotHoldIsApproximate(t *testing.T) {
	for text, want := range map[string]bool{"[(1, 2)]": true, "{1}": true, "[b'a']": true, "[(1), null]": false} {
		if got, ok := Parse(text, WithJSONNames); !ok || got.Approximate != want {
			t.Errorf("%q gives %+v, %t; want approximate %t", text, got, ok, want)
		}
	}
}
