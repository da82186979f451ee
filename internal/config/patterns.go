package config

import (
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A pattern is a line of .gitignore, or an exclusion in the settings.
type pattern struct {
	dir      string
	glob     string
	negated  bool
	dirOnly  bool
	anchored bool // matches the path from dir, not a name at any depth
	// literal is a part of the glob that every match holds as it is, which settles most paths at once.
	literal string
}

func newPattern(dir, line string) pattern {
	p := pattern{dir: dir}
	line, p.negated = strings.CutPrefix(line, "!")
	line, p.dirOnly = strings.CutSuffix(line, "/")
	p.anchored = strings.Contains(line, "/")
	p.glob = strings.TrimPrefix(strings.TrimPrefix(line, "./"), "/")
	if strings.HasSuffix(p.glob, "/**") {
		// To git this is what the folder holds; to doublestar, the folder too.
		p.glob += "/*"
	}
	plain := p.glob[:strings.IndexAny(p.glob+"[", `[{\`)]
	for part := range strings.FieldsFuncSeq(plain, func(r rune) bool { return strings.ContainsRune("*?/", r) }) {
		if len(part) > len(p.literal) {
			p.literal = part
		}
	}
	return p
}

func (p pattern) valid() bool { return doublestar.ValidatePattern(p.glob) }

// match is given the last part of the path as its name.
func (p pattern) match(path, name string, isDir bool) bool {
	if p.dirOnly && !isDir || !p.anchored && (len(name) < len(p.literal) || !strings.Contains(name, p.literal)) {
		return false
	}
	rest, ok := below(p.dir, path)
	if p.anchored {
		name = rest
	}
	return ok && strings.Contains(name, p.literal) && doublestar.MatchUnvalidated(p.glob, filepath.ToSlash(name))
}

// patterns are in rising order of strength: the last that matches decides.
type patterns []pattern

func (ps patterns) match(path string, isDir bool) bool {
	name := filepath.Base(path)
	for i := len(ps) - 1; i >= 0; i-- {
		if ps[i].match(path, name, isDir) {
			return !ps[i].negated
		}
	}
	return false
}

func (ps patterns) matchWithParents(path string, isDir bool) bool {
	parent := filepath.Dir(path)
	return parent != path && (ps.match(path, isDir) || ps.matchWithParents(parent, true))
}
