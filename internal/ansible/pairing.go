package ansible

import (
	"path/filepath"
	"slices"
)

// InventoryChoices lists the sets of sources that a run may be given: all that were named together, or else each that
// was found alone.
func (p *Project) InventoryChoices() [][]string {
	if p.inventoriesNamed {
		return [][]string{p.Inventories}
	}
	return slices.Collect(slices.Chunk(p.Inventories, 1))
}

// PlaybookDirsFor keeps those folders of playbooks that an inventory is taken to be for. One that was only found is for
// the nearest:
// those at or below the first folder above it that has any.
func (p *Project) PlaybookDirsFor(inventory string, dirs []string) []string {
	near := dirs
	for dir := filepath.Dir(p.Loader.Real(inventory)); !p.inventoriesNamed && Inside(dir, p.Root); dir = filepath.Dir(dir) {
		near = slices.DeleteFunc(slices.Clone(dirs), func(other string) bool { return !Inside(other, dir) })
		if len(near) > 0 || dir == p.Root {
			break
		}
	}
	return near
}
