package lint

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/ansible"
	"github.com/varmigrate/varmigrate/conformance/internal/program"
	"github.com/varmigrate/varmigrate/conformance/internal/projects"
)

func TestMain(m *testing.M) { os.Exit(program.Main(m)) }

const withoutTopLevelFacts = "[defaults]\ninject_facts_as_vars = false\n"

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

type finding struct {
	Rule, File string
	Line       int
	Fixable    bool
}

func findingsIn(t *testing.T, dir string) []finding {
	t.Helper()
	var report struct{ Findings []finding }
	if err := json.Unmarshal([]byte(program.Run(t, dir, "", "lint", "--format=json").Stdout), &report); err != nil {
		t.Fatal(err)
	}
	return report.Findings
}

// fix fixes a project, and returns the rules that had a fix.
func fix(t *testing.T, dir string) []string {
	t.Helper()
	rules := map[string]bool{}
	for _, finding := range findingsIn(t, dir) {
		if finding.Fixable {
			rules[finding.Rule] = true
		}
	}
	if result := program.Run(
		t,
		dir,
		"",
		"lint",
		"--fix",
	); result.Status > 1 ||
		program.Run(t, dir, "", "lint", "--diff").Stdout != "" {
		t.Fatalf("the fixes fail, or a second run has more:\n%s", result.Stderr)
	}
	return slices.Sorted(maps.Keys(rules))
}

func play(t *testing.T, dir string) (output string, err error) {
	t.Helper()
	cmd := ansible.Command(t, "ansible-playbook", "-i", "inventory", projects.Playbook)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func TestFixesKeepTheResults(t *testing.T) {
	t.Parallel()
	dir := projects.FromArchive(t, "testdata/deprecated.txtar").Write(t)
	run := func(settings string) []projects.Reading {
		write(t, dir, "ansible.cfg", settings)
		return projects.Run(t, dir, "-i", "inventory", projects.Playbook)
	}
	before := run("[defaults]\nallow_broken_conditionals = true\n")
	want := "bool-coercion deprecated-task-form from-yaml-of-data nested-template non-boolean-conditional play-hosts " +
		"templated-conditional top-level-fact vars-dictionary"
	if rules := strings.Join(fix(t, dir), " "); rules != want {
		t.Errorf("the fixes are of %s", rules)
	}
	if after := run(withoutTopLevelFacts); len(before) < 10 || !reflect.DeepEqual(after, before) {
		t.Errorf("it printed\n%v\nand once fixed\n%v", before, after)
	}
	if output, err := play(t, dir); err != nil || strings.Contains(output, "WARNING") {
		t.Errorf("Ansible still objects: %v\n%s", err, output)
	}
}

// These fail on 2.20 under any setting, so each asserts the result that it was written for.
func TestFixesRepairWhatFails(t *testing.T) {
	for name, task := range map[string]string{
		"mixed":   `assert: {that: ["{{ n }} == 3", "{{ n - 1 }} * 2 == 4"]}`,
		"range":   `{assert: {that: item < 2}, loop: "{{ range(2) }}"}`,
		"combine": `assert: {that: "(hostvars[inventory_hostname] | combine({'a': 1})).own == 7 and ({} | combine(hostvars.h1)).own == 7"}`,
		"copy":    `assert: {that: "hostvars.h1.copy().own == 7"}`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := projects.Project{Files: map[string]string{
				"inventory":       "h1 own=7\n",
				projects.Playbook: "- hosts: all\n  gather_facts: false\n  vars: {n: 3}\n  tasks:\n    - " + task + "\n",
			}}.Write(t)
			if _, err := play(t, dir); err == nil {
				t.Error("it does not fail as it is")
			}
			fix(t, dir)
			if output, err := play(t, dir); err != nil {
				t.Errorf("once fixed: %v\n%s", err, output)
			}
		})
	}
}

func TestCaseProjectsWriteTheSameFiles(t *testing.T) {
	paths, _ := filepath.Glob("../scoped/testdata/stock/0*.txtar")
	if len(paths) != 5 {
		t.Fatal("the cases have moved")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			p := projects.FromArchive(t, path)
			dir := p.Write(t)
			before := projects.Outputs(t, dir)
			fix(t, dir)
			write(t, dir, "ansible.cfg", withoutTopLevelFacts+strings.TrimPrefix(p.Files["ansible.cfg"], "[defaults]"))
			if after := projects.Outputs(t, dir); len(before) == 0 || !maps.Equal(after, before) {
				t.Errorf("it wrote\n%v\nand once fixed\n%v", before, after)
			}
		})
	}
}
