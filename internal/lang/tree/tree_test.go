package tree_test

import (
	"testing"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/parse/expr"
	"github.com/varmigrate/varmigrate/parse/jinja"
)

func TestAStagesArgumentBelongsToItsPipe(t *testing.T) {
	root, err := expr.Parse("x | default(y)")
	if err != nil {
		t.Fatal(err)
	}
	pipe := root.(*ast.Pipe)
	parents := tree.Parents(root)
	if parents[pipe.X] != root || parents[pipe.Call.Args[0]] != root {
		t.Error("x and y must both have the pipe for their parent")
	}
	if parents[pipe.Call.Func] != ast.Node(pipe.Call) {
		t.Error("the function's name must still be seen as called")
	}
}

func TestAParentIsFoundByItsPlace(t *testing.T) {
	for text, parse := range map[string]func(string) (ast.Node, error){
		`x | default(y) | map(#.a[1:n] ?? {k: -v}) == (a ? b : c)`:              expr.Parse,
		`not x | default(y, z=[1, (2, 3)]) is in w.a['b'] if 1 < n < 3 else {}`: jinja.ParseExpression,
	} {
		root, err := parse(text)
		if err != nil {
			t.Fatal(err)
		}
		parents := tree.Parents(root)
		tree.Walk(root, func(n ast.Node) bool {
			if tree.Parent(root, n) != parents[n] {
				t.Errorf("%s has the wrong parent in %s", n.Range().In(text), text)
			}
			return true
		})
	}
}
