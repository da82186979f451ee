package rules

import (
	"io/fs"
	"path/filepath"
	"slices"
	"sync"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/config"
	"github.com/varmigrate/varmigrate/internal/salt"
	"github.com/varmigrate/varmigrate/parse/jinja"
)

// A stateTemplate is the subject of the rules: a state, or a file that one renders or imports.
type stateTemplate struct {
	*salt.Template
	// masterOption gives the place, if any, at which the tree turns a whitespace option on for its master.
	masterOption func() []check.Related
}

// Load supplies each template of the state trees, and the expressions in it.
func Load(s *check.Session) error {
	paths := saltPaths(s)
	masterOption := sync.OnceValue(func() []check.Related { return findMasterOption(s, paths) })
	for _, t := range salt.Find(s.Loader, paths) {
		s.Own(t.Abs)
		if t.Err != nil && s.Asked(t.Abs) {
			s.Errors = append(s.Errors, t.Err)
		}
		s.SettingsOf(t.File)
		whole := check.Snippet{File: t.File, Value: t.Text}
		s.Supply(stateTemplate{t, masterOption})
		if t.Syntax != nil {
			s.Supply(check.Malformed(check.Rejected(whole, "Salt's Jinja", t.Syntax)))
		} else if t.Tree != nil {
			for _, tag := range jinja.Tags(t.Tree) {
				for _, root := range tag.Exprs {
					s.Supply(check.Expression{Snippet: whole, Root: root, Dialect: check.Jinja})
				}
			}
		}
	}
	return nil
}

// saltPaths lists the files that were asked for and the rest of the state trees that they lie in, or nothing if there
// is no state.
func saltPaths(s *check.Session) []string {
	entries := s.Workspace.Entries
	var trees []string
	holdsStates := map[string]bool{}
	for path := range s.AskedPaths() {
		if tree := stateTreeAround(s, path, holdsStates); tree != "" && !s.Asked(tree) && !slices.Contains(trees, tree) {
			trees = append(trees, tree)
		}
	}
	if len(trees) > 0 {
		around, _ := s.Loader.Discover(trees, func(string) bool { return true }) // what was asked for has been reported
		entries = slices.Concat(entries, around)
	}
	paths := s.Loader.Overlaid()
	if !slices.ContainsFunc(entries, func(entry config.Entry) bool { return salt.IsState(entry.Path) }) &&
		!slices.ContainsFunc(paths, salt.IsState) {
		return nil
	}
	for _, entry := range entries {
		paths = append(paths, s.Loader.Real(entry.Path))
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// stateTreeAround returns the repository that a path lies in, if a folder above the path has a state.
func stateTreeAround(s *check.Session, path string, holdsStates map[string]bool) string {
	root := s.RepositoryOf(path)
	for dir := filepath.Dir(path); ansible.Inside(dir, root) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, seen := holdsStates[dir]; !seen {
			children, _ := s.Loader.ReadDir(dir) // what cannot be read holds none
			holdsStates[dir] = slices.ContainsFunc(
				children,
				func(child fs.DirEntry) bool { return salt.IsState(child.Name()) },
			)
		}
		if holdsStates[dir] && !s.Asked(root) && (!s.Loader.IsDir(path) || !ansible.Inside(root, path)) {
			return root
		}
	}
	return ""
}
