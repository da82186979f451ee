package tojinja

import (
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/parse/expr"
)

func converted(t *testing.T, text string) (string, error) {
	t.Helper()
	tree, err := expr.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	jinja, err := Convert(tree, func(string) bool { return false })
	if err != nil {
		return "", err
	}
	return Print(jinja, Style{}), nil
}

func TestConvert(t *testing.T) {
	for _, test := range []struct{ text, want string }{
		{`is(x, "<=", 1)`, `x is le(1)`},
		{`is(x, "v4")`, `x is v4`},
		{`filter(l, is(#, "v4"))`, `l | select('v4') | list`},
		{`filter(l, # > sum(m, .n))`, `l | select('gt', m | map(attribute='n') | sum) | list`},
		{`map(l, .a[0])`, `l | map(attribute='a.0') | list`},
	} {
		if got, err := converted(t, test.text); err != nil || got != test.want {
			t.Errorf("%s gives %q, %v; want %q", test.text, got, err, test.want)
		}
	}
}

// Where the step finds nothing, expr gives nil and Jinja's attribute path an undefined value.
func TestAnOptionalStepIsNoAttributePath(t *testing.T) {
	for _, text := range []string{`map(l, .a?.b)`, `map(l, .a?.["b"])`, `map(l, .a?.[0])`, `filter(l, .a?.[0] == 1)`} {
		if got, err := converted(t, text); err == nil || !strings.Contains(err.Error(), "use a for loop") {
			t.Errorf("%s gives %q, %v; want a refusal", text, got, err)
		}
	}
}
