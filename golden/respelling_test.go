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
	"github.com/varmigrate/varmigrate/internal/ansible/release"
	rules "github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/workspace"
	"github.com/varmigrate/varmigrate/lint"
	"github.com/varmigrate/varmigrate/rewrite"
)

// releases has one on each side of 2.19, since a fix may respell on one and repair on the other.
var releases = []string{"2.18", "2.20"}

// eachInput runs a test in a folder with the input of each test of a pass or rule.
func eachInput(t *testing.T, prefix string, test func(t *testing.T)) {
	t.Helper()
	archives := slices.Concat(
		must(filepath.Glob("../rewrite/testdata/*/*.txtar")),
		must(filepath.Glob("../lint/testdata/*.txtar")),
		[]string{"testdata/constructs.txtar"},
	)
	for _, path := range archives {
		archive := must(txtar.ParseFile(path))
		archive.Files = slices.DeleteFunc(
			archive.Files,
			func(f txtar.File) bool { return strings.HasPrefix(f.Name, "want/") },
		)
		t.Run(prefix+"/"+filepath.Base(path), func(t *testing.T) {
			t.Chdir(t.TempDir())
			write(t, string(txtar.Format(archive)))
			test(t)
		})
	}
}

// A repair is a fix that changes what a run does.
type repair struct {
	finding lint.Finding
	file    *varfile.File
	fix     *rules.Fix
}

func findRepairs(t *testing.T, version string) (repairs []repair) {
	t.Helper()
	found := must(workspace.Load(t.Context(), []string{"."}, workspace.Options{Go: true, Places: true}))
	shared := &rules.Shared{Workspace: found}
	ctx := rules.WithShared(t.Context(), shared)
	for _, finding := range must(lint.Paths(ctx, []string{"."}, lint.Options{AnsibleVersion: version})).Findings {
		if !finding.Fixable {
			continue
		}
		file := found.Loader.Load(finding.File)
		fix := shared.Fixes[file][0]
		shared.Fixes[file] = shared.Fixes[file][1:]
		if fix.Effect.Changes(must(release.Parse(version))) {
			repairs = append(repairs, repair{finding, file, fix})
		}
	}
	return repairs
}

// takeSnapshots reports whether golden can read the project.
func takeSnapshots(t *testing.T, version string) bool {
	t.Helper()
	return len(must(golden.Update(t.Context(), []string{"."}, golden.Options{AnsibleVersion: version})).Errors) == 0
}

func checkWith(t *testing.T, version string, texts map[string]string) *golden.Report {
	t.Helper()
	for file, text := range texts {
		overwrite(t, file, text)
	}
	return must(golden.Check(t.Context(), []string{"."}, golden.Options{AnsibleVersion: version}))
}

func overwrite(t *testing.T, file, text string) {
	t.Helper()
	if err := os.WriteFile(file, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestRespellingChangesNoExpression(t *testing.T) {
	respelt := 0
	expectNoChange := func(t *testing.T, version string, texts map[string]string) {
		if len(texts) == 0 || !takeSnapshots(t, version) {
			return
		}
		report := checkWith(t, version, texts)
		respelt += report.Respelt
		for _, e := range report.Expressions {
			t.Errorf("%+v", e)
		}
		for _, f := range report.NewFindings {
			t.Errorf("%+v", f)
		}
	}
	eachInput(t, "rewrite", func(t *testing.T) {
		texts := map[string]string{}
		for _, change := range must(rewrite.Paths(t.Context(), []string{"."}, rewrite.Options{Scoped: true})).Changes {
			texts[change.Path] = change.Text
		}
		expectNoChange(t, "", texts)
	})
	for _, version := range releases {
		eachInput(t, "fix-"+version, func(t *testing.T) {
			options := lint.Options{Fix: true, AnsibleVersion: version}
			for _, r := range findRepairs(t, version) {
				options.Skip = append(options.Skip, r.finding.Rule)
			}
			texts := map[string]string{}
			for _, change := range must(lint.Paths(t.Context(), []string{"."}, options)).Changes {
				texts[change.Path] = change.Text
			}
			expectNoChange(t, version, texts)
		})
	}
	if respelt < 200 {
		t.Errorf("only %d expressions were respelt", respelt)
	}
}

func TestEachRepairIsReported(t *testing.T) {
	count := 0
	for _, version := range releases {
		eachInput(t, version, func(t *testing.T) {
			repairs := findRepairs(t, version)
			if len(repairs) == 0 || !takeSnapshots(t, version) {
				return
			}
			for _, r := range repairs {
				count++
				fixed := must(rules.FixedText(r.file, []*rules.Fix{r.fix}))
				report := checkWith(t, version, map[string]string{r.file.Abs: fixed})
				if len(report.Expressions)+len(report.Values)+len(report.Tasks)+len(report.NotCompared) == 0 {
					t.Errorf("%s:%d: the fix of %s is no change", r.finding.File, r.finding.Line, r.finding.Rule)
				}
				overwrite(t, r.file.Abs, r.file.Text)
			}
		})
	}
	if count < 50 {
		t.Errorf("only %d repairs were made", count)
	}
}

// The template gives None from 2.19, so that the message ends in "None" until it is fixed.
func TestAFixMayRespellOnOneReleaseAndRepairOnAnother(t *testing.T) {
	const play = `-- site.yml --
- hosts: all
  vars: {suffix: "{%% if ansible_facts.fips %%}-fips%s{%% endif %%}"}
  tasks:
    - debug: {msg: "{{ 'app' ~ suffix }}"}
`
	for _, c := range []struct {
		version, added string
		changes        int
	}{
		{"2.18", "{% else %}{{ '' }}", 0},
		{"2.18", "{% else %}{{ '' }}{{ '' }}", 1},
		{"2.18", "{% else %}{{ 'x' }}", 1},
		{"2.20", "{% else %}{{ '' }}", 1},
	} {
		t.Run(c.version+c.added, func(t *testing.T) {
			t.Chdir(t.TempDir())
			write(t, fmt.Sprintf(play, ""))
			takeSnapshots(t, c.version)
			write(t, fmt.Sprintf(play, c.added))
			if got := checkWith(t, c.version, nil).Expressions; len(got) != c.changes {
				t.Errorf("%+v", got)
			}
		})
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
