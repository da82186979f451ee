package vfs_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/internal/source/gitfiles"
	"github.com/varmigrate/varmigrate/internal/source/vfs"
)

func TestAWalkIgnoresWhatGitDoesInTheWholeFolder(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	var many []string
	for i := range 60 {
		many = append(many, fmt.Sprintf("d/%d.local", i))
	}
	for name, c := range map[string]struct{ removed, added []string }{
		"nothing new":              {},
		"files":                    {added: []string{"new", "new.local", "d/e/new.local", ".hidden/new.local"}},
		"an ignored folder":        {added: []string{"d/out/a", "d/out/deep/b"}},
		"a new folder":             {added: []string{"new/a", "new/b.local", "new/out/c"}},
		"only ignored files":       {added: []string{"new/a.local", "new/deep/b.local"}},
		"beside a file forced in":  {added: []string{"out/new", "out/deep/new"}},
		"a file became a folder":   {removed: []string{"d/a"}, added: []string{"d/a/b", "d/a/c.local"}},
		"a folder became a file":   {removed: []string{"out"}, added: []string{"out"}},
		"names like patterns":      {added: []string{"d/*.local", "d/[a].local", "d/:x.local", "d/é.local"}},
		"more than are asked for":  {added: many},
		"in a repository within":   {added: []string{"inner/new.local"}},
		"a folder's own patterns":  {added: []string{"d/e/own", "d/own"}},
		"a tracked folder is gone": {removed: []string{"d/e"}, added: []string{"d/new.local"}},
	} {
		t.Run(name, func(t *testing.T) {
			top := repository(t)
			for _, path := range c.removed {
				if err := os.RemoveAll(filepath.Join(top, path)); err != nil {
					t.Fatal(err)
				}
			}
			for _, path := range c.added {
				write(t, filepath.Join(top, path), "")
			}
			compareWithGit(t, top, top, c.added)
			compareWithGit(t, top, filepath.Join(top, "d"), c.added)
		})
	}
}

func compareWithGit(t *testing.T, top, dir string, added []string) {
	t.Helper()
	got, _, err := vfs.Disk().IgnoredForWalk(dir)
	want, gitErr := gitfiles.Ignored(dir)
	if err != nil || gitErr != nil {
		t.Fatal(err, gitErr)
	}
	for _, name := range append(added, "a", "d/a", "out/kept", "inner/a") {
		if path := filepath.Join(top, name); holds(got, path) != holds(want, path) {
			t.Errorf("from %s, %s is ignored: %t", dir, name, holds(got, path))
		}
	}
}

// holds reports whether some paths have one, or a folder above it.
func holds(paths map[string]bool, path string) bool {
	return paths[path] || filepath.Dir(path) != path && holds(paths, filepath.Dir(path))
}

func repository(t *testing.T) string {
	t.Helper()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	top := vfs.Disk().Real(t.TempDir())
	write(t, filepath.Join(top, ".gitignore"), "out\n*.local\n")
	write(t, filepath.Join(top, "d/e/.gitignore"), "own\n")
	for _, path := range strings.Fields("a d/a d/e/a out/kept .hidden/a") {
		write(t, filepath.Join(top, path), "")
	}
	git(t, top, "init")
	git(t, top, "add", "--force", ".")
	write(t, filepath.Join(top, "inner/a"), "")
	git(t, top, "init", "inner")
	return top
}

func git(t *testing.T, dir string, args ...string) {
	t.Helper()
	command := exec.Command("git", args...)
	command.Dir = dir
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}
