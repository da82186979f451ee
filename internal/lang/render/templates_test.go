package render

import (
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/internal/ansible/release"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	parser "github.com/varmigrate/varmigrate/parse/jinja"
)

// onlyX is an environment in which x is 1.
type onlyX struct{}

func (onlyX) Read(name string, _ []scoped.Source) (any, bool) { return 1, name == "x" }
func (onlyX) Has(name string, _ []scoped.Source) bool         { return name == "x" }
func (onlyX) Supply(_, _ string) jinja.Callable               { return nil }
func (onlyX) Doubt(string)                                    {}

func (onlyX) Origin(string, []scoped.Source) Origin { return Written }

func (onlyX) Withhold(_ string, evaluate func()) bool {
	evaluate()
	return false
}

func rendered(t *testing.T, text string) (value any, err error) {
	t.Helper()
	template, err := parser.ParseTemplate(text, parser.Options{InValue: true})
	if err != nil {
		t.Fatal(err)
	}
	err = jinja.Catch(func() {
		value = jinja.Snapshot(New(scoped.Reader{}, Rules{Release: release.Default}).Template(template, text, onlyX{}))
	})
	return value, err
}

// The values are those of ansible-core 2.20.
func TestEveryLineEndBecomesALineFeed(t *testing.T) {
	for text, want := range map[string]any{
		"a\r\n{{ x }}\r\n":                   "a\n1\n",
		"{% if x %}\r\nb\rc{% endif %}\r\nd": "b\ncd",
		"{{ x }}\r\n\r\n":                    "1\n",
		"{{ x }}\r\n":                        1,
		"{% raw %}a\r\nb{% endraw %}\r":      "a\nb",
	} {
		if got, err := rendered(t, text); err != nil || got != want {
			t.Errorf("%q gives %#v, %v; want %#v", text, got, err, want)
		}
	}
}

func TestCycleNeedsItems(t *testing.T) {
	if got, err := rendered(t, "{% for i in [1, 2, 3] %}{{ loop.cycle('a', 'b') }}{% endfor %}"); err != nil ||
		got != "aba" {
		t.Errorf("got %#v, %v; want aba", got, err)
	}
	if _, err := rendered(t, "{% for i in [1] %}{{ loop.cycle() }}{% endfor %}"); err == nil ||
		!strings.Contains(err.Error(), "loop.cycle needs") {
		t.Errorf("got %v; want an error that names loop.cycle", err)
	}
}
