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

func TestLimitsAreRefusedUnderACap(t *testing.T) {
	bomb := "- hosts: all\n  vars:\n    a0: &a0 [x, x]\n"
	for i := range 60 {
		bomb += fmt.Sprintf("    a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	play := func(value string) string { return "- hosts: all\n  vars:\n    x: " + value + "\n" }
	for name, c := range map[string]struct{ file, text, command, want string }{
		"brackets in YAML":   {"site.yml", play(strings.Repeat("[", 500_000)), "lint", "depth|nest"},
		"brackets in Jinja":  {"site.yml", play(`"{{ ` + strings.Repeat("(", 500_000) + ` }}"`), "lint", "tokens|nest"},
		"brackets in a rule": {"rule", strings.Repeat("(", 500_000), "translate --from govaluate < rule", "tokens|nest"},
		"brackets in expr":   {"rule", strings.Repeat("(", 500_000), "eval < rule", "tokens|nest"},
		"an alias bomb":      {"site.yml", bomb, "lint", "alias"},
		"a host range":       {"hosts.ini", "[web]\nw[1:999999999]\n", "explain x -i hosts.ini", "range"},
		"a huge range":       {"site.yml", play(`"{{ range(10**12) | list }}"`), "explain x --playbook site.yml", "items|large"},
		"a runaway pattern":  {"site.yml", play(`"{{ ('a' * 60 ~ '!') is match('(a+)+$') }}"`), "explain x --playbook site.yml", "the pattern .* limit"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// The cap is on data, since Go reserves far more addresses than it uses.
			out, status := shell(t, project(t, map[string]string{c.file: c.text}), "ulimit -d 1000000; exec varmigrate "+c.command)
			if !regexp.MustCompile(c.want).MatchString(out) || strings.Contains(out, "goroutine") || status < 0 {
				t.Errorf("status %d: %.500s", status, out)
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

func TestInterrupt(t *testing.T) {
	files := map[string]string{}
	for i := range 1500 {
		files[fmt.Sprintf("%04d.yaml", i)] = workflow
	}
	dir := project(t, files)
	var out strings.Builder
	cmd := exec.CommandContext(t.Context(), "varmigrate", "rewrite", "-w")
	cmd.Dir, cmd.Stderr = dir, &out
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
