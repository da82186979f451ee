package workspace

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/project"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// Opened is a project that has been read, with the part of it that was asked for.
type Opened struct {
	*ansible.Project
	Asked Root
	// Again reads it anew, from the same texts.
	Again func() (*ansible.Project, error)
}

// Analyse does some work on each project at a root. That is one, unless the root only holds several side by side.
// Those are worked on at once, and then all over again as one if the work shows that they have a file in common.
func Analyse[T any](w *Workspace, root Root, options ansible.Options, work func(Opened) (T, error)) ([]T, error) {
	if siblings := w.openSiblings(root, options); siblings != nil {
		results, errs := make([]T, len(siblings)), make([]error, len(siblings))
		parallel.Each(siblings, func(i int, sibling Opened) { results[i], errs[i] = work(sibling) })
		if !slices.ContainsFunc(siblings, func(sibling Opened) bool { return reachesInto(sibling.Project, root.Dir) }) {
			return results, cmp.Or(errs...)
		}
	}
	whole, err := open(root, func() (*ansible.Project, error) { return w.Open(root, options) })
	if err != nil {
		return nil, err
	}
	result, err := work(whole)
	return []T{result}, err
}

func open(asked Root, read func() (*ansible.Project, error)) (Opened, error) {
	project, err := read()
	return Opened{project, asked, read}, err
}

// reachesInto reports whether a project uses a file of a folder that it lies in, other than its own.
func reachesInto(project *ansible.Project, outer string) bool {
	foreign := func(path string) bool { return !ansible.Inside(path, project.Root) && ansible.Inside(path, outer) }
	return slices.ContainsFunc(project.Files(), func(f *varfile.File) bool { return foreign(f.Abs) }) ||
		slices.ContainsFunc(project.Roles(), func(role *ansible.Role) bool { return foreign(role.Dir) })
}

// openSiblings returns nil unless a root that was asked for whole holds several projects, and nothing of Ansible's outside them.
func (w *Workspace) openSiblings(root Root, options ansible.Options) []Opened {
	if !root.Holds(root.Dir) {
		return nil
	}
	dirs := w.projectFolders(root.Dir)
	if len(dirs) < 2 {
		return nil
	}
	entries := map[string][]project.Entry{"": {}}
	outer := &ansible.Surroundings{Dir: root.Dir}
	for _, entry := range w.Entries {
		if path := w.Loader.Abs(entry.Path); ansible.Inside(path, root.Dir) {
			dir := holderOf(dirs, path)
			if slices.ContainsFunc(entry.Aliases, func(alias project.Alias) bool { return holderOf(dirs, alias.Abs) != dir }) {
				return nil
			}
			entries[dir], outer.Paths = append(entries[dir], entry), append(outer.Paths, path)
		}
	}
	slices.Sort(outer.Paths)
	options.Loader, options.Entries = w.Loader, entries[""]
	between := func(path string) bool { return ansible.Inside(path, root.Dir) && holderOf(dirs, path) == "" }
	if rest, err := ansible.Open(root.Dir, options); err != nil || slices.ContainsFunc(rest.Inventories, between) ||
		slices.ContainsFunc(rest.Files(), func(f *varfile.File) bool { return between(f.Abs) }) {
		return nil
	}
	siblings := parallel.Map(dirs, func(dir string) Opened {
		own := options
		own.Entries, own.Surroundings = entries[dir], outer
		sibling, _ := open(Root{dir, []string{dir}}, func() (*ansible.Project, error) { return ansible.Open(dir, own) }) // the whole reports a fault
		return sibling
	})
	// One that has no inventory may be run with another's.
	if slices.ContainsFunc(siblings, func(sibling Opened) bool {
		return sibling.Project == nil || (len(sibling.Inventories) == 0) != (len(siblings[0].Inventories) == 0)
	}) {
		return nil
	}
	return siblings
}

// projectFolders lists, in order, the outermost folders at or below one that have an ansible.cfg, or a playbook and roles.
func (w *Workspace) projectFolders(outer string) []string {
	marked := map[string]bool{}
	for _, entry := range w.Entries {
		if filepath.Base(entry.Path) == "ansible.cfg" {
			marked[filepath.Dir(w.Loader.Abs(entry.Path))] = true
		}
	}
	for _, in := range w.Inputs {
		if in.mayBePlaybook && w.Loader.IsDir(filepath.Join(in.File.Dir(), "roles")) {
			marked[in.File.Dir()] = true
		}
	}
	var dirs []string
	for dir := range marked {
		nested := false
		for above := dir; !nested && ansible.Inside(above, outer) && above != outer; {
			above = filepath.Dir(above)
			nested = marked[above]
		}
		if !nested && ansible.Inside(dir, outer) {
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs)
	return dirs
}

// holderOf returns the one of some sorted folders that a path lies in, or "".
func holderOf(dirs []string, path string) string {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, found := slices.BinarySearch(dirs, path); found {
			return path
		}
	}
	return ""
}
