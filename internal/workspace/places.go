package workspace

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/source/keypath"
)

// MigratedMark ends a translation that would otherwise be taken for the old dialect.
// It is a comment to expr and a syntax error to the old engines. Being in the value, it works in JSON too.
const MigratedMark = "/* expr */"

// A Placed is a scalar that the settings name as an expression.
type Placed struct {
	Scalar   *yaml.Node
	Dialects []string
	// Plain is set if every place that names it asks for govaluate's plain form.
	Plain bool
	// Shared is set if an alias uses it in a place that the settings do not name.
	Shared bool
}

// Placed lists the scalars that the file's places lead to.
func (in *Input) Placed() []*Placed {
	if len(in.Places) == 0 {
		return nil
	}
	var all []*Placed
	byScalar := map[*yaml.Node]*Placed{}
	elsewhere := map[*yaml.Node]bool{}
	parsed, _ := in.File.YAML() // or it would have no places
	for _, root := range parsed.Documents {
		keypath.Scalars(root, func(scalar *yaml.Node, at func(keypath.Path) bool) {
			found := false
			for _, place := range in.Places {
				if !at(place.Path) || scalar.Tag == "!!null" || strings.TrimSpace(scalar.Value) == "" {
					continue
				}
				found = true
				if byScalar[scalar] == nil {
					byScalar[scalar] = &Placed{Scalar: scalar, Plain: true}
					all = append(all, byScalar[scalar])
				}
				placed := byScalar[scalar]
				placed.Plain = placed.Plain && place.Plain
				if !slices.Contains(placed.Dialects, place.Dialect) {
					placed.Dialects = append(placed.Dialects, place.Dialect)
				}
			}
			elsewhere[scalar] = elsewhere[scalar] || !found
		})
	}
	for _, placed := range all {
		placed.Shared = elsewhere[placed.Scalar]
	}
	return all
}
