package workspace

import (
	"io/fs"
	"path/filepath"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/gitfiles"
	"github.com/varmigrate/varmigrate/internal/project"
)

// Surroundings returns the folder in which other projects may lie beside the one at root, and the files in it.
// That is the repository or, without one, the paths that were given.
func (w *Workspace) Surroundings(root string) (top string, entries []project.Entry) {
	switch top = gitfiles.Top(root); {
	case top == root, top == "" && len(w.paths) == 1:
		return top, nil
	case top == "":
		top = root
		for _, path := range w.paths {
			top = CommonFolder(top, w.Loader.Real(path))
		}
		return top, w.Entries
	}
	_, entries, _ = project.DiscoverAll([]string{top}, func(string) bool { return false }, func(string, []fs.DirEntry) {})
	return top, entries
}

// CommonFolder returns the nearest folder at or above dir that holds a path.
func CommonFolder(dir, path string) string {
	for !ansible.Inside(path, dir) && filepath.Dir(dir) != dir {
		dir = filepath.Dir(dir)
	}
	return dir
}
