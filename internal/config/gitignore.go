package config

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/source/vfs"
)

// gitToDoublestar keeps braces literal and spells out the named classes.
var gitToDoublestar = strings.NewReplacer(
	`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`,
	"[:alnum:]", "a-zA-Z0-9", "[:alpha:]", "a-zA-Z", "[:digit:]", "0-9", "[:xdigit:]", "0-9a-fA-F",
	"[:lower:]", "a-z", "[:upper:]", "A-Z", "[:blank:]", " \t", "[:space:]", " \t\r\n",
)

// ignoredAbove returns the patterns that reach dir from the folders between it
// and the root of its repository. Outside a repository there are none.
func ignoredAbove(files *vfs.FS, dir string) patterns {
	var parents []string
	for !files.IsTop(dir) {
		if filepath.Dir(dir) == dir {
			return nil
		}
		dir = filepath.Dir(dir)
		parents = append(parents, dir)
	}
	var ignored patterns
	for _, parent := range slices.Backward(parents) {
		ignored = ignoredIn(files, parent, ignored)
	}
	return ignored
}

// ignoredIn adds the patterns of dir to those from above. A repository, even
// one inside another, starts afresh.
func ignoredIn(files *vfs.FS, dir string, above patterns) patterns {
	if files.IsTop(dir) {
		above = readIgnoreFile(files, dir, filepath.Join(gitDir(files, dir), "info", "exclude"))
	}
	return append(slices.Clip(above), readIgnoreFile(files, dir, filepath.Join(dir, ".gitignore"))...)
}

// gitDir follows the files by which a submodule or a worktree names its repository.
func gitDir(files *vfs.FS, root string) string {
	dir := filepath.Join(root, ".git")
	follow := func(base, file, prefix string) {
		if target := strings.TrimSpace(strings.TrimPrefix(readIfRegular(files, file), prefix)); filepath.IsAbs(target) {
			dir = target
		} else if target != "" {
			dir = filepath.Join(base, target)
		}
	}
	follow(root, dir, "gitdir:")
	follow(dir, filepath.Join(dir, "commondir"), "")
	return dir
}

func readIgnoreFile(files *vfs.FS, dir, path string) (found patterns) {
	for line := range strings.Lines(strings.TrimPrefix(readIfRegular(files, path), "\ufeff")) {
		line = strings.TrimRight(line, "\r\n")
		trimmed := strings.TrimRight(line, " ")
		if strings.HasSuffix(trimmed, `\`) && trimmed != line {
			trimmed += " "
		}
		// To git, no path starts with a dot and a slash.
		if trimmed == "" || trimmed[0] == '#' || strings.HasPrefix(strings.TrimPrefix(trimmed, "!"), "./") {
			continue
		}
		if p := newPattern(dir, gitToDoublestar.Replace(trimmed)); p.valid() {
			found = append(found, p)
		}
	}
	return found
}

// readIfRegular passes over links and unreadable files, as git does for .gitignore.
func readIfRegular(files *vfs.FS, path string) string {
	if info, err := files.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	if file, _ := files.Read(path); file != nil { // git takes any encoding
		return file.Text
	}
	return ""
}
