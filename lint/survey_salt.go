package lint

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/project"
	"github.com/varmigrate/varmigrate/internal/salt"
	"github.com/varmigrate/varmigrate/internal/workspace"
	"github.com/varmigrate/varmigrate/parse/jinja"
)

func (s *survey) addSalt(found *workspace.Workspace) {
	for _, t := range salt.Find(s.loader, s.saltPaths(found)) {
		s.known[t.Abs] = true
		if t.Err != nil && s.asked(t.Abs) {
			s.errors = append(s.errors, t.Err)
		}
		s.settingsOf(t.File)
		whole := text{file: t.File, value: t.Text}
		s.salt = append(s.salt, t)
		if t.Syntax != nil {
			s.malformed = append(s.malformed, rejected(whole, "Salt's Jinja", t.Syntax))
		} else if t.Tree != nil {
			for _, tag := range jinja.Tags(t.Tree) {
				for _, root := range tag.Exprs {
					s.expressions = append(s.expressions, expression{whole, root, inJinja})
				}
			}
		}
	}
}

// saltPaths lists the files that were asked for and the rest of the state trees that they lie in, or nothing if there
// is no state.
func (s *survey) saltPaths(found *workspace.Workspace) []string {
	entries := found.Entries
	var trees []string
	holdsStates := map[string]bool{}
	for path := range s.askedPaths {
		if tree := s.stateTreeAround(path, holdsStates); tree != "" && !s.asked(tree) && !slices.Contains(trees, tree) {
			trees = append(trees, tree)
		}
	}
	if len(trees) > 0 {
		around, _ := project.Discover(trees, func(string) bool { return true }) // what was asked for has been reported
		entries = slices.Concat(entries, around)
	}
	paths := s.loader.Overlaid()
	if !slices.ContainsFunc(entries, func(entry project.Entry) bool { return salt.IsState(entry.Path) }) &&
		!slices.ContainsFunc(paths, salt.IsState) {
		return nil
	}
	for _, entry := range entries {
		paths = append(paths, s.loader.Real(entry.Path))
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// stateTreeAround returns the repository that a path lies in, if a folder above the path has a state.
func (s *survey) stateTreeAround(path string, holdsStates map[string]bool) string {
	root := s.around(path)
	for dir := filepath.Dir(path); ansible.Inside(dir, root) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, seen := holdsStates[dir]; !seen {
			children, _ := os.ReadDir(dir) // what cannot be read holds none
			holdsStates[dir] = slices.ContainsFunc(
				children,
				func(child os.DirEntry) bool { return salt.IsState(child.Name()) },
			)
		}
		if holdsStates[dir] && !s.asked(root) && (!s.loader.IsDir(path) || !ansible.Inside(root, path)) {
			return root
		}
	}
	return ""
}
