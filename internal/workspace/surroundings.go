package workspace

import (
	"path/filepath"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/ansiblecfg"
	"github.com/varmigrate/varmigrate/internal/config"
)

// Surroundings returns the folder in which other projects may lie beside the one at root, and the files in it.
// That is the repository. Without one, it is the paths that were given and the neighbours that point at the project.
func (w *Workspace) Surroundings(root string) (top string, entries []config.Entry) {
	top = w.Loader.Files.Top(root)
	paths := []string{top}
	if top == "" {
		top = root
		paths = slices.Concat([]string{root}, w.paths, w.neighbours(root))
		for _, path := range paths {
			top = CommonFolder(top, w.Loader.Real(path))
		}
	}
	if top == root {
		return top, nil
	}
	_, entries, _ = config.DiscoverAll(w.Loader.Files, paths, func(string) bool { return false }, w.Loader.Know)
	return top, entries
}

// neighbours returns the folders beside root whose ansible.cfg has a path into it.
func (w *Workspace) neighbours(root string) (found []string) {
	children, _ := w.Loader.ReadDir(filepath.Dir(root)) // what cannot be read holds none
	for _, child := range children {
		path := filepath.Join(filepath.Dir(root), child.Name(), "ansible.cfg")
		if !child.IsDir() || !w.Loader.IsFile(path) {
			continue
		}
		config, _ := ansiblecfg.Read(w.Loader.Load(path)) // its faults are another project's
		named := slices.Concat(config.RolesPath, config.CollectionsPath, config.Inventory)
		if slices.ContainsFunc(named, func(path string) bool { return ansible.Inside(w.Loader.Real(path), root) }) {
			found = append(found, filepath.Dir(path))
		}
	}
	return found
}

// CommonFolder returns the nearest folder at or above dir that holds a path.
func CommonFolder(dir, path string) string {
	for !ansible.Inside(path, dir) && filepath.Dir(dir) != dir {
		dir = filepath.Dir(dir)
	}
	return dir
}
