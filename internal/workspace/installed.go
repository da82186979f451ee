package workspace

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/config"
)

// Installed returns the folder of the installed role, collection or Python environment that holds a real path, or "".
// The next installation would overwrite an edit there, so none is made. It is safe for concurrent use.
func (w *Workspace) Installed(abs string) string {
	dir := filepath.Dir(abs)
	if dir == abs {
		return ""
	}
	if known, ok := w.installed.Load(dir); ok {
		return known.(string)
	}
	found := ""
	if !w.isCheckout(dir) {
		found = w.Installed(dir)
		if found == "" && w.isInstallation(dir) {
			found = dir
		}
	}
	w.installed.Store(dir, found)
	return found
}

// isCheckout reports whether a folder is a repository in which the user works, wherever that lies.
func (w *Workspace) isCheckout(dir string) bool {
	return ansible.Inside(w.Loader.Real("."), dir) && w.Loader.IsRepository(dir)
}

func (w *Workspace) isInstallation(dir string) bool {
	has := func(name string) bool {
		path := filepath.Join(dir, name)
		return w.Loader.IsFile(path) || w.Loader.IsDir(path)
	}
	switch {
	case has(filepath.Join("meta", ".galaxy_install_info")):
		return true
	case has("MANIFEST.json") && strings.Contains(w.Loader.Load(filepath.Join(dir, "MANIFEST.json")).Text, `"collection_info"`):
		return true
	case filepath.Base(filepath.Dir(filepath.Dir(dir))) == "ansible_collections":
		// ansible-test wants a collection's source at such a path too.
		return !w.isChosen(dir)
	}
	return config.IsPythonEnvironment(dir, has) && (!has("pyvenv.cfg") && !has("conda-meta") || !w.isWorkedIn(dir))
}

func (w *Workspace) isWorkedIn(dir string) bool { return ansible.Inside(w.Loader.Real("."), dir) }

// isChosen reports whether the user works in a folder, or has named it. A file in it does not count: a hook names
// those.
func (w *Workspace) isChosen(dir string) bool {
	return w.isWorkedIn(dir) || slices.ContainsFunc(w.paths, func(path string) bool {
		return w.Loader.IsDir(path) && ansible.Inside(w.Loader.Real(path), dir)
	})
}
