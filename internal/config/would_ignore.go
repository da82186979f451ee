package config

import (
	"path/filepath"
	"strings"

	"github.com/varmigrate/varmigrate/internal/source/vfs"
)

// Ignores answers for paths below a folder, whether or not they exist yet.
type Ignores struct {
	files *vfs.FS
	root  string
	byDir map[string]patterns
}

// NewIgnores returns the answers for a real path.
func NewIgnores(files *vfs.FS, root string) *Ignores {
	return &Ignores{files, root, map[string]patterns{root: ignoredIn(files, root, ignoredAbove(files, root))}}
}

// Outermost returns the highest folder above a path that git would ignore, or else the path if git would ignore it
// as a file or as a folder, or else "".
func (g *Ignores) Outermost(path string) string {
	rest, ok := below(g.root, path)
	if !ok {
		return ""
	}
	dir := g.root
	for name := range strings.SplitSeq(rest, string(filepath.Separator)) {
		child := childOf(dir, name)
		if g.byDir[dir].match(child, true) {
			return child
		}
		if _, known := g.byDir[child]; !known {
			g.byDir[child] = ignoredIn(g.files, child, g.byDir[dir])
		}
		dir = child
	}
	return ""
}
