package ansible

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/source"
)

const collectionsFolder = "ansible_collections"

// collection returns the folder of namespace.name, or "".
func (p *Project) collection(name, playbookDir string) string {
	if dir := p.collections[name]; dir != "" {
		return dir
	}
	// The last is beside a playbook at the top, which may import this one.
	bases := slices.Concat(
		[]string{filepath.Join(playbookDir, "collections")},
		p.Config(playbookDir).CollectionsPath,
		[]string{filepath.Join(p.Root, "collections")})
	for _, base := range bases {
		if filepath.Base(base) != collectionsFolder {
			base = filepath.Join(base, collectionsFolder)
		}
		if dir := filepath.Join(base, strings.Replace(name, ".", "/", 1)); p.Loader.IsDir(dir) {
			return dir
		}
	}
	return ""
}

// collectionAround returns the folder of the installed collection that a folder lies in, or "".
func collectionAround(dir string) string {
	for ; strings.Contains(dir, collectionsFolder); dir = filepath.Dir(dir) {
		if filepath.Base(filepath.Dir(filepath.Dir(dir))) == collectionsFolder {
			return dir
		}
	}
	return ""
}

// placesInCollections lists where in collections a role may be, in Ansible's order.
func (p *Project) placesInCollections(name, playbookDir string, caller *Role, listed *yaml.Node) []string {
	collections := p.searchedCollections(playbookDir, caller, listed)
	if parts := strings.SplitN(name, ".", 3); len(parts) == 3 {
		collections = []string{p.collection(parts[0]+"."+parts[1], playbookDir)}
		name = parts[2]
	}
	var places []string
	for _, dir := range collections {
		if dir != "" && !strings.Contains(name, "/") {
			places = append(places, filepath.Join(dir, "roles", strings.ReplaceAll(name, ".", "/")))
		}
	}
	return places
}

// listedCollections returns the collections keyword that applies to a call, which may be nil.
// A role does not inherit the play's, and that of its meta serves its tasks but not its dependencies.
func listedCollections(call *Task, play *Play, caller *Role) *yaml.Node {
	isEntry := call != nil && call.Module == RoleModule
	switch {
	case call != nil && !isEntry && call.collections() != nil:
		return call.collections()
	case caller == nil:
		return source.Get(play.Node, "collections")
	case isEntry || caller.Meta() == nil:
		return nil
	}
	return source.Get(caller.Meta().Root(), "collections")
}

// searchedCollections lists the folders of the collections in which a short name is looked for. A missing one is "".
func (p *Project) searchedCollections(playbookDir string, caller *Role, listed *yaml.Node) []string {
	dirs := []string{collectionAround(playbookDir)}
	if caller != nil {
		dirs[0] = cmp.Or(collectionAround(caller.Dir), dirs[0])
	}
	for _, name := range Listed(listed) {
		dirs = append(dirs, p.collection(name.Value, playbookDir))
	}
	return dirs
}
