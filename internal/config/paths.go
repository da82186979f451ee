package config

import (
	"path/filepath"
	"strings"
)

const separator = string(filepath.Separator)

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

// parentOf is [filepath.Dir] for a path that is absolute and clean.
func parentOf(path string) string {
	if at := strings.LastIndex(path, separator); at > len(filepath.VolumeName(path)) {
		return path[:at]
	}
	return filepath.Dir(path)
}
