package tojinja

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/seeded"
	"github.com/varmigrate/varmigrate/parse/jinja"
)

var forms = strings.Split(
	`_ or _;_ and _;not _;_ == _;_ < _ <= _;_ in _;_ not in _;_ + _;_ - _;_ ~ _;_ * _;_ // _;_ % _;_ ** _;-_;`+
		`_ if _ else _;_ if _;_ | f;_ | f(_, k=_);_ is t;_ is not t(_);_.m;_[_];_[_:_];_.m(_);[_, _];{_: _}`,
	";",
)

// bracketed writes an expression in which every operand has brackets of its own.
func bracketed(t *rapid.T, depth int) string {
	if depth == 0 {
		return rapid.SampledFrom(
			[]string{"a", "b", "1", "2.5", "true", "none", `'s'`, `"it's"`, `'a\\b\n'`},
		).Draw(t, "leaf")
	}
	text := ""
	for i, part := range strings.Split(rapid.SampledFrom(forms).Draw(t, "form"), "_") {
		if i > 0 {
			text += "(" + bracketed(t, rapid.IntRange(0, depth-1).Draw(t, "depth")) + ")"
		}
		text += part
	}
	return text
}

func withoutBrackets(n ast.Node) ast.Node { return tree.Rebuild(ast.Unparen(n), withoutBrackets) }

// shape spells a tree so that only its meaning shows.
func shape(root ast.Node) string {
	var out strings.Builder
	ast.Walk(withoutBrackets(root), func(n ast.Node) bool {
		fmt.Fprintf(&out, "%T ", n)
		switch n := n.(type) {
		case *ast.Binary:
			fmt.Fprint(&out, n.Op)
		case *ast.Unary:
			fmt.Fprint(&out, n.Op)
		case *ast.Conditional:
			fmt.Fprint(&out, n.Else == nil)
		case *ast.Name:
			out.WriteString(n.Name)
		case *ast.String:
			out.WriteString(n.Value)
		}
		return true
	})
	return out.String()
}

func TestPrintingAddsTheBracketsThatJinjaNeeds(t *testing.T) {
	seeded.Check(t, 3000, func(t *rapid.T) {
		original, err := jinja.ParseExpression(bracketed(t, 4))
		if err != nil {
			t.Fatal(err)
		}
		text := Print(withoutBrackets(original), Style{DoubleQuotes: rapid.Bool().Draw(t, "quotes")})
		if back, err := jinja.ParseExpression(text); err != nil || shape(back) != shape(original) {
			t.Fatalf("%s reads back otherwise: %v", text, err)
		}
	})
}
