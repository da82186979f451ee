package expr

import (
	"slices"
	"testing"

	"github.com/varmigrate/varmigrate/ast"
)

func TestSpansAreBytesAndCoverWholeNodes(t *testing.T) {
	const text = `"é" + (f(x.y)[0]) not in z`
	tree, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, n := range ast.All[ast.Node](tree) {
		got = append(got, n.Range().In(text))
	}
	want := []string{text, `"é" + (f(x.y)[0])`, `"é"`, "(f(x.y)[0])", "f(x.y)[0]", "f(x.y)", "f", "x.y", "x", "0", "z"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestErrorIsExprsOwn(t *testing.T) {
	const want = `2:7: unexpected token Bracket(")")`
	if _, err := Parse("a +\n'é' + )"); err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("let x = a?.b[1:]; x | map({#.k ?? -1}) not in [1, {a: 2}] ? 1 : ::len(`s`)")
	f.Fuzz(func(t *testing.T, text string) {
		tree, _ := Parse(text)
		for _, n := range ast.All[ast.Node](tree) {
			if span := n.Range(); span.Start > span.End || span.End > len(text) {
				t.Fatalf("%q: %T has the span %v", text, n, span)
			}
		}
	})
}
