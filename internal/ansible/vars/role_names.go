package vars

import (
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// roleNames knows which of the roles' sets define each name. A role sees dozens of sets, and most names are in one or
// none.
type roleNames struct {
	// numbers counts the sets from 1 as the runs meet them, and sets holds those of each name in ascending order.
	numbers map[*varfile.Set]int32
	sets    map[string][]int32
	// sealed is set if one of them may define anything.
	sealed       bool
	anyInstalled bool
}

func indexRoles(runs ...*plan.Run) *roleNames {
	index := &roleNames{numbers: map[*varfile.Set]int32{}, sets: map[string][]int32{}}
	add := func(sets ...*varfile.Set) {
		for _, set := range sets {
			if set == nil || index.numbers[set] != 0 {
				continue
			}
			number := int32(len(index.numbers) + 1)
			index.numbers[set] = number
			index.sealed = index.sealed || set.Sealed != nil
			for _, v := range set.All() {
				index.sets[v.Name] = append(index.sets[v.Name], number)
			}
		}
	}
	for _, run := range runs {
		for _, use := range run.Uses {
			index.anyInstalled = index.anyInstalled || use.Role.Installed()
			add(use.Keyword)
			add(use.Defaults...)
			add(use.Vars...)
		}
	}
	return index
}

// numberedLayers holds layers with the numbers of their sets, and the range of those.
type numberedLayers struct {
	layers      []layer
	numbers     []int32
	least, most int32
}

func (r *roleNames) number(layers []layer) numberedLayers {
	if len(layers) == 0 {
		return numberedLayers{}
	}
	numbers := make([]int32, len(layers))
	for i := range layers {
		numbers[i] = r.numbers[layers[i].set]
	}
	return numberedLayers{layers, numbers, slices.Min(numbers), slices.Max(numbers)}
}

// fromLayers is the function of that name, given the sets that define the name.
func (r *roleNames) fromLayers(found []Candidate, in *numberedLayers, name string, sets []int32) []Candidate {
	const few = 64
	// This cuts off the roles of other projects in the folder.
	from, _ := slices.BinarySearch(sets, in.least)
	to, _ := slices.BinarySearch(sets, in.most+1)
	sets = sets[from:to]
	if r.sealed || len(sets) > few {
		return fromLayers(found, in.layers, name)
	}
	for i := len(in.layers) - 1; i >= 0 && len(sets) > 0; i-- {
		if slices.Contains(sets, in.numbers[i]) {
			found = in.layers[i].addTo(found, name)
		}
	}
	return found
}
