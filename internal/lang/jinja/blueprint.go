package jinja

import (
	"slices"

	"go.yaml.in/yaml/v4"
)

// A Blueprint is a YAML node that has been read once, for a value that is needed anew many times, since its readers
// may change it. It is safe for concurrent use.
type Blueprint struct{ value any }

// A hole stands for a scalar that is given with each build.
type hole struct{ scalar *yaml.Node }

// NewBlueprint is [FromYAMLNode], with the scalars that are to be taken over left open.
func NewBlueprint(n *yaml.Node, isOpen func(*yaml.Node) bool) (*Blueprint, error) {
	value, err := FromYAMLNode(n, func(n *yaml.Node) (any, bool) { return hole{n}, isOpen(n) })
	return &Blueprint{value}, err
}

// Build gives what [FromYAMLNode] would, if fill took over the open scalars.
func (b *Blueprint) Build(fill func(*yaml.Node) any) any { return built(b.value, fill) }

func built(value any, fill func(*yaml.Node) any) any {
	switch value := value.(type) {
	case hole:
		return fill(value.scalar)
	case *List:
		return listOfLazies(allBuilt(value.Items, fill))
	case *Mapping:
		return &Mapping{
			keys:        slices.Clip(value.keys),
			values:      allBuilt(value.values, fill),
			index:       value.index,
			sharesIndex: true,
		}
	}
	return value
}

func allBuilt(values []any, fill func(*yaml.Node) any) []any {
	all := slices.Clone(values)
	for i, value := range all {
		all[i] = built(value, fill)
	}
	return all
}
