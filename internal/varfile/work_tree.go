package varfile

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/varmigrate/varmigrate/internal/config"
	"github.com/varmigrate/varmigrate/internal/source/gitfiles"
	"github.com/varmigrate/varmigrate/internal/source/vfs"
)

// A workTree holds git's answers. Where git gives none they are nil, and the patterns in its files decide.
type workTree struct {
	files        *vfs.FS
	top          string
	isRepository bool
	ignored      map[string]bool
	patterns     *config.Ignores

	// unfiltered holds the files that git has been asked about by name, and has no filter for. Only a question about
	// another one has git list all that are filtered.
	unfiltered    map[string]bool
	filtered      map[string]gitfiles.Filtered
	listedFilters bool
	// filterPatterns holds those of each folder's .gitattributes that has been read.
	filterPatterns map[string][]string
}

func newWorkTree(files *vfs.FS, top string) *workTree {
	tree := &workTree{
		files:          files,
		top:            top,
		isRepository:   files.IsTop(top),
		patterns:       config.NewIgnores(files, top),
		unfiltered:     map[string]bool{},
		filterPatterns: map[string][]string{},
	}
	if tree.isRepository {
		tree.ignored, _ = files.Ignored(top)
	}
	return tree
}

func (t *workTree) expect(paths []string) {
	paths = slices.DeleteFunc(paths, func(path string) bool { return t.unfiltered[path] })
	if !t.isRepository || t.listedFilters || len(paths) == 0 {
		return
	}
	if !t.files.NoneFiltered(t.top, paths) {
		t.listFilters()
		return
	}
	for _, path := range paths {
		t.unfiltered[path] = true
	}
}

func (t *workTree) listFilters() {
	if !t.listedFilters {
		t.listedFilters = true
		t.filtered, _ = t.files.Filters(t.top)
	}
}

func (t *workTree) ignores(path string) bool {
	for part := path; part != t.top; part = filepath.Dir(part) {
		if t.ignored[part] || filepath.Base(part) == ".git" {
			return true
		}
	}
	if t.ignored != nil && t.files.Has(path) {
		return false
	}
	return t.patterns.Outermost(path) != ""
}

func (t *workTree) filterOf(path string) gitfiles.Filtered {
	if !t.isRepository || t.unfiltered[path] {
		return gitfiles.Filtered{}
	}
	t.listFilters()
	if t.filtered != nil {
		return t.filtered[path]
	}
	// Without git, a pattern that takes a filter away is not heeded, which errs towards privacy.
	for dir := path; dir != t.top; {
		dir = filepath.Dir(dir)
		if _, read := t.filterPatterns[dir]; !read {
			t.filterPatterns[dir] = readFilterPatterns(t.files, dir)
		}
		name, _ := filepath.Rel(dir, path) // both are absolute
		for _, pattern := range t.filterPatterns[dir] {
			if matches, _ := doublestar.Match(pattern, filepath.ToSlash(name)); matches {
				return gitfiles.Filtered{Filter: "unknown"}
			}
		}
	}
	return gitfiles.Filtered{}
}

func readFilterPatterns(files *vfs.FS, dir string) (patterns []string) {
	attributes, _ := files.Read(filepath.Join(dir, ".gitattributes")) // most folders have none
	if attributes == nil {
		return nil
	}
	for line := range strings.Lines(attributes.Text) {
		if !strings.Contains(line, "filter=") {
			continue
		}
		pattern := strings.Fields(line)[0]
		if !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		patterns = append(patterns, strings.TrimPrefix(pattern, "/"))
	}
	return patterns
}
