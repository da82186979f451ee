package golden_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/varmigrate/varmigrate/golden"
	"github.com/varmigrate/varmigrate/lint"
	"github.com/varmigrate/varmigrate/rewrite"
)

// respellers give the new texts of the files in the working directory.
var respellers = map[string]func(*testing.T) map[string]string{
	"rewrite": func(t *testing.T) map[string]string {
		texts := map[string]string{}
		for _, change := range must(rewrite.Paths(t.Context(), []string{"."}, rewrite.Options{Scoped: true})).Changes {
			texts[change.Path] = change.Text
		}
		return texts
	},
	"fix": func(t *testing.T) map[string]string {
		texts := map[string]string{}
		for _, change := range must(lint.Paths(t.Context(), []string{"."}, lint.Options{Fix: true})).Changes {
			texts[change.Path] = change.Text
		}
		return texts
	},
}

// The inputs are those of the tests of all passes and rules.
func TestRespellingChangesNoExpression(t *testing.T) {
	archives := slices.Concat(
		must(filepath.Glob("../rewrite/testdata/*/*.txtar")),
		must(filepath.Glob("../lint/testdata/*.txtar")),
		[]string{"testdata/constructs.txtar"},
	)
	respelt := 0
	for _, path := range archives {
		if filepath.Base(path) == "delimiter-clash.txtar" { // Helm cannot render it before the fix
			continue
		}
		archive := must(txtar.ParseFile(path))
		archive.Files = slices.DeleteFunc(
			archive.Files,
			func(f txtar.File) bool { return strings.HasPrefix(f.Name, "want/") },
		)
		for name, respell := range respellers {
			t.Run(name+"/"+filepath.Base(path), func(t *testing.T) {
				t.Chdir(t.TempDir())
				write(t, string(txtar.Format(archive)))
				texts := respell(t)
				if len(texts) == 0 || len(must(golden.Update(t.Context(), []string{"."}, golden.Options{})).Errors) > 0 {
					return
				}
				for file, text := range texts {
					if err := os.WriteFile(file, []byte(text), 0o666); err != nil {
						t.Fatal(err)
					}
				}
				report := check(t)
				respelt += report.Respelt
				for _, e := range report.Expressions {
					t.Errorf("%+v", e)
				}
				for _, f := range report.NewFindings {
					t.Errorf("%+v", f)
				}
			})
		}
	}
	if respelt < 200 {
		t.Errorf("only %d expressions were respelt", respelt)
	}
}

func TestChangedExpressionsAreShownAsWritten(t *testing.T) {
	const play = "-- site.yml --\n- hosts: all\n  tasks:\n    - debug:\n      when: %s\n"
	const hidden = "-- group_vars/all.yml --\nansible_os_family: Suse\n" + play
	const output = "-- flow.yaml --\napiVersion: argoproj.io/v1alpha1\nkind: Workflow\nspec:\n  templates:\n" +
		"    - {name: main, outputs: {parameters: [{name: out, valueFrom: {expression: %s}}]}}\n"
	for _, c := range []struct{ files, before, after string }{
		{play, "a | length > 0", "a | length > 1"},
		{play, "a and (b or c)", "a and b or c"},
		{play, "a", "a | bool"},
		{play, "a | zip(*b)", "a | zip(**b)"},
		{play, "a == 'x y'", "a == 'x  y'"},
		{play, "{{ n }} == 3", "{{ n }} == 4"},
		{play, "{{= Host.a }}", "{{= Play.a }}"},
		{hidden, "ansible_os_family == 'Suse'", "ansible_facts['os_family'] == 'Suse'"},
		{output, "1 + 2", "1 + 3"},
	} {
		t.Run(c.after, func(t *testing.T) {
			start(t, fmt.Sprintf(c.files, `"`+c.before+`"`))
			write(t, fmt.Sprintf(c.files, `"`+c.after+`"`))
			got := check(t).Expressions
			if len(got) != 1 || got[0].Before != c.before || got[0].After != c.after {
				t.Errorf("%+v", got)
			}
		})
	}
}
