package source

import "testing"

func TestEditsThatAreUndoneGiveTheFirstParse(t *testing.T) {
	first, err := ParseYAML(New("a.yml", "a: one\n"))
	if err != nil {
		t.Fatal(err)
	}
	current := first
	for _, value := range []string{"two", "six", "one"} {
		scalar := Get(current.Documents[0], "a")
		current, err = current.Rewritten([]Change{{Scalar: scalar, Edits: []Edit{{End: 3, Text: value}}}})
		if err != nil {
			t.Fatal(err)
		}
		if got := Get(current.Documents[0], "a").Value; got != value {
			t.Fatalf("got %q, want %q", got, value)
		}
	}
	if current != first {
		t.Error("the first text was parsed again")
	}
}
