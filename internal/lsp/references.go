package lsp

import (
	"context"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/lsp/analysis"
	"github.com/varmigrate/varmigrate/internal/refactor"
)

// A variable is the name under a cursor, with the index of its Ansible project.
type variable struct {
	*cursor
	name  string
	place refactor.Place
	index *xref.Index
}

// variableAt returns nil if there is none. It looks at the disk first, since answers name places in other files.
func (s *server) variableAt(
	ctx context.Context,
	v *view,
	params positionParams,
	model func(context.Context) (*analysis.Snapshot, error),
) (*variable, error) {
	s.checkDisk(ctx, v)
	at, err := s.cursorAt(ctx, v, params, model)
	if at == nil {
		return nil, err
	}
	index, err := at.snapshot.Index(at.document.path)
	if index == nil || err != nil {
		return nil, err
	}
	name, place, ok := refactor.NameAt(index, at.snapshot.File(at.document.path), at.offset)
	if !ok {
		return nil, nil
	}
	return &variable{cursor: at, name: name, place: place, index: index}, nil
}

// definition gives them all, since which one wins depends on the host. Hover tells that.
func (s *server) definition(ctx context.Context, v *view, params positionParams) ([]location, error) {
	found, err := s.variableAt(ctx, v, params, v.analysis.Mended)
	if found == nil {
		return nil, err
	}
	return v.locations(definitionsIn(refactor.Find(found.index, found.name))), nil
}

func (s *server) references(ctx context.Context, v *view, params referenceParams) ([]location, error) {
	found, err := s.variableAt(ctx, v, params.positionParams, v.analysis.Mended)
	if found == nil {
		return nil, err
	}
	references := refactor.Find(found.index, found.name)
	if params.Context.IncludeDeclaration {
		return v.locations(slices.Concat(definitionsIn(references), references.Reads)), nil
	}
	return v.locations(references.Reads), nil
}

func definitionsIn(references *refactor.References) []refactor.Place {
	places := make([]refactor.Place, len(references.Definitions))
	for i, definition := range references.Definitions {
		places[i] = definition.Place
	}
	return places
}

// locations leaves out repeats, and what lies in no file, such as an extra var of the settings.
func (v *view) locations(places []refactor.Place) []location {
	l := v.locator()
	locations := []location{}
	listed := map[refactor.Place]bool{}
	for _, place := range places {
		if place.File != nil && place.File.Path != "" && !listed[place] {
			listed[place] = true
			locations = append(locations, l.location(place.File, place.Start, place.End))
		}
	}
	return locations
}
