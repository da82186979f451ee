package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/source/keypath"
)

// A Place is where a project's files hold expressions of one dialect.
type Place struct {
	Path    keypath.Path
	Dialect string
	// Plain asks for govaluate's plain form. Unless the item sets it, it is the setting of that name.
	Plain     bool
	setsPlain bool
	files     patterns
}

var (
	requiredPlaceKeys = []string{"files", "path", "dialect"}
	placeKeys         = append(slices.Clone(requiredPlaceKeys), "plain")
	placeDialects     = []string{"govaluate", "govaluate-casbin", "pongo2"}
)

// PlacesIn returns the places that apply to a file, given by its real path.
func (s *Settings) PlacesIn(path string) []Place {
	if len(s.places) == 0 {
		return nil
	}
	return Alias{path, s}.Places()
}

// A nodeError is a fault in one part of a setting's value.
type nodeError struct {
	node *yaml.Node
	error
}

func (s *Settings) readPlaces(n *yaml.Node) error {
	if n.Kind != yaml.SequenceNode {
		return errors.New("expected a list, each item with files, path and dialect")
	}
	s.places = nil
	for _, item := range source.Items(n) {
		place, err := readPlace(item, s.Dir)
		if err != nil {
			return err
		}
		s.places = append(s.places, place)
	}
	return nil
}

func readPlace(item *yaml.Node, dir string) (place Place, err error) {
	given := map[string]*yaml.Node{}
	for key, value := range source.Pairs(item) {
		switch {
		case !slices.Contains(placeKeys, key.Value):
			return place, nodeError{key, errors.New(unknownKey(key.Value, placeKeys))}
		case given[key.Value] != nil:
			return place, nodeError{key, fmt.Errorf("%s is set twice", key.Value)}
		}
		given[key.Value] = value
	}
	for _, key := range requiredPlaceKeys {
		if given[key] == nil {
			return place, nodeError{item, fmt.Errorf("this item has no %s", key)}
		}
	}
	var files []string
	if err := globs(&files)(given["files"]); err != nil {
		return place, nodeError{given["files"], err}
	}
	for _, glob := range files {
		place.files = append(place.files, newPattern(dir, glob))
	}
	if place.Path, err = keypath.Parse(source.Text(given["path"])); err != nil {
		return place, nodeError{given["path"], err}
	}
	place.Dialect = source.Text(given["dialect"])
	if !slices.Contains(placeDialects, place.Dialect) {
		return place, nodeError{
			given["dialect"],
			fmt.Errorf("there is no dialect %q; choose from %s", place.Dialect, strings.Join(placeDialects, ", ")),
		}
	}
	if plain := given["plain"]; plain != nil && !isNull(plain) {
		place.setsPlain = true
		if err := boolean(plain, &place.Plain); err != nil {
			return place, nodeError{plain, fmt.Errorf("plain: %w", err)}
		}
		if place.Plain && place.Dialect == "pongo2" {
			return place, nodeError{plain, errors.New("only govaluate has a plain form")}
		}
	}
	return place, nil
}
