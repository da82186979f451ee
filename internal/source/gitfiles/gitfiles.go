// Package gitfiles asks the git program what it makes of the files in a work tree.
//
// The questions change nothing, and run none of a repository's hooks, filters or monitors.
package gitfiles

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// IsTop reports whether a folder is the top of a work tree: a repository, a submodule or a linked worktree.
func IsTop(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

// Top returns the top of the innermost work tree that holds an absolute path, or "".
func Top(path string) string {
	for !IsTop(path) {
		if filepath.Dir(path) == path {
			return ""
		}
		path = filepath.Dir(path)
	}
	return path
}

// Ignored returns the absolute paths below an absolute folder that git ignores, by any of its means.
// A folder among them stands for all that it holds. A tracked file is not ignored, and nested repositories are left
// out.
//
// It fails outside a repository, without the git program, and for a folder that is itself ignored.
func Ignored(dir string) (map[string]bool, error) { return IgnoredAmong(dir, []string{dir}) }

// IgnoredAmong is [Ignored] for what is at and below some of a folder's paths. git goes through no others.
func IgnoredAmong(dir string, among []string) (map[string]bool, error) {
	if len(among) == 0 {
		return map[string]bool{}, nil
	}
	paths, err := listIn(Top(dir), among, "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		return nil, err
	}
	// A folder is also listed if it only happens to hold nothing else, but then its files follow.
	if len(paths) == 1 && len(paths[0]) <= len(dir) {
		return nil, errors.New("git ignores the folder itself")
	}
	ignored := make(map[string]bool, len(paths))
	for _, path := range paths {
		ignored[path] = true
	}
	return ignored, nil
}

// Tracked lists the absolute paths of the files that git tracks at or below one. Some may have been deleted.
func Tracked(path string) ([]string, error) { return list(path, "--cached") }

// Tracks reports whether git is known to track a file at or below an absolute path.
func Tracks(path string) bool {
	paths, _ := Tracked(path)
	return len(paths) > 0
}

// list runs git ls-files for what is at or below a path.
func list(path string, options ...string) ([]string, error) {
	return listIn(Top(path), []string{path}, options...)
}

func listIn(top string, among []string, options ...string) ([]string, error) {
	if top == "" {
		return nil, errors.New("not in a repository")
	}
	args := slices.Concat([]string{"ls-files", "-z"}, options, []string{"--"})
	for _, path := range among {
		relative, err := filepath.Rel(top, path)
		if err != nil {
			return nil, err
		}
		args = append(args, relative)
	}
	out, err := output(command(top, args))
	if err != nil {
		return nil, err
	}
	var paths []string
	for name := range strings.FieldsFuncSeq(string(out), func(r rune) bool { return r == 0 }) {
		paths = append(paths, filepath.Join(top, name))
	}
	return paths, nil
}

// Under a hook, some of these variables point at the hook's repository. The rest change what a path stands for.
var droppedVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX",
	"GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
}

func command(top string, args []string) *exec.Cmd {
	// An older git takes fsmonitor=false for the name of a program. A partial clone would fetch what it lacks.
	passive := []string{"-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull, "-c", "protocol.allow=never"}
	cmd := exec.Command("git", append(passive, args...)...)
	cmd.Dir = top
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(droppedVariables, name)
	})
	cmd.Env = append(cmd.Env,
		"GIT_CEILING_DIRECTORIES="+filepath.Dir(top), // or a broken .git would be answered for by the repository above
		"GIT_LITERAL_PATHSPECS=1", "GIT_NO_LAZY_FETCH=1", "GIT_OPTIONAL_LOCKS=0")
	return cmd
}

// output is [exec.Cmd.Output], but waits on the pipe and not on the process, which leaves the core to other goroutines.
func output(cmd *exec.Cmd) ([]byte, error) {
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	out, err := io.ReadAll(pipe)
	return out, errors.Join(err, cmd.Wait())
}

// Unignored lists the absolute paths of the files that a work tree tracks or could add. Some may have been deleted.
func Unignored(top string) ([]string, error) {
	return list(top, "--cached", "--others", "--exclude-standard")
}
