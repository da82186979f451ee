package impact

import (
	"maps"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible/eval"
	"github.com/varmigrate/varmigrate/internal/ansible/inventory"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// InInventory returns the impact on the inventory with some sources. Where hosts or groups change, that is everything.
func (i *Impact) InInventory(sources []string) *Impact {
	if i == nil || i.regrouped[inventoryKey(sources)] {
		return nil
	}
	return i
}

func inventoryKey(sources []string) string { return strings.Join(sources, "\x00") }

// compareInventories adds the variables that differ in the inventories which read a file. It fails if there is none.
func (c *comparison) compareInventories(files [2]*varfile.File) (ok bool) {
	if !slices.EqualFunc(c.sides[0].inventories, c.sides[1].inventories, slices.Equal) {
		return false
	}
	for _, sources := range c.sides[0].inventories {
		before := c.sides[0].LoadInventory(sources)
		now := c.sides[1].LoadInventory(sources)
		if !slices.Contains(before.Files, files[0]) && !slices.Contains(now.Files, files[1]) {
			continue
		}
		ok = true
		if outlineOf(before) != outlineOf(now) {
			c.regrouped[inventoryKey(sources)] = true
		}
		old := c.variablesOf(before)
		current := c.variablesOf(now)
		for _, at := range slices.Concat(slices.Collect(maps.Keys(old)), slices.Collect(maps.Keys(current))) {
			if old[at] != current[at] {
				c.seeds = append(c.seeds, variable(at.name))
			}
		}
	}
	return ok
}

// outlineOf digests all of an inventory but its variables.
func outlineOf(hosts *inventory.Inventory) eval.Digest {
	digest := eval.OfTexts(hosts.Dynamic).Then(eval.OfTexts(hosts.Dirs))
	for _, host := range hosts.Hosts() {
		digest = digest.Then(eval.Of([2]string{host.Name, host.SourcePath}))
		for _, group := range host.Groups() {
			digest = digest.Then(eval.Of(group.Name))
		}
	}
	for _, group := range hosts.Groups() {
		digest = digest.Then(eval.Of(group.Name)).Then(eval.Of([2]int{group.Depth, group.Priority}))
		for _, host := range hosts.Members(group.Name) {
			digest = digest.Then(eval.Of(host.Name))
		}
	}
	// An inventory without hosts gets a stand-in for each group, which then inherits from the groups above that.
	if len(hosts.Hosts()) == 0 {
		for _, group := range hosts.Groups() {
			for _, other := range hosts.Groups() {
				digest = digest.Then(eval.Of(group.IsAncestorOf(other)))
			}
		}
	}
	return digest
}

// An ownedName is a variable of a host or of a group.
type ownedName struct{ host, group, name string }

func (c *comparison) variablesOf(hosts *inventory.Inventory) map[ownedName]eval.Digest {
	all := map[ownedName]eval.Digest{}
	add := func(at ownedName, sets []*varfile.Set) {
		for _, set := range sets {
			for _, v := range set.All() {
				at.name = v.Name
				all[at] = all[at].Then(eval.Of(v.File.Abs)).Then(c.digest(v.Value))
			}
		}
	}
	for _, host := range hosts.Hosts() {
		add(ownedName{host: host.Name}, host.Vars)
	}
	for _, group := range hosts.Groups() {
		add(ownedName{group: group.Name}, group.Vars)
	}
	return all
}
