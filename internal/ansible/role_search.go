package ansible

import (
	"iter"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/source"
)

// FindRole looks a role up as Ansible does, or returns nil. caller is the role that asks, if any.
func (p *Project) FindRole(name string, play *Play, caller *Role) *Role {
	return p.FindCalledRole(nil, name, play, caller)
}

// FindCalledRole is [Project.FindRole] for the name in a role's entry or a task, whose own keywords count too.
func (p *Project) FindCalledRole(call *Task, name string, play *Play, caller *Role) *Role {
	key := roleName{name, play.Book.Dir, listedCollections(call, play, caller), caller}
	return p.namedRoles.get(key, func() *Role { return p.findRole(name, play, caller, key.collections) })
}

type roleName struct {
	name, playbookDir string
	collections       *yaml.Node
	caller            *Role
}

func (p *Project) findRole(name string, play *Play, caller *Role, collections *yaml.Node) *Role {
	base := play.Book.Dir
	if Templated(name) {
		name = p.Pattern(Search{PlaybookDir: base}, name)
	}
	for dir := range p.placesOfRole(name, base, caller, collections) {
		if name != "" && p.Loader.IsDir(dir) {
			return p.role(dir)
		}
	}
	if own := p.roles[p.Root]; own != nil {
		galaxyName := ""
		if meta := own.Meta(); meta != nil {
			galaxyName = text(meta.Root(), "galaxy_info", "role_name")
		}
		if short := LastPart(name); short == galaxyName ||
			short == strings.TrimPrefix(own.Name, "ansible-role-") {
			return own
		}
	}
	return nil
}

// placesOfRole yields the folders to try, for a playbook in the folder base.
func (p *Project) placesOfRole(name, base string, caller *Role, collections *yaml.Node) iter.Seq[string] {
	return func(yield func(string) bool) {
		if filepath.IsAbs(name) {
			yield(name)
			return
		}
		for _, dir := range p.placesInCollections(name, base, caller, collections) {
			if !yield(dir) {
				return
			}
		}
		search := append(make([]string, 0, 16), filepath.Join(base, "roles"))
		search = append(search, p.Config(base).RolesPath...)
		if caller != nil {
			search = append(search, filepath.Dir(caller.Dir))
		}
		// Tools such as molecule put the last two on the path.
		for _, dir := range append(search, base, filepath.Join(p.Root, "roles"), p.Root) {
			if !yield(filepath.Join(dir, name)) {
				return
			}
		}
	}
}

// RoleCandidates returns the roles that a computed name may stand for: those that match it or, if all of it is
// computed, those that the task mentions.
func (p *Project) RoleCandidates(s Search, t *Task, name string, play *Play, caller *Role) []*Role {
	if pattern := p.Pattern(s, name); strings.Trim(pattern, Wildcard) != "" {
		return p.rolePatterns.get(
			roleName{pattern, play.Book.Dir, source.Get(play.Node, "collections"), caller},
			func() []*Role {
				return p.rolesMatching(pattern, play, caller)
			},
		)
	}
	var found []*Role
	source.EachScalar(t.Node, func(n *yaml.Node) {
		if role := p.FindRole(n.Value, play, nil); role != nil && p.isRole(role.Dir) && !slices.Contains(found, role) {
			found = append(found, role)
		}
	})
	return found
}

// rolesMatching leaves out a role if Ansible would find another under its name.
func (p *Project) rolesMatching(pattern string, play *Play, caller *Role) []*Role {
	var matching []*Role
	for _, role := range p.roles {
		if matched, _ := doublestar.Match("**/"+pattern, filepath.ToSlash(role.Dir)); matched {
			matching = append(matching, role)
		}
	}
	slices.SortFunc(matching, compareRoles)
	return slices.DeleteFunc(slices.Clone(matching), func(role *Role) bool {
		parts := strings.Split(filepath.ToSlash(role.Dir), "/")
		first := p.FindRole(path.Join(parts[max(0, len(parts)-1-strings.Count(pattern, "/")):]...), play, caller)
		return first != role && slices.Contains(matching, first)
	})
}
