package ansible

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/config"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

var innerFolders = []string{
	"roles",
	"playbooks",
	"group_vars",
	"host_vars",
	"inventory",
	"inventories",
	"tasks",
	"handlers",
	"defaults",
	"vars",
	"meta",
	"templates",
	"molecule",
}

// FindRoot returns the folder of the project that a path lies in: the nearest with an ansible.cfg or galaxy.yml,
// or else the one above the outermost of Ansible's own folders. It does not look above the root of a git repository.
func FindRoot(loader *varfile.Loader, path string) string {
	start := loader.Real(path)
	if !loader.IsDir(start) {
		start = filepath.Dir(start)
	}
	root := start
	ofInventory := false
	var below []string
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if loader.IsFile(filepath.Join(dir, "ansible.cfg")) || loader.IsFile(filepath.Join(dir, "galaxy.yml")) {
			return dir
		}
		if ofInventory && Inside(dir, loader.Real(".")) &&
			HasPlaybook(loader, dir) { // an inventory may lie in a folder of any name
			root, ofInventory = dir, false
		}
		if loader.IsRepository(dir) {
			break
		}
		if isNamesake(loader, dir, below) {
			return root
		}
		below = append(below, dir)
		if slices.Contains(innerFolders, filepath.Base(dir)) {
			root = filepath.Dir(dir)
			ofInventory = strings.HasSuffix(dir, "_vars")
		}
	}
	return root
}

var foldersOfRoles = []string{"tasks", "handlers", "defaults", "vars", "meta", "templates"}

// isNamesake reports whether a folder such as ~/tasks only has the name of one of Ansible's: a project with a playbook
// lies below it, and nothing above it is a sign of a wider one.
func isNamesake(loader *varfile.Loader, dir string, below []string) bool {
	if !slices.Contains(foldersOfRoles, filepath.Base(dir)) || len(below) == 0 {
		return false
	}
	for above := filepath.Dir(dir); above != filepath.Dir(above); above = filepath.Dir(above) {
		if loader.IsRepository(above) || filepath.Base(above) == "roles" ||
			loader.IsFile(filepath.Join(above, "ansible.cfg")) || loader.IsFile(filepath.Join(above, "galaxy.yml")) {
			return false
		}
	}
	hasPlaybook := func(dir string) bool { return HasPlaybook(loader, dir) }
	return slices.ContainsFunc(below, hasPlaybook) && !hasPlaybook(filepath.Dir(dir))
}

// HasPlaybook reports whether a playbook lies directly in a folder.
func HasPlaybook(loader *varfile.Loader, dir string) bool {
	entries, _ := loader.ReadDir(dir) // what cannot be read holds none
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return isYAML(entry.Name()) && MayBePlaybook(loader.Load(filepath.Join(dir, entry.Name())).Text)
	})
}

// IsCompiled reports whether compile made a folder on disk.
func IsCompiled(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, config.CompiledMark))
	return err == nil
}
