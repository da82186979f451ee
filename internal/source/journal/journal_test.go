//go:build unix

package journal

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const (
	oldText = "# top\n\nx: '{{ a }}'\n\n# end\n"
	newText = "# top\n\nx: '{{= Host.a }}'\n\n# end\n"
	remark  = "# mine\n"
)

var names = []string{"a.yml", "b.yml", "c.yml"}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(t, os.WriteFile(path, []byte(text), 0o666))
}

func read(path string) string {
	text, _ := os.ReadFile(path) // a removed file has no text
	return string(text)
}

func realTempDir(t *testing.T) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	return dir
}

// cutAfter returns a project whose migration has ended after some writes.
func cutAfter(t *testing.T, writes int) string {
	root := realTempDir(t)
	var changes []Change
	for _, name := range names {
		write(t, filepath.Join(root, name), oldText)
		changes = append(changes, Change{name, oldText, newText})
	}
	j, err := Begin(root, changes)
	must(t, err)
	for _, name := range names[:writes] {
		must(t, j.Next())
		write(t, filepath.Join(root, name), newText)
	}
	j.Keep()
	return root
}

func TestRecover(t *testing.T) {
	type texts = map[string]string
	renamedNew := strings.Replace(newText, "Host.a", "Host.b", 1)
	for name, c := range map[string]struct {
		writes  int
		edits   texts
		outcome Outcome
		want    [3]string
	}{
		"before the first write": {0, nil, Undone, [3]string{oldText, oldText, oldText}},
		"between two writes":     {2, nil, Undone, [3]string{oldText, oldText, oldText}},
		"after the last write":   {3, nil, Finished, [3]string{newText, newText, newText}},
		"an old file is edited":  {1, texts{"c.yml": oldText + remark}, Undone, [3]string{oldText, oldText, oldText + remark}},
		"a new file is edited":   {1, texts{"a.yml": renamedNew}, Finished, [3]string{renamedNew, newText, newText}},
		"both are edited": {
			1, texts{"a.yml": newText + remark, "c.yml": remark + oldText}, Undone, [3]string{oldText + remark, oldText, remark + oldText},
		},
		"all is restored, and then edited": {
			2, texts{"a.yml": oldText + remark, "b.yml": oldText}, Undone, [3]string{oldText + remark, oldText, oldText},
		},
		"neither way is open": {
			1, texts{"a.yml": renamedNew, "c.yml": oldText + remark}, "", [3]string{renamedNew, oldText, oldText + remark},
		},
	} {
		t.Run(name, func(t *testing.T) {
			root := cutAfter(t, c.writes)
			for name, text := range c.edits {
				write(t, filepath.Join(root, name), text)
			}
			outcome, err := Recover(filepath.Join(root, Folder))
			stuck := c.outcome == ""
			if outcome != c.outcome || (err != nil) != stuck || (Above(root) != "") != stuck {
				t.Errorf("got %q, %v, and the journal %q", outcome, err, Above(root))
			}
			for i, name := range names {
				if got := read(filepath.Join(root, name)); got != c.want[i] {
					t.Errorf("%s is %q, want %q", name, got, c.want[i])
				}
			}
		})
	}
}

func TestARemovedFileStaysRemoved(t *testing.T) {
	root := cutAfter(t, 2)
	must(t, os.Remove(filepath.Join(root, "a.yml")))
	_, err := Recover(filepath.Join(root, Folder))
	must(t, err)
	if left, _ := os.ReadDir(root); len(left) != 2 || read(filepath.Join(root, "b.yml")) != oldText {
		t.Errorf("left: %v", left)
	}
}

func TestARunningMigrationIsLeftAlone(t *testing.T) {
	root := realTempDir(t)
	j, err := Begin(root, nil)
	must(t, err)
	if _, err := Recover(filepath.Join(root, Folder)); err == nil || Above(root) == "" {
		t.Error("the journal was taken from a living process")
	}
	must(t, j.End())
}

func TestAJournalReachesOnlyTheProjectsFiles(t *testing.T) {
	dir := realTempDir(t)
	root := filepath.Join(dir, "project")
	outside := filepath.Join(dir, "outside.yml")
	config := filepath.Join(root, ".git", "config")
	write(t, outside, newText)
	write(t, config, newText)
	write(t, filepath.Join(root, "a.yml"), oldText)
	must(t, os.Symlink("..", filepath.Join(root, "up")))
	must(t, os.Symlink(outside, filepath.Join(root, "link.yml")))
	for _, path := range []string{"../outside.yml", outside, "up/outside.yml", "link.yml", ".git/config"} {
		j, err := Begin(root, []Change{{path, oldText, newText}, {"a.yml", oldText, newText}})
		must(t, err)
		j.Keep()
		if _, err := Recover(j.dir); err == nil || read(outside) != newText || read(config) != newText {
			t.Errorf("%s was followed: %v", path, err)
		}
		must(t, os.RemoveAll(j.dir))
	}
}

func TestGitAddsNoJournalAndOneThatItTracksIsRefused(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	root := cutAfter(t, 1)
	git := func(args ...string) string {
		cmd := exec.Command("git", args...)
		cmd.Dir = root
		cmd.Env = []string{"HOME=" + root}
		out, err := cmd.Output()
		must(t, err)
		return string(out)
	}
	git("init")
	git("add", "--all")
	if tracked := git("ls-files"); tracked != "a.yml\nb.yml\nc.yml\n" {
		t.Errorf("git added %q", tracked)
	}
	git("add", "--force", Folder)
	if _, err := Recover(filepath.Join(root, Folder)); err == nil || read(filepath.Join(root, "a.yml")) != newText {
		t.Errorf("the journal was followed: %v", err)
	}
}
