package ansible

import (
	"path/filepath"
	"slices"
	"sync"

	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A Role is a role's folder.
type Role struct {
	Name, Dir string
	project   *Project
	published bool
	installed func() bool
	options   func() *varfile.Set
	files     memo[[2]string, []*varfile.File]
}

func (p *Project) role(dir string) *Role {
	if known := p.roles[p.Loader.Real(dir)]; known != nil {
		return known
	}
	if p.settled {
		return p.otherRoles.get(dir, func() *Role { return p.newRole(dir) })
	}
	role := p.newRole(dir)
	p.roles[role.Dir] = role
	return role
}

func (p *Project) newRole(dir string) *Role {
	role := &Role{Name: filepath.Base(dir), Dir: p.Loader.Real(dir), project: p}
	role.published = role.Dir == p.Root || p.Loader.IsFile(filepath.Join(role.Dir, "..", "..", "galaxy.yml"))
	role.installed = sync.OnceValue(role.findInstalled)
	role.options = sync.OnceValue(role.findOptions)
	return role
}

// RoleAt returns the role whose folder is dir, or nil.
func (p *Project) RoleAt(dir string) *Role { return p.roles[dir] }

// RoleOf returns the role that a file lies in, or nil.
func (p *Project) RoleOf(f *varfile.File) *Role {
	role, _ := p.roleOf(f.Dir())
	return role
}

// Files returns what the role loads from one of its folders: main, or the file that from names.
func (r *Role) Files(folder, from string) []*varfile.File {
	return r.files.get([2]string{folder, from}, func() []*varfile.File { return slices.Clip(r.find(folder, from)) })
}

func (r *Role) find(folder, from string) []*varfile.File {
	files := r.search(folder, from)
	for _, f := range files {
		r.project.Use(f, roleFolders[folder])
	}
	return files
}

// search changes nothing in the project.
func (r *Role) search(folder, from string) []*varfile.File {
	key := search{roleDir: r.Dir, folder: folder, pattern: from, inRole: true}
	extensions := varfile.Extensions
	if from == "" {
		from = "main"
		extensions = []string{".yml", ".yaml", ".json", ""}
	}
	return r.project.searched(key, func() []*varfile.File {
		return r.project.Loader.Find(filepath.Join(r.Dir, folder), from, extensions)
	})
}

// searchAhead looks for the role's main files, which spares that to the one goroutine that lays the playbooks out.
func (r *Role) searchAhead() {
	for _, folder := range []string{"meta", "defaults", "vars", "tasks", "handlers"} {
		r.search(folder, "")
	}
}

// Meta returns meta/main.yml, or nil.
func (r *Role) Meta() *varfile.File {
	if files := r.Files("meta", ""); len(files) > 0 {
		return files[0]
	}
	return nil
}

// Dependencies returns the entries of the role's dependencies.
func (r *Role) Dependencies() []*Task {
	if meta := r.Meta(); meta != nil {
		return r.project.dependencies(meta)
	}
	return nil
}

func (p *Project) dependencies(meta *varfile.File) []*Task {
	return p.roleCalls.get(meta, func() []*Task {
		return newRoleCalls(meta, source.Get(meta.Root(), "dependencies"), false)
	})
}

// Options returns the options that the role's argument specs declare, for any entry point. The caller must not
// change them.
func (r *Role) Options() *varfile.Set { return r.options() }

func (r *Role) findOptions() *varfile.Set {
	options := &varfile.Set{}
	for _, f := range slices.Concat(r.Files("meta", ""), r.project.Loader.Find(filepath.Join(r.Dir, "meta"), "argument_specs", varfile.Extensions)) {
		for _, entry := range source.Pairs(source.Get(f.Root(), "argument_specs")) {
			for _, option := range varfile.FromNode(f, source.Get(entry, "options")).All() {
				options.Add(option)
			}
		}
	}
	return options
}

// Published reports whether the role is meant for other projects: it is the project itself, or part of a collection.
func (r *Role) Published() bool {
	return r.published
}
