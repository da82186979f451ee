//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/varmigrate/varmigrate/internal/source"
)

const (
	workflow = "apiVersion: argoproj.io/v1alpha1\nkind: Workflow\nspec:\n  templates:\n    - container: {args: [\"{{workflow.name}}\"]}\n"
	migrated = "{{=workflow.name}}"
)

func project(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// shell runs a line under a cap on time, and returns all that it prints.
func shell(t *testing.T, dir, line string) (output string, status int) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "sh", "-c", line)
	cmd.Dir = dir
	out, _ := cmd.CombinedOutput() // the status tells
	return string(out), cmd.ProcessState.ExitCode()
}

// chain gives some lines, in each of which the arguments 1 and 2 are its number and the next.
func chain(count int, format string) (text string) {
	for i := range count {
		text += fmt.Sprintf(format, i, i+1)
	}
	return text
}

// The limit in each message must be the one that the manual states.
func TestLimitsAreRefusedUnderACap(t *testing.T) {
	type files = map[string]string
	stated := manual(t)["docs/files.md"]
	play := func(value string) files { return files{"site.yml": "- hosts: all\n  vars:\n    x: " + value + "\n"} }
	includes := files{"site.yml": "- {hosts: all, tasks: [{import_tasks: 0.yml}]}\n", "40.yml": "- ping:\n"}
	for i := range 40 {
		includes[fmt.Sprint(i, ".yml")] = strings.Repeat(fmt.Sprintf("- import_tasks: %d.yml\n", i+1), 2)
	}
	const explain = "explain x --playbook site.yml"
	brackets := strings.Repeat("(", 500_000)
	for name, c := range map[string]struct {
		files                 files
		command, want, stated string
	}{
		"a huge file":        {files{"a.yml": "- hosts: all\n" + strings.Repeat("#", source.MaxSize)}, "lint", "limit of 64 MiB", "64 MiB"},
		"brackets in YAML":   {play(strings.Repeat("[", 500_000)), "lint", "limit of 1000 levels", "1,000 levels"},
		"brackets in Jinja":  {play(`"{{ ` + brackets + ` }}"`), "lint", "20000 tokens", "20,000 tokens"},
		"brackets in a rule": {files{"rule": brackets}, "translate --from govaluate < rule", "20000 tokens", "20,000 tokens"},
		"brackets in pongo2": {files{"rule": brackets[:999]}, "translate --from pongo2 < rule", "200 levels", "nested 200 deep"},
		"brackets in expr":   {files{"rule": brackets}, "eval < rule", "nesting depth", "expr's own limits"},
		"an alias bomb":      {play("&a0 [x, x]\n" + chain(60, "    a%[2]d: &a%[2]d [*a%[1]d, *a%[1]d]\n")), "lint", "aliases .* 2000000 nodes", "2,000,000;"},
		"a host range":       {files{"hosts.ini": "[web]\nw[1:999999999]\n"}, "explain x -i hosts.ini", "ranges .* 100000 hosts", "| 100,000,"},
		"doubling includes":  {includes, "lint", "200000 steps", "| 200,000 |"},
		"steps in golden":    {includes, "golden update", "200000 steps", "| 200,000 |"},
		"a huge range":       {play(`"{{ range(10**12) | list }}"`), explain, "10000000 items", "10,000,000 items"},
		"a runaway pattern":  {play(`"{{ ('a' * 60 ~ '!') is match('(a+)+$') }}"`), explain, "the pattern .* limit", "5 seconds"},
		"an endless macro":   {play(`"{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}"`), explain, "100 deep", "macros nested 100 deep"},
		"endless loops":      {play(`"{% for a in range(9999) %}{% for b in 'b' * 9999 %}.{% endfor %}{% endfor %}"`), explain, "1000000 tags", "1,000,000 tags"},
		"ranges in a snapshot": {
			files{".varmigrate.yaml": "golden: {dir: .}\n", "a.txtar": "varmigrate golden snapshot, format 1\n-- hosts a --\n" + chain(30, "h%d-%d-[1:999999]\t@all\n") + "-- end --\n"},
			"golden check", "more than 1000000 hosts", "in snapshots | 1,000,000",
		},
		"a runaway pattern of hosts": {
			files{"hosts.ini": strings.Repeat("a", 60) + "b\naaa\n", "site.yml": `- {hosts: "~(a+)+$", vars: {x: 1}}`},
			explain + " -i hosts.ini", "site.yml:1:11: .*limit of 1s", "1 second",
		},
		"a long chain": {play(`"{{ x0 }}"` + "\n" + chain(400, "    x%d: \"{{ x%d }}\"\n")), explain, "limit of 300", "nested 300 deep"},
		"a runaway option": {
			files{"hiera.yaml": "version: 5\ndefaults: {datadir: ., data_hash: yaml_data}\n", "common.yaml": "lookup_options: {'^(a+)+$': {merge: deep}}\n" + strings.Repeat("a", 60) + "b: 1\n"},
			"explain --hiera hiera.yaml " + strings.Repeat("a", 60) + "b", "limit of 1s", "1 second",
		},
		"doubling lookups": {
			files{"hiera.yaml": "version: 5\ndefaults: {datadir: ., data_hash: yaml_data}\n", "common.yaml": chain(60, "x%d: \"%%{lookup('x%d')}%%{lookup('x%[2]d')}\"\n") + "x60: a\n"},
			"explain x0 --hiera hiera.yaml", "limit of 512 MiB", "512 MiB",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// The cap is on data, since Go reserves far more addresses than it uses.
			out, status := shell(t, project(t, c.files), "ulimit -d 1000000; exec varmigrate "+c.command)
			if !regexp.MustCompile(c.want).MatchString(out) || strings.Contains(out, "goroutine") || status < 0 {
				t.Errorf("status %d: %.500s", status, out)
			}
			if !strings.Contains(stated, c.stated) {
				t.Errorf("the manual does not state %q", c.stated)
			}
		})
	}
}

// whole fails unless each file is wholly old or wholly new, and nothing else is in the folder. It counts the new ones.
func whole(t *testing.T, dir string, files map[string]string) (changed int) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if err != nil || len(entries) != len(files) {
		t.Fatalf("%d files for %d: %v", len(entries), len(files), err)
	}
	for name, old := range files {
		switch text, _ := os.ReadFile(filepath.Join(dir, name)); string(text) {
		case old:
		case strings.Replace(old, "{{workflow.name}}", migrated, 1):
			changed++
		default:
			t.Errorf("%s is now %.200q", name, text)
		}
	}
	return changed
}

// A limit on the size of files fails a write part of the way through, as a full disk does.
func TestFullDisk(t *testing.T) {
	files := map[string]string{"small.yaml": workflow, "large.yaml": workflow + strings.Repeat("# padding\n", 10_000)}
	dir := project(t, files)
	out, status := shell(t, dir, "ulimit -f 16; exec varmigrate rewrite -w")
	if whole(t, dir, files) != 1 || status != 2 || !strings.Contains(out, "large.yaml: was not written") {
		t.Errorf("status %d: %s", status, out)
	}
}

// Where a project's files depend on each other, those that were written are put back. A baseline is not left half
// written.
func TestFullDiskInAProject(t *testing.T) {
	play := "- hosts: all\n  tasks: [{ping: , when: ansible_fips}]\n"
	files := map[string]string{"a.yml": play, "site.yml": play + strings.Repeat("# padding\n", 10_000)}
	dir := project(t, files)
	const failAtTheLast = "chmod a-w site.yml; varmigrate rewrite --scoped -w; s=$?; chmod u+w site.yml; exit $s"
	for command, want := range map[string]string{
		"ulimit -f 16; exec varmigrate rewrite --scoped -w": "journal: was not written.*none of them is changed",
		failAtTheLast: "site.yml: was not written.*none of them is changed",
		"ulimit -f 16; exec varmigrate lint --fix site.yml":                "site.yml: was not written",
		"ulimit -f 0; exec varmigrate lint --write-baseline accepted.json": "accepted.json: was not written",
	} {
		out, status := shell(t, dir, command)
		if whole(t, dir, files) != 0 || status != 2 || !regexp.MustCompile(want).MatchString(out) {
			t.Errorf("%s: status %d: %s", command, status, out)
		}
	}
}

func TestInterrupt(t *testing.T) {
	files := map[string]string{}
	for i := range 1500 {
		files[fmt.Sprintf("%04d.yaml", i)] = workflow
	}
	dir := project(t, files)
	var out strings.Builder
	cmd := exec.CommandContext(t.Context(), "varmigrate", "rewrite", "-w")
	cmd.Dir = dir
	cmd.Stderr = &out
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for started, first := time.Now(), []byte(workflow); string(first) == workflow && time.Since(started) < time.Minute; {
		first, _ = os.ReadFile(filepath.Join(dir, "0000.yaml"))
	}
	_ = cmd.Process.Signal(os.Interrupt) // it may have finished
	_ = cmd.Wait()
	changed := whole(t, dir, files)
	if told := strings.Count(out.String(), "not written: interrupted"); changed == 0 || told != len(files)-changed {
		t.Errorf("%d files changed, and %d are said not to be: %.500s", changed, told, out.String())
	}
}
