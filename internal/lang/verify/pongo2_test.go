package verify

import (
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/parse/jinja"
)

func TestPongo2FindsWrongTranslations(t *testing.T) {
	for original, wrong := range map[string]string{
		`a == 1`:        `a == 1`,
		`a < b`:         `a < b`,
		`a / 2`:         `a / 2`,
		`a and b`:       `a && b`,
		`u.age >= 18`:   `u.age > 18`,
		`l[i]`:          `l[i]`,
		`l|first`:       `first(l)`,
		`u.Name == "a"`: `u.Name == "a"`,
		`f(a, 1)`:       `f(1, a)`,
		`a|mine:1`:      `a | plugin("mine", 2)`,
	} {
		tree, err := jinja.ParsePongo2(original)
		if err != nil {
			t.Fatal(err)
		}
		if difference, err := Pongo2(original, tree, wrong, true); difference == nil {
			t.Errorf("%s passed for %s (%v)", wrong, original, err)
		}
	}
}

func TestPongo2HoldsStockTranslationsToStockExpr(t *testing.T) {
	tree, err := jinja.ParsePongo2("a > 1")
	if err != nil {
		t.Fatal(err)
	}
	if difference, _ := Pongo2("a > 1", tree, "a > 1", false); difference == nil {
		t.Error("a > 1 passed without the library")
	}
}

func TestPongo2RunsNoTagThatReadsFiles(t *testing.T) {
	for _, tag := range []string{"include", "ssi", "import", "extends"} {
		_, err := pongoTemplate(`1 }}{% ` + tag + ` "pongo2_test.go" %}{{ 1`)
		if err == nil || !strings.Contains(err.Error(), "not allowed") {
			t.Errorf("%s: got %v", tag, err)
		}
	}
}
