package workspace

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/parallel"
)

// A Root is the folder of an Ansible project, with the real paths in it that were asked for.
type Root struct {
	Dir   string
	paths []string
}

// Holds reports whether a real path is among those that were asked for.
func (r Root) Holds(path string) bool {
	return slices.ContainsFunc(r.paths, func(dir string) bool { return ansible.Inside(path, dir) })
}

var ansibleFolders = strings.Fields(
	"tasks defaults handlers group_vars host_vars roles playbooks inventory inventories",
)

func inAnsibleFolder(path string) bool {
	for part := range strings.SplitSeq(filepath.Dir(path), string(filepath.Separator)) {
		if slices.Contains(ansibleFolders, part) {
			return true
		}
	}
	return false
}

// AnsibleRoots groups the paths, and any others, by the project that each lies in. A folder with no sign of Ansible in
// it has none.
func (w *Workspace) AnsibleRoots(others ...string) []Root {
	hasSign := func(dir string) bool {
		return slices.ContainsFunc(w.Inputs, func(in *Input) bool {
			return ansible.Inside(in.File.Abs, dir) && IsData(in.Path) &&
				(inAnsibleFolder(in.Path) || ansible.MayBePlaybook(in.File.Text))
		})
	}
	var all []Root
	rootOf := map[string]string{}
	hasPlaybook := map[string]bool{}
	for _, path := range slices.Concat(w.paths, others) {
		abs := w.Loader.Real(path)
		dir := abs
		if !w.Loader.IsDir(path) {
			dir = filepath.Dir(abs)
		}
		if rootOf[dir] == "" {
			rootOf[dir] = ansible.FindRoot(w.Loader, dir)
			hasPlaybook[dir] = rootOf[dir] == dir && ansible.HasPlaybook(w.Loader, dir)
		}
		switch root := rootOf[dir]; {
		case !w.Loader.IsDir(path) && !w.Loader.IsFile(path):
		case root != dir || hasPlaybook[dir] || hasSign(abs):
			all = append(all, Root{root, []string{abs}})
		}
	}
	slices.SortStableFunc(all, func(a, b Root) int { return cmp.Compare(a.Dir, b.Dir) })
	var outermost []Root
	for _, root := range all {
		if i := slices.IndexFunc(outermost, func(outer Root) bool { return ansible.Inside(root.Dir, outer.Dir) }); i >= 0 {
			outermost[i].paths = append(outermost[i].paths, root.paths...)
		} else {
			outermost = append(outermost, root)
		}
	}
	return outermost
}

// Open returns the settled project at a root, without walking or reading again what the workspace has.
// All callers with the same options get the same project, unless they bring another loader.
func (w *Workspace) Open(root Root, options ansible.Options) (*ansible.Project, error) {
	options.Loader = cmp.Or(options.Loader, w.Loader)
	options.Templates = w.templates
	if root.Holds(root.Dir) {
		options.Entries = w.Entries
	}
	open := func(earlier *ansible.Project) (*ansible.Project, error) {
		options.Earlier = earlier
		opened, err := ansible.Open(root.Dir, options)
		if err != nil {
			return nil, err
		}
		parallel.Do(func() { plan.Settle(opened) }, func() {
			isWhole := root.Holds(root.Dir) // a few files may well have nothing to show
			if w.options.Privacy && options.Loader == w.Loader && isWhole {
				options.Loader.AskGit(opened.Paths)
			}
		})
		return opened, nil
	}
	if options.Loader != w.Loader {
		return open(nil)
	}
	key := projectKey{
		dir:       root.Dir,
		arguments: fmt.Sprintf("%#v %#v", options.Inventories, options.ExtraVars),
		version:   options.Version,
		onMachine: options.OnMachine,
	}
	return w.projects.get(key, open)
}
