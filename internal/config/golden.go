package config

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/source"
)

// Golden holds the settings for snapshots. Its paths are absolute.
type Golden struct {
	// Dir holds at most one folder. Root is that of the settings file which names it.
	Dir  []string
	Root string
	// Playbooks and HieraFacts may be globs. Each of the Inventories is used on its own.
	Playbooks, Inventories, HieraFacts []string
	// Facts holds those of each group.
	Facts map[string]GroupFacts
	// Mask holds patterns of names. One that starts with ! lifts a mask.
	Mask []string
}

// GroupFacts are in a file, or else are written in the settings and given here as YAML.
type GroupFacts struct{ Path, Text string }

func (s *Settings) readGolden(n *yaml.Node) error {
	g := &s.Golden
	readers := map[string]func(*yaml.Node) error{
		"dir": func(n *yaml.Node) error {
			g.Root = s.Dir
			return cmp.Or(single(new(string))(n), s.arguments(&g.Dir, "")(n))
		},
		"playbooks":   s.arguments(&g.Playbooks, ""),
		"inventories": s.arguments(&g.Inventories, ""),
		"hiera-facts": s.arguments(&g.HieraFacts, ""),
		"facts":       s.readGroupFacts,
		"mask":        g.readMask,
	}
	if n.Kind != yaml.MappingNode {
		return errors.New("expected lines of the form key: value")
	}
	for key, value := range source.Pairs(n) {
		read := readers[key.Value]
		if read == nil {
			return nodeError{key, errors.New(unknownKey(key.Value, slices.Sorted(maps.Keys(readers))))}
		}
		if isNull(value) {
			continue
		}
		if err := read(value); err != nil {
			return nodeError{value, errors.New(key.Value + ": " + err.Error())}
		}
	}
	return nil
}

func (s *Settings) readGroupFacts(n *yaml.Node) error {
	wrong := errors.New("expected a group's name with a file, or with a mapping of facts")
	if n.Kind != yaml.MappingNode {
		return wrong
	}
	s.Golden.Facts = map[string]GroupFacts{}
	for group, facts := range source.Pairs(n) {
		given := GroupFacts{Path: facts.Value}
		switch {
		case facts.Kind == yaml.MappingNode:
			text, err := yaml.Marshal(facts)
			if given = (GroupFacts{filepath.Join(s.Dir, settingsFile), string(text)}); err != nil {
				return err
			}
		case source.Text(facts) == "":
			return wrong
		case !filepath.IsAbs(given.Path):
			given.Path = filepath.Join(s.Dir, given.Path)
		}
		s.Golden.Facts[group.Value] = given
	}
	return nil
}

func (g *Golden) readMask(n *yaml.Node) error {
	items := []*yaml.Node{n}
	if n.Kind == yaml.SequenceNode {
		items = source.Items(n)
	}
	g.Mask = slices.Clip(g.Mask)
	for _, item := range items {
		pattern := source.Text(item)
		if _, err := path.Match(pattern, ""); err != nil || strings.TrimPrefix(pattern, "!") == "" {
			return errors.New("expected a list of names, with * for any text; quote one that starts with ! or *")
		}
		g.Mask = append(g.Mask, pattern)
	}
	return nil
}
