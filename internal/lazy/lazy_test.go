package lazy

import (
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"regexp"
	"testing"
)

func TestRegexpCompilesOnceAndLate(t *testing.T) {
	Regexp(`(`)
	digits := Regexp(`\d+`)
	first := digits()
	if first != digits() || first.FindString("a12") != "12" {
		t.Errorf("got %p and then %p, which finds %q", first, digits(), first.FindString("a12"))
	}
}

// A mistyped pattern no longer stops the program at its start, so this test reads those that are written out in the
// module.
func TestLiteralPatternsCompile(t *testing.T) {
	positions := token.NewFileSet()
	seen := 0
	check := func(node ast.Node) bool {
		call, ok := node.(*ast.CallExpr)
		if !ok || types.ExprString(call.Fun) != "lazy.Regexp" {
			return true
		}
		if pattern, err := types.Eval(positions, nil, token.NoPos, types.ExprString(call.Args[0])); err == nil {
			seen++
			if _, err := regexp.Compile(constant.StringVal(pattern.Value)); err != nil {
				t.Errorf("%s: %v", positions.Position(call.Pos()), err)
			}
		}
		return false
	}
	err := filepath.WalkDir("../..", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "testdata" || entry.Name() == ".git" && entry.IsDir():
			return filepath.SkipDir
		case filepath.Ext(path) != ".go":
			return nil
		}
		file, err := parser.ParseFile(positions, path, nil, parser.SkipObjectResolution)
		if err == nil {
			ast.Inspect(file, check)
		}
		return err
	})
	if err != nil || seen == 0 {
		t.Fatalf("read %d patterns: %v", seen, err)
	}
}
