package config

import (
	"maps"

	"github.com/varmigrate/varmigrate/internal/source/vfs"
)

// ignoreRules tell what git ignores in a folder of the walk.
type ignoreRules struct {
	// listed is git's own answer. Where git gives none it is nil, and the patterns of the ignore files decide.
	listed   map[string]bool
	patterns patterns
}

// ignoreRulesAt returns the rules for a folder at which a walk starts, or a repository does.
func (w *walker) ignoreRulesAt(dir string) ignoreRules {
	listed, listings, err := w.files.IgnoredForWalk(dir)
	maps.Copy(w.listings, listings)
	if err == nil {
		return ignoreRules{listed: listed}
	}
	return ignoreRules{patterns: ignoredIn(w.files, dir, ignoredAbove(w.files, dir))}
}

// withFileIn adds the .gitignore of a folder further down.
func (r ignoreRules) withFileIn(files *vfs.FS, dir string) ignoreRules {
	if r.listed == nil {
		r.patterns = ignoredIn(files, dir, r.patterns)
	}
	return r
}

func (r ignoreRules) match(path string, isDir bool) bool {
	return r.listed[path] || r.patterns.match(path, isDir)
}
