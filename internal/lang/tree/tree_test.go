package tree_test

import (
	"testing"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/parse/expr"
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
