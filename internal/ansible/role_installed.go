package ansible

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/source"
)

// InstalledRolesKey is the keyword of a scoped play that lists roles which come from elsewhere.
const InstalledRolesKey = "installed_roles"

// Installed reports whether the role comes from elsewhere: it is outside the project's own files, Galaxy has put it
// there, or a file of requirements or a play lists it.
func (r *Role) Installed() bool { return r.installed() }

func (r *Role) findInstalled() bool {
	p := r.project
	if r.published && Inside(r.Dir, p.Root) {
		return false
	}
	first, _ := slices.BinarySearch(p.Paths, r.Dir+string(filepath.Separator))
	if first == len(p.Paths) || !Inside(p.Paths[first], r.Dir) {
		return true
	}
	return p.Loader.IsFile(filepath.Join(r.Dir, "meta", ".galaxy_install_info")) || p.requiredRoles()[r.Name]
}

// RequiresRole reports whether a role of this name counts as installed, wherever it is put.
func (p *Project) RequiresRole(name string) bool { return p.requiredRoles()[name] }

// findRequiredRoles gives the names that plays list as installed, and those under which ansible-galaxy installs what
// the project's files of requirements list.
func (p *Project) findRequiredRoles() map[string]bool {
	names := map[string]bool{}
	for _, book := range p.Playbooks {
		for _, play := range book.Plays {
			for _, name := range Listed(source.Get(play.Node, InstalledRolesKey)) {
				names[name.Value] = true
			}
		}
	}
	for _, file := range p.Paths {
		base := filepath.Base(file)
		if !isYAML(base) || !strings.Contains(base, "requirements") {
			continue
		}
		root := p.Loader.Load(file).Root()
		for _, entry := range slices.Concat(source.Items(root), source.Items(source.Get(root, "roles"))) {
			for _, spec := range []string{source.Text(entry), source.Text(source.Get(entry, "name")), source.Text(source.Get(entry, "src"))} {
				if spec != "" {
					names[installedName(spec)] = true
					break
				}
			}
		}
	}
	return names
}

// installedName reads SOURCE[,VERSION[,NAME]].
func installedName(spec string) string {
	fields := strings.Split(spec, ",")
	if len(fields) == 3 {
		return strings.TrimSpace(fields[2])
	}
	return strings.TrimSuffix(strings.TrimSuffix(path.Base(strings.TrimSpace(fields[0])), ".git"), ".tar.gz")
}
