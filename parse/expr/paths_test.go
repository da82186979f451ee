package expr

import (
	"reflect"
	"testing"

	"github.com/expr-lang/expr/builtin"

	"github.com/varmigrate/varmigrate/ast"
)

func TestPathsAreReadAsExprReadsThem(t *testing.T) {
	words := []string{
		"Host", "_a1", "", " ", "1", "1a", "é", "$env", "a?", "true", "false", "nil", "let", "if", "else",
	}
	words = append(words, builtin.Names...)
	for _, operator := range operators {
		words = append(words, operator.Token)
	}
	paths := 0
	for _, word := range words {
		for _, written := range []string{word, " " + word + ".x ", "x." + word, "x." + word + ".y", "x " + word} {
			text := "{{=" + written + "}}"
			at := ast.Span{Start: len("{{="), End: len(text) - len("}}")}
			got := parsePath(text, at)
			if got == nil {
				continue
			}
			paths++
			tokens, err := validTokens(text, at)
			if err != nil {
				t.Errorf("%q is taken for a path: %v", written, err)
			} else if want := (&builder{tokens: tokens}).sequence(); !reflect.DeepEqual(got, want) {
				t.Errorf("%q: got %#v, want %#v", written, got, want)
			}
		}
	}
	if paths == 0 {
		t.Error("nothing is taken for a path")
	}
}
