//go:build linux

package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// manyPlays is a project that takes long enough to write for a signal to fall between two writes.
func manyPlays() map[string]string {
	files := map[string]string{}
	for i := range 400 {
		files[fmt.Sprintf("%03d.yml", i)] = "- hosts: all\n  vars: {x: 1}\n  tasks: [{debug: {msg: '{{ x }}'}}]\n"
	}
	return files
}

// textsIn returns what a folder holds, with "(folder)" for the text of a folder.
func textsIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	texts := map[string]string{}
	for _, entry := range entries {
		text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			text = []byte("(folder)")
		}
		texts[entry.Name()] = string(text)
	}
	return texts
}

// cutOff migrates a project, and sends a signal after the first write and before the last. It returns the folder.
func cutOff(t *testing.T, files map[string]string, signal syscall.Signal) string {
	t.Helper()
	for range 20 {
		dir := project(t, files)
		isOld := func(name string) bool {
			text, _ := os.ReadFile(filepath.Join(dir, name))
			return string(text) == files[name]
		}
		cmd := exec.CommandContext(t.Context(), "varmigrate", "rewrite", "--scoped", "-w")
		cmd.Dir = dir
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		for started := time.Now(); isOld("000.yml") && time.Since(started) < time.Minute; {
			time.Sleep(100 * time.Microsecond)
		}
		_ = cmd.Process.Signal(signal) // it may have finished
		_ = cmd.Wait()
		if isOld("399.yml") {
			return dir
		}
	}
	t.Fatal("the migration always ended before the signal")
	return ""
}

func TestHangUpLeavesTheProjectAsItWas(t *testing.T) {
	if underNohup {
		t.Skip("a hang-up is ignored")
	}
	files := manyPlays()
	if !maps.Equal(textsIn(t, cutOff(t, files, syscall.SIGHUP)), files) {
		t.Error("the project has changed")
	}
}

func TestTheRunAfterAKillCompletesTheMigration(t *testing.T) {
	files := manyPlays()
	dir := cutOff(t, files, syscall.SIGKILL)
	files["399.yml"] += "# an edit in between\n"
	if err := os.WriteFile(filepath.Join(dir, "399.yml"), []byte(files["399.yml"]), 0o666); err != nil {
		t.Fatal(err)
	}
	half := textsIn(t, dir)
	for _, command := range []string{
		"rewrite --scoped", "rewrite --check 001.yml", "lint", "lint --fix --diff", "compile . -o build", "explain x --playbook 001.yml", "golden check",
	} {
		out, status := shell(t, dir, "varmigrate "+command)
		if status != 2 || !strings.Contains(out, "a migration was cut off here") || !maps.Equal(textsIn(t, dir), half) {
			t.Errorf("%s: status %d, or it wrote: %.300s", command, status, out)
		}
	}

	out, status := shell(t, dir, "varmigrate rewrite --scoped -w")
	if status != 0 || !strings.Contains(out, "was cut off, and is now undone") {
		t.Errorf("status %d: %.300s", status, out)
	}
	uncut := project(t, files)
	shell(t, uncut, "varmigrate rewrite --scoped -w")
	if want := textsIn(t, uncut); !maps.Equal(textsIn(t, dir), want) || !strings.Contains(want["399.yml"], "{{=") {
		t.Error("the project differs from one whose migration was never cut off")
	}
}

func TestScratchOfAKilledWriteIsRemoved(t *testing.T) {
	files := map[string]string{"a.yaml": workflow}
	dir := project(t, files)
	for _, command := range []string{"lint --fix", "rewrite -w a.yaml"} {
		shell(t, dir, "mkdir .varmigrate-1.tmp; touch .varmigrate-1.tmp/text .varmigrate-2.tmp; varmigrate "+command)
		whole(t, dir, files)
	}
}
