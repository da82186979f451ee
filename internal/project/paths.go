package project

import (
	"os"
	"path/filepath"
	"strings"
)

const separator = string(filepath.Separator)

// realPath returns path as an absolute one, with links resolved as far as it exists.
func realPath(path string) string {
	if !filepath.IsAbs(path) {
		// The working directory is resolved first, or .. would undo a link to it.
		if workDir, err := os.Getwd(); err == nil {
			path = filepath.Join(realPath(workDir), path)
		}
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}

func relative(base, path string) string {
	if rel, err := filepath.Rel(base, path); err == nil {
		return rel
	}
	return path
}

// below returns the part of path under dir. Both must be absolute and clean.
func below(dir, path string) (rest string, ok bool) {
	if rest, ok = strings.CutPrefix(path, strings.TrimSuffix(dir, separator)); ok {
		rest, ok = strings.CutPrefix(rest, separator)
	}
	return rest, ok && rest != ""
}

// childOf is [filepath.Join] for a clean path and one name.
func childOf(dir, name string) string {
	if dir == "." {
		return name
	}
	return strings.TrimSuffix(dir, separator) + separator + name
}
