package compile

import (
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
)

// redirectSearches makes the find module look in the source where it would pass over a link to state, which it takes
// for neither a file nor a folder. A search that may also match a compiled file stays in the compiled tree.
func (r *redirection) redirectSearches() {
	for _, u := range r.allUses {
		if u.task.Module != "find" || u.argument != "paths" && u.argument != "path" || !r.findsOnlyInSource(u) {
			continue
		}
		switch paths := u.task.Arg(u.argument); {
		case paths.Kind == yaml.ScalarNode && u.relative:
			r.redirectArgument(u.task, u.argument)
		case paths.Kind == yaml.ScalarNode:
			r.redirectAnchorsIn(argumentOf(u.task, u.argument))
		case len(paths.Content) == 1:
			only := argument{scalar: paths.Content[0]}
			only.End = len(only.scalar.Value)
			r.redirectAnchorsIn(only)
		}
	}
}

func (r *redirection) findsOnlyInSource(search use) bool {
	dir := filepath.Clean(search.path)
	recurses := ansible.IsTrue(search.task.Arg("recurse"))
	matches := func(path string) bool {
		return (filepath.Dir(path) == dir || recurses && ansible.Inside(path, dir)) && mayFind(search.task, path)
	}
	for path := range r.texts {
		if matches(path) {
			return false
		}
	}
	for place, e := range r.entries {
		path := filepath.Join(r.root, place)
		isSearched := recurses && ansible.Inside(path, dir) && r.Project.Loader.IsDir(path)
		if e.state && (isSearched || matches(path)) {
			return true
		}
	}
	return false
}

// mayFind reports whether the patterns of a find task may match a file's name.
func mayFind(task *ansible.Task, path string) bool {
	patterns := ansible.Listed(task.Arg("patterns", "pattern"))
	if len(patterns) == 0 || task.Arg("use_regex") != nil {
		return true
	}
	return slices.ContainsFunc(patterns, func(list *yaml.Node) bool {
		return slices.ContainsFunc(strings.Split(asName(list.Value), ","), func(pattern string) bool {
			matched, err := filepath.Match(pattern, filepath.Base(path))
			return matched || err != nil
		})
	})
}
