package hiera

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A Source is one place that a level of a hierarchy names.
type Source struct {
	// File is nil if there is no such file, or if the backend reads none.
	File *varfile.File
	// Path is as it is shown to the user.
	Path string

	config *config
	level  *level
}

// Level is the name of the level.
func (s *Source) Level() string { return s.level.name }

// Module is the module whose data this is, or "" for the environment's.
func (s *Source) Module() string { return s.config.module }

// A layer is a hierarchy as one node sees it: the sources of each level, highest first.
type layer struct {
	levels [][]*Source
	report
	err error
}

type layerKey struct {
	config   *config
	fallback bool
}

func (n *Node) layer(c *config, fallback bool) *layer {
	key := layerKey{c, fallback}
	if n.layers[key] != nil {
		return n.layers[key]
	}
	levels := c.levels
	s := n.newSearch()
	if fallback {
		levels = c.fallback
	}
	built := &layer{err: c.err}
	for _, l := range levels {
		if built.err != nil {
			break
		}
		at := fmt.Sprintf("%s:%d", c.file.Path, l.line)
		sources, err := s.sources(c, l, at)
		if built.levels = append(built.levels, sources); err != nil {
			built.err = fmt.Errorf("%s: %w", at, err)
		}
	}
	built.report, n.layers[key] = s.report, built
	return built
}

func (s *search) sources(c *config, l *level, at string) (sources []*Source, err error) {
	if len(l.patterns) == 0 {
		return []*Source{{config: c, level: l}}, nil
	}
	datadir, err := s.fill(NewString(l.datadir), at)
	if err != nil {
		return nil, err
	}
	if s.isElsewhere(c, l) {
		s.doubt(
			c.file.Path,
			l.line,
			fmt.Sprintf("the data of the level %q in %s, which is not on this machine", l.name, datadir.Text),
		)
	}
	elements := []*Value{nil}
	if l.each != "" {
		if elements, err = s.mapped(l.each, at); err != nil {
			return nil, err
		}
	}
	defer clear(s.locals)
	for _, element := range elements {
		s.locals[l.as] = element
		for _, pattern := range l.patterns {
			filled, err := s.fill(NewString(pattern), at)
			if err != nil {
				return nil, err
			}
			for _, path := range s.paths(c, l, datadir, filled) {
				source := &Source{Path: s.loader.Show(path), config: c, level: l}
				if s.loader.IsFile(path) {
					source.File = s.loader.Load(path)
				}
				sources = append(sources, source)
			}
		}
	}
	return sources, nil
}

// isElsewhere reports whether a level's datadir is a server's, and not on this machine. A missing one is taken to be
// that if it lies outside the folder of hiera.yaml, is a link, or is something that the Puppetfile installs.
func (e *environment) isElsewhere(c *config, l *level) bool {
	fixed, _, varies := strings.Cut(l.datadir, "%{")
	if varies {
		fixed = filepath.Dir(fixed)
	}
	dir := under(c.dir, fixed)
	if e.loader.IsDir(dir) {
		return false
	}
	_, notLink := e.loader.Files.ReadLink(dir)
	installed := slices.ContainsFunc(strings.Split(fixed, "/"), func(part string) bool { return e.declared[part] })
	return !filepath.IsLocal(fixed) || notLink == nil || installed
}

func (s *search) paths(c *config, l *level, datadir, pattern *Value) []string {
	// Puppet joins a relative datadir to the folder first and then fills it in, so no fact makes it absolute.
	dir := datadir.Text
	if !filepath.IsAbs(l.datadir) {
		dir = filepath.Join(".", dir)
	}
	switch {
	case !l.glob:
		return []string{under(under(c.dir, dir), pattern.Text)}
	case datadir.unfilled || pattern.unfilled:
		return nil
	}
	return s.glob(c.dir, filepath.ToSlash(under(dir, pattern.Text)))
}

// mapped gives the elements that mapped_paths goes through.
func (s *search) mapped(name, at string) ([]*Value, error) {
	list, err := s.variable(name, at)
	switch {
	case err != nil || list.isNull() || list.Kind == String && list.Text == "":
		return nil, err
	case list.Kind == String:
		return []*Value{list}, nil
	case list.Kind == Array:
		return list.Items, nil
	case list.Kind != Hash:
		return nil, fmt.Errorf("mapped_paths needs an array or a string, and %s is %s", name, list.Kind)
	}
	var pairs []*Value
	for key, value := range list.Pairs() {
		pairs = append(pairs, list.asArray([]*Value{key, value}))
	}
	return pairs, nil
}
