package config

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/varmigrate/varmigrate/internal/source/vfs"
)

func TestGitDecidesInARepository(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	tree(t, map[string]string{
		".gitignore": "out/\n*.local.yml\n", "global": "mine/\nmine.yml\n", "inner/.gitignore": "b.yml\n",
		"monitor": "#!/bin/sh\ntouch ran\n",
	}, "a.yml", "a.local.yml", "out/kept.yml", "out/x.yml", "mine/x.yml", "only/mine.yml", "d/mine.yml", "d/e.yml",
		"inner/a.local.yml", "inner/b.yml", "inner/mine.yml")
	here := vfs.Disk().Real(".")
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(here, "config"))
	if err := os.WriteFile(
		"config",
		[]byte("[core]\nexcludesFile = "+filepath.ToSlash(here)+"/global\n"),
		0o644,
	); err != nil {
		t.Fatal(err)
	}
	if err := os.Chmod("monitor", 0o755); err != nil {
		t.Fatal(err)
	}
	git(t, "init")
	git(t, "add", "--force", "out/kept.yml")
	git(t, "init", "inner")
	git(t, "config", "core.fsmonitor", "./monitor")
	t.Setenv("GIT_DIR", filepath.Join(here, ".git")) // as under a hook

	check(t, ".", "a.yml d/e.yml inner/a.local.yml out/kept.yml")
	check(t, "d only out", "d/e.yml out/kept.yml")
	check(t, "mine d/mine.yml", "d/mine.yml! mine/x.yml")
	if _, err := os.Stat("ran"); err == nil {
		t.Error("the repository's monitor was run")
	}
}

func TestPythonEnvironmentsArePassedOver(t *testing.T) {
	tree(
		t,
		nil,
		"a.yml",
		"venv/pyvenv.cfg",
		"venv/b.yml",
		"conda/conda-meta/history",
		"conda/c.yml",
		"lib/dist-packages/d.yml",
		"own/pyvenv.cfg",
		"own/ansible.cfg",
		"own/e.yml",
		"own/lib/site-packages/f.yml",
	)
	check(t, ".", "a.yml own/e.yml")
}
