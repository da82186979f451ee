package equivalence

import (
	"os"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/parse/jinja"
)

func parse(t *testing.T, text string) ast.Node {
	t.Helper()
	n, err := jinja.ParseExpression(text)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

// TestPairs reads the pairs that conformance/scoped runs on Ansible.
func TestPairs(t *testing.T) {
	text, err := os.ReadFile("testdata/pairs.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		verdict, pair, _ := strings.Cut(strings.TrimSpace(line), ": ")
		a, b, ok := strings.Cut(pair, " <> ")
		if !ok {
			continue
		}
		if got := (Rules{}).Same(parse(t, a), parse(t, b), false); got != (verdict == "same") {
			t.Errorf("Same is %v for %s", got, line)
		}
	}
}

func TestAListIsNeedlessWhereAllIsRead(t *testing.T) {
	a := parse(t, "xs | map('int') if c else []")
	b := parse(t, "xs | map('int') | list if c else []")
	if !(Rules{}).Same(a, b, true) || (Rules{}).Same(a, b, false) {
		t.Error("they are the same only if they are read whole")
	}
}

func TestAProjectsOwnFilterHasNoOtherName(t *testing.T) {
	rules := Rules{map[string]bool{"default": true, "first": true}}
	for _, pair := range [][2]string{{"x | d(1)", "x | default(1)"}, {"x | ansible.builtin.first", "x | first"}} {
		if rules.Same(parse(t, pair[0]), parse(t, pair[1]), false) {
			t.Errorf("%s is taken for %s", pair[0], pair[1])
		}
	}
}
