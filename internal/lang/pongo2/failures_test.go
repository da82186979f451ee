package pongo2_test

import (
	"testing"
	"time"

	engine "github.com/flosch/pongo2/v6"

	"github.com/varmigrate/varmigrate/internal/lang/pongo2"
	"github.com/varmigrate/varmigrate/internal/lang/verify"
	"github.com/varmigrate/varmigrate/parse/jinja"
)

func TestFailureAgreesWithTheEngine(t *testing.T) {
	values := []any{nil, true, 0, 2, 2.5, "", "a", "1:2", []any{1, 2}, map[string]any{"a": 1}, time.Unix(0, 0)}
	for _, text := range []string{
		`x % 0`, `x % 2`, `x / 0`, `1 / 0`, `-"a"`, `-x`, `-x|upper`, `-x|length`,
		`x|date:"2006"`, `"2024"|date:"2006"`, `x|lower|time:"15"`, `x|date:"2006"|date:"2006"`,
		`x|cut:"a"|pluralize`, `x|stringformat:"%v"|pluralize`, `x|striptags|pluralize`, `x|urlencode|pluralize`,
		`x|pluralize`, `x|pluralize:"y,ies"`, `x|pluralize:"a,b,c"`,
		`x|slice`, `x|slice:3`, `x|slice:"3"`, `x|slice:":3"`, `x|slice:"1:2:3"`, `x|slice:x`,
		`x|yesno`, `x|yesno:""`, `x|yesno:"a"`, `x|yesno:"a,b"`, `x|yesno:"a,b,c"`, `x|yesno:"a,b,c,d"`,
	} {
		root, err := jinja.ParsePongo2(text)
		if err != nil {
			t.Fatal(text, err)
		}
		template := engine.Must(engine.FromString("{{ " + text + " }}"))
		alwaysFails := true
		for _, value := range values {
			outcome := verify.Attempt(func() (any, error) { return template.Execute(engine.Context{"x": value}) })
			alwaysFails = alwaysFails && outcome.Err != nil
		}
		if part, reason := pongo2.Failure(root); (part != nil) != alwaysFails {
			t.Errorf("%s: pongo2 always fails: %t, but the reason is %q", text, alwaysFails, reason)
		}
	}
}
