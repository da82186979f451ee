package varfile

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/varmigrate/varmigrate/internal/config"
	"github.com/varmigrate/varmigrate/internal/source/gitfiles"
	"github.com/varmigrate/varmigrate/internal/source/vfs"
)

// Origins knows how files stand to the repositories that are worked on. It asks git about each repository once.
// Its paths are real ones. It is safe for concurrent use.
type Origins struct {
	files *vfs.FS

	mu sync.Mutex
	// homes holds the top of each project's repository, or its folder if it has none.
	homes []string
	tops  map[string]string // by folder
	trees map[string]*workTree
}

// NewOrigins returns the origins of files as some projects see them.
func NewOrigins(files *vfs.FS, projectDirs ...string) *Origins {
	o := &Origins{files: files, tops: map[string]string{}, trees: map[string]*workTree{}}
	for _, dir := range projectDirs {
		o.addProject(dir, true)
	}
	return o
}

func (o *Origins) addProject(path string, isDir bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !isDir {
		path = filepath.Dir(path)
	}
	if top := o.topOf(path); top != "" {
		path = top
	}
	if !slices.Contains(o.homes, path) {
		o.homes = append(o.homes, path)
	}
}

func (o *Origins) topOf(dir string) string {
	top, known := o.tops[dir]
	if !known {
		top = o.files.Top(dir)
		o.tops[dir] = top
	}
	return top
}

func inside(path, dir string) bool {
	const separator = string(filepath.Separator)
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, separator)+separator)
}

// Of says why a file or folder is private by its place alone. It need not exist.
func (o *Origins) Of(path string) Privacy {
	privacy, _ := o.locate(path)
	return privacy
}

// Filter returns what git knows of a file that is [Filtered].
func (o *Origins) Filter(path string) gitfiles.Filtered {
	_, filter := o.locate(path)
	return filter
}

func (o *Origins) locate(path string) (Privacy, gitfiles.Filtered) {
	o.mu.Lock()
	defer o.mu.Unlock()
	home := ""
	for _, dir := range o.homes {
		if inside(path, dir) && (home == "" || len(dir) < len(home)) {
			home = dir
		}
	}
	if home == "" {
		return Outside, gitfiles.Filtered{}
	}
	var filter gitfiles.Filtered
	// A repository inside another may itself be ignored there.
	for part := path; part != home; {
		top := o.topOf(filepath.Dir(part))
		if !inside(top, home) || top == "" {
			top = home
		}
		if o.trees[top] == nil {
			o.trees[top] = askAbout(o.files, top)
		}
		if o.trees[top].ignores(part) {
			return Ignored, gitfiles.Filtered{}
		}
		if part == path {
			filter = o.trees[top].filterOf(path)
		}
		part = top
	}
	if filter.Filter != "" {
		return Filtered, filter
	}
	return Public, filter
}

// A workTree holds git's answers. Where git gives none they are nil, and the patterns in its files decide.
type workTree struct {
	files    *vfs.FS
	top      string
	ignored  map[string]bool
	filtered map[string]gitfiles.Filtered
	patterns *config.Ignores
	// filterPatterns holds those of each folder's .gitattributes that has been read.
	filterPatterns map[string][]string
}

func askAbout(files *vfs.FS, top string) *workTree {
	tree := &workTree{
		files:          files,
		top:            top,
		patterns:       config.NewIgnores(files, top),
		filterPatterns: map[string][]string{},
	}
	if files.IsTop(top) {
		var asking sync.WaitGroup
		asking.Go(func() { tree.ignored, _ = files.Ignored(top) })
		tree.filtered, _ = files.Filters(top)
		asking.Wait()
	}
	return tree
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
	if t.filtered != nil || !t.files.IsTop(t.top) {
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
