package vars

import (
	"slices"

	"github.com/varmigrate/varmigrate/internal/plan"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// roleNames knows which of the roles' sets define each name. A role sees dozens of sets, and most names are in one or none.
type roleNames struct {
	sets map[string][]*varfile.Set
	// sealed is set if one of them may define anything.
	sealed bool
}

func indexRoles(runs ...*plan.Run) *roleNames {
	index, seen := &roleNames{sets: map[string][]*varfile.Set{}}, map[*varfile.Set]bool{}
	add := func(sets ...*varfile.Set) {
		for _, set := range sets {
			if set == nil || seen[set] {
				continue
			}
			seen[set], index.sealed = true, index.sealed || set.Sealed != nil
			for _, v := range set.All() {
				index.sets[v.Name] = append(index.sets[v.Name], set)
			}
		}
	}
	for _, run := range runs {
		for _, use := range run.Uses {
			add(use.Keyword)
			add(use.Defaults...)
			add(use.Vars...)
		}
	}
	return index
}

// fromLayers is the function of that name, given the sets that define the name.
func (r *roleNames) fromLayers(found []Candidate, layers []layer, name string, sets []*varfile.Set) []Candidate {
	const few = 64
	if r.sealed || len(sets) > few {
		return fromLayers(found, layers, name)
	}
	for i := len(layers) - 1; i >= 0; i-- {
		if slices.Contains(sets, layers[i].set) {
			found = layers[i].addTo(found, name)
		}
	}
	return found
}
