package gittree

import (
	"os"
	"path/filepath"
	"strings"
)

// Surround makes an empty folder below temp for a copy of the work tree at top. All that lies around the work tree is
// linked to from the same places around the copy, so that a path or link which leads out of either reaches one file.
func Surround(top, temp string) (dir string, err error) {
	const separator = string(filepath.Separator)
	original := filepath.VolumeName(top) + separator
	dir = filepath.Join(temp, "tree")
	if err := os.Mkdir(dir, 0o700); err != nil {
		return "", err
	}
	for name := range strings.FieldsFuncSeq(top[len(original):], func(r rune) bool { return r == filepath.Separator }) {
		if err := os.Mkdir(filepath.Join(dir, name), 0o700); err != nil {
			return "", err
		}
		neighbours, _ := os.ReadDir(original) // what cannot be listed is missed only if a path leads there
		for _, neighbour := range neighbours {
			if neighbour.Name() != name && neighbour.Name() != ".git" {
				_ = os.Symlink(filepath.Join(original, neighbour.Name()), filepath.Join(dir, neighbour.Name()))
			}
		}
		original = filepath.Join(original, name)
		dir = filepath.Join(dir, name)
	}
	return dir, nil
}
