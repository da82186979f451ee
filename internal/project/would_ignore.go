package project

import (
	"path/filepath"
	"strings"
)

// Ignores answers for paths below a folder, whether or not they exist yet.
type Ignores struct {
	root  string
	byDir map[string]patterns
}

// NewIgnores returns the answers for a real path.
func NewIgnores(root string) *Ignores {
	return &Ignores{root, map[string]patterns{root: ignoredIn(root, ignoredAbove(root))}}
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
			g.byDir[child] = ignoredIn(child, g.byDir[dir])
		}
		dir = child
	}
	return ""
}
