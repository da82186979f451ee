package config

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/internal/source/vfs"
)

// tree makes files in a new working directory. A text of "-> x" makes a link.
func tree(t *testing.T, files map[string]string, empty ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	write := func(path, text string) {
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if target, ok := strings.CutPrefix(text, "-> "); ok && err == nil {
			err = os.Symlink(target, path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(text), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	for path, text := range files {
		write(path, text)
	}
	for _, path := range empty {
		write(path, "")
	}
}

func isYML(path string) bool { return filepath.Ext(path) == ".yml" }

// check compares what is found with want, where ! marks a named file.
func check(t *testing.T, paths, want string, wantErrors ...string) {
	t.Helper()
	entries, errs := Discover(vfs.Disk(), strings.Fields(paths), isYML)
	var got []string
	for _, e := range entries {
		got = append(got, filepath.ToSlash(e.Path)+map[bool]string{true: "!"}[e.Named])
	}
	if !slices.Equal(got, strings.Fields(want)) {
		t.Errorf("%s: got %v, want %s", paths, got, want)
	}
	if !slices.EqualFunc(
		errs,
		wantErrors,
		func(err error, want string) bool { return strings.HasPrefix(err.Error(), want) },
	) {
		t.Errorf("%s: got errors %v, want %q", paths, errs, wantErrors)
	}
}

func TestDiscoverNamedAndMissing(t *testing.T) {
	tree(t, map[string]string{".gitignore": "ignored*", settingsFile: "exclude: [vendor]"},
		"a.yml", "b.txt", "ignored.yml", "ignored/c.yml", "d/vendor/e.yml", ".git/f.yml")
	check(t, ".", "a.yml")
	check(t, "./a.yml . d/.. b.txt ignored.yml d/vendor/e.yml d/vendor", "a.yml! b.txt! ignored.yml!")
	check(t, "gone ignored", "ignored/c.yml", "gone: cannot be read")
	t.Chdir("d")
	check(t, "..", "../a.yml")
}

func TestDiscoverLinks(t *testing.T) {
	tree(t, map[string]string{
		"in/again.yml": "-> a.yml", "in/text.yml": "-> b.txt", "in/out.yml": "-> ../out/c.yml",
		"in/dir": "-> ../out", "in/loop": "-> .", "in/broken.yml": "-> gone", "way": "-> in",
	}, "in/a.yml", "in/b.txt", "out/c.yml")
	check(t, "in", "in/a.yml in/b.txt")
	check(t, "way in/again.yml", "in/a.yml! in/b.txt")
}

func TestDiscoverUnderBrokenSettings(t *testing.T) {
	tree(t, map[string]string{"bad/" + settingsFile: "\nexcludes: []"}, "a.yml", "bad/b.yml", "bad/c/d.yml")
	check(t, ". bad/b.yml bad/c", "a.yml", filepath.Join("bad", settingsFile)+":2:1: unknown setting")
}

func TestIgnoreFilesOfAWorktree(t *testing.T) {
	tree(t, map[string]string{
		".gitignore": "*", "main/.git/info/exclude": "b.yml", "main/.git/worktrees/w/commondir": "../..\n",
		"w/.git": "gitdir: ../main/.git/worktrees/w\n",
	}, "w/d/a.yml", "w/d/b.yml")
	check(t, "w/d", "w/d/a.yml")
}

func TestDiscoverAgreesWithGit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	var files []string
	for _, dir := range []string{"", "a/", "a/b/", "a/b/c/", "build/", "a/build/", "keep/", "keep/in/", "x.yml.d/"} {
		for _, name := range []string{"x", "y", "n1", "#h", "!e", "{p,q}", "p", "s p", "local", ".dot"} {
			files = append(files, dir+name+".yml")
		}
	}
	for _, ignore := range []string{
		"\ufeffx.yml\r\n!/a/x.yml\r\n", "/build\n# y.yml\n", "build/\n!build/x.yml\nx.yml/\n", "keep/**\n!keep/x.yml\n",
		"*\n!*/\n!y.yml\n", "a/**/x.yml\n**/c\n", "\\#h.yml\n\\!e.yml\n{p,q}.yml\ns p.yml  \n",
		"n[[:digit:]].yml\n[!x].yml\n[\n./x.yml\n", "/*\n!/a\n/a/*/\n", "a/**/\n", "**/b/**\n", "a/**.yml\n", "/\n!\n",
	} {
		tree(
			t,
			map[string]string{".gitignore": ignore, "a/b/.gitignore": "!x.yml\n/y.yml\n", ".git/info/exclude": "local.yml"},
			files...)
		git(t, "init")
		t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
		for _, path := range []string{".", "a"} {
			want := slices.DeleteFunc(strings.Split(git(t, "ls-files", "-zo", "--exclude-standard", path), "\x00"),
				func(path string) bool { return !isYML(path) })
			// Without a PATH there is no git, and the patterns decide.
			for _, programs := range []string{"", os.Getenv("PATH")} {
				t.Setenv("PATH", programs)
				entries, errs := Discover(vfs.Disk(), []string{path}, isYML)
				if !slices.EqualFunc(
					entries,
					want,
					func(e Entry, path string) bool { return filepath.ToSlash(e.Path) == path },
				) ||
					errs != nil {
					t.Errorf(
						"%q under %s, PATH=%s: got %d files, %v; git lists %q",
						ignore,
						path,
						programs,
						len(entries),
						errs,
						want,
					)
				}
			}
		}
	}
}

func git(t *testing.T, args ...string) string {
	t.Helper()
	command := exec.Command("git", append([]string{"-c", "core.excludesFile="}, args...)...)
	// Under a git hook, these variables would point at the real repository.
	command.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "GIT_") })
	out, err := command.Output()
	if err != nil {
		t.Fatalf("git %v: %v", args, err)
	}
	return string(out)
}
