package legacy

import (
	"io"
	"strings"
	"testing"

	"github.com/valyala/fasttemplate"
	"pgregory.net/rapid"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/seeded"
)

func TestFindsTheTagsThatFasttemplateFinds(t *testing.T) {
	seeded.Check(t, 5_000, func(t *rapid.T) {
		text := strings.Join(
			rapid.SliceOf(rapid.SampledFrom([]string{"{{", "}}", "{", "}", "a", " ", "\n", "é"})).Draw(t, "text"),
			"",
		)
		template, err := ParseTemplate(text)
		engine, engineErr := fasttemplate.NewTemplate(text, "{{", "}}")
		if (err != nil) != (engineErr != nil) {
			t.Fatalf("we say %v; fasttemplate says %v", err, engineErr)
		}
		var marked, covered string
		for _, part := range template.Parts {
			covered += part.Range().In(text)
			if tag, ok := part.(*ast.Tag); ok {
				marked += "<" + tag.Body + ">"
			} else {
				marked += part.(*ast.Text).Value
			}
		}
		if covered != text {
			t.Fatalf("the spans cover %q", covered)
		}
		if err != nil {
			return
		}
		want := engine.ExecuteFuncString(
			func(w io.Writer, tag string) (int, error) { return io.WriteString(w, "<"+tag+">") },
		)
		if marked != want {
			t.Fatalf("got %q, want %q", marked, want)
		}
	})
}
