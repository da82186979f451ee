package workspace

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/ansiblecfg"
	"github.com/varmigrate/varmigrate/internal/config"
)

// Surroundings returns the folder in which other projects may lie beside the one at root, and the files in it.
// That is the repository. Without one, it is the paths that were given and the neighbours that point at the project.
func (w *Workspace) Surroundings(root string) (top string, entries []config.Entry) {
	top = w.Loader.Files.Top(root)
	paths := []string{top}
	if top == "" && w.options.Screen != nil {
		return root, nil // without a repository, all that lies around the project is private
	}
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

// neighbours returns the folders beside root that point into it.
func (w *Workspace) neighbours(root string) (found []string) {
	children, _ := w.Loader.ReadDir(filepath.Dir(root)) // what cannot be read holds none
	for _, child := range children {
		dir := filepath.Join(filepath.Dir(root), child.Name())
		if child.IsDir() && dir != root && (w.configPointsInto(dir, root) || w.playbooksPointInto(dir, root)) {
			found = append(found, dir)
		}
	}
	return found
}

func (w *Workspace) configPointsInto(dir, root string) bool {
	path := filepath.Join(dir, "ansible.cfg")
	if !w.Loader.IsFile(path) {
		return false
	}
	config, _ := ansiblecfg.Read(w.Loader.Load(path)) // its faults are another project's
	named := slices.Concat(config.RolesPath, config.CollectionsPath, config.Inventory)
	return slices.ContainsFunc(named, func(path string) bool { return ansible.Inside(w.Loader.Real(path), root) })
}

// playbooksPointInto reports whether a playbook at the top of a folder has a relative path into root, or its roles are
// links to there.
func (w *Workspace) playbooksPointInto(dir, root string) bool {
	way := "../" + filepath.Base(root) + "/"
	children, _ := w.Loader.ReadDir(dir)
	for _, child := range children {
		extension := filepath.Ext(child.Name())
		if !child.Type().IsRegular() || extension != ".yml" && extension != ".yaml" {
			continue
		}
		text := w.Loader.Load(filepath.Join(dir, child.Name())).Text
		if strings.Contains(text, way) && ansible.MayBePlaybook(text) {
			return true
		}
	}
	roles, _ := w.Loader.ReadDir(filepath.Join(dir, "roles"))
	return slices.ContainsFunc(roles, func(role fs.DirEntry) bool {
		return ansible.Inside(w.Loader.Real(filepath.Join(dir, "roles", role.Name())), root)
	})
}

// CommonFolder returns the nearest folder at or above dir that holds a path.
func CommonFolder(dir, path string) string {
	for !ansible.Inside(path, dir) && filepath.Dir(dir) != dir {
		dir = filepath.Dir(dir)
	}
	return dir
}
