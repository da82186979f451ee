package varfile

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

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
	if known {
		return top
	}
	if o.files.IsTop(dir) {
		top = dir
	} else if parent := filepath.Dir(dir); parent != dir {
		top = o.topOf(parent)
	}
	o.tops[dir] = top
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

// homeOf returns the outermost home that holds a path, or "".
func (o *Origins) homeOf(path string) string {
	home := ""
	for _, dir := range o.homes {
		if inside(path, dir) && (home == "" || len(dir) < len(home)) {
			home = dir
		}
	}
	return home
}

// treeAround returns the innermost work tree that holds a path below a home, or else the home.
func (o *Origins) treeAround(path, home string) *workTree {
	top := o.topOf(filepath.Dir(path))
	if !inside(top, home) || top == "" {
		top = home
	}
	if o.trees[top] == nil {
		o.trees[top] = newWorkTree(o.files, top)
	}
	return o.trees[top]
}

// expect puts the questions about some files to git now, and all at once.
func (o *Origins) expect(paths []string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	byTree := map[*workTree][]string{}
	for _, path := range paths {
		if home := o.homeOf(path); home != "" && home != path {
			tree := o.treeAround(path, home)
			byTree[tree] = append(byTree[tree], path)
		}
	}
	for tree, paths := range byTree {
		tree.expect(paths)
	}
}

func (o *Origins) locate(path string) (Privacy, gitfiles.Filtered) {
	o.mu.Lock()
	defer o.mu.Unlock()
	home := o.homeOf(path)
	if home == "" {
		return Outside, gitfiles.Filtered{}
	}
	var filter gitfiles.Filtered
	// A repository inside another may itself be ignored there.
	for part := path; part != home; {
		tree := o.treeAround(part, home)
		if tree.ignores(part) {
			return Ignored, gitfiles.Filtered{}
		}
		if part == path {
			filter = tree.filterOf(path)
		}
		part = tree.top
	}
	if filter.Filter != "" {
		return Filtered, filter
	}
	return Public, filter
}
