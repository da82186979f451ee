package vars

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible/facts"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

func (c *Context) magicVariable(found []Candidate, name string) []Candidate {
	if !facts.IsMagic(name) {
		return found
	}
	ofRole := name == "role_name" || name == "role_path" || name == "role_uuid" || name == "ansible_role_name"
	ofPlay := ofRole || strings.Contains(name, "play_") || strings.Contains(name, "role_") || name == "hostvars" ||
		name == "vars"
	switch {
	case slices.Contains(ofHost, name) || name == "ansible_managed" || ofRole && c.Step.Use == nil ||
		ofPlay && c.hostvars:
		return found
	case strings.HasPrefix(name, "ansible_parent_role") || name == "ansible_limit" || name == "ansible_delegated_vars":
		return append(found, unwritten(name, Magic, maybe(true, "Ansible defines %s only in some runs", name)))
	}
	return append(found, unwritten(name, Magic, yes))
}

func (c *Context) magicValue(name string) any {
	now := c.world.stageAt(c.Step)
	if strings.Contains(name, "host") || strings.HasPrefix(name, "group") || name == "ansible_play_batch" {
		c.world.notePrivate(now.isPrivate())
	}
	switch name {
	case "inventory_hostname":
		return c.Host
	case "inventory_hostname_short":
		if short, _, _ := strings.Cut(c.Host, "."); strings.Trim(c.Host, "0123456789.") != "" {
			return short
		}
		return c.Host
	case "playbook_dir":
		return c.Step.Play.Book.Dir
	case "role_name", "ansible_role_name":
		return c.Step.Use.Role.Name
	case "role_path":
		return c.Step.Use.Role.Dir
	case "ansible_play_name":
		if name := source.Get(c.Step.Play.Node, "name"); name != nil {
			return c.valueOf(name, nil)
		}
	case "ansible_check_mode", "ansible_diff_mode":
		c.world.tracing.doubt(name + " depends on the command line")
		return false
	case "inventory_file", "inventory_dir":
		if host := now.Host(c.Host); host != nil && host.SourcePath != "" {
			return map[string]string{"inventory_file": host.SourcePath, "inventory_dir": filepath.Dir(host.SourcePath)}[name]
		}
	case "ansible_play_hosts_all", "ansible_play_hosts", "ansible_play_batch", "play_hosts":
		hosts := c.world.hostsOf(c.Step.Play)
		if hosts.doubt != "" ||
			source.Get(c.Step.Play.Node, "serial") != nil && !strings.Contains(name, "ansible_play_hosts") {
			c.world.tracing.doubt(name + " is known only at run time")
		}
		return list(hosts.names)
	case "group_names", "groups", "hostvars":
		return c.ofInventory(now, name)
	}
	return unknown("%s is known only at run time", name)
}

func (c *Context) ofInventory(now *stage, name string) any {
	if len(now.Dynamic) > 0 {
		c.world.tracing.doubt(name + " depends on the dynamic inventory " + now.Dynamic[0])
	}
	if len(now.unnamed) > 0 && name != "group_names" {
		c.world.tracing.doubt(name + " depends on the add_host at " + plan.PlaceOf(now.unnamed[0]))
	}
	switch name {
	case "group_names":
		var names []string
		for _, group := range now.Host(c.Host).Groups()[1:] {
			names = append(names, group.Name)
		}
		for _, group := range now.unknown {
			c.world.tracing.doubt("group_names depends on " + group.by)
		}
		slices.Sort(names)
		return list(names)
	case "groups":
		return c.groups(now)
	}
	return jinja.NewView(allHosts{c.world, c.Step})
}

func (c *Context) groups(now *stage) *jinja.Mapping {
	world := c.world
	if now.groups == nil {
		now.groups = &jinja.Mapping{}
		for _, group := range now.Groups() {
			now.groups.Set(group.Name, jinja.Lazy(func() any { return list(namesOf(now.Members(group.Name))) }))
		}
	}
	for _, group := range now.unknown {
		world.tracing.doubt("groups depends on " + group.by)
	}
	return now.groups.Clone() // a template may change it in place
}

// Names lists, in order, the names that may be defined in the context.
func (c *Context) Names() []string { return sortedOnce(append(c.namesInSets(), c.namesFromRun()...)) }

// WrittenNames is [Context.Names] at the end of a play, less those that only Ansible, the host or a register can give
// a value.
func (c *Context) WrittenNames() []string {
	if len(c.world.stageAt(c.Step).unknown) > 0 { // any group's variables may apply
		return c.Names()
	}
	names := c.namesInSets()
	for _, name := range c.namesFromRun() {
		if c.world.writers.maySet(name) {
			names = append(names, name)
		}
	}
	return sortedOnce(names)
}

func sortedOnce(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}

// namesInSets lists what the inventory, the play, its roles and the extra vars define.
func (c *Context) namesInSets() []string {
	c.inventoryVars(nil, "")
	layers := slices.Concat(c.world.extra, c.ownLayers, c.sharedLayers)
	if !c.hostvars {
		layers = append(layers, c.playLayers()...)
	}
	var names []string
	seen := map[*varfile.Set]bool{}
	for _, l := range layers {
		if seen[l.set] {
			continue
		}
		seen[l.set] = true
		for _, v := range l.set.All() {
			names = append(names, v.Name)
		}
	}
	return names
}

// namesFromRun lists what Ansible, the host and the earlier tasks may define.
func (c *Context) namesFromRun() []string {
	names := slices.Concat(ofHost, connectionVariables, []string{"groups", "playbook_dir", "ansible_facts"})
	for _, name := range facts.Names() {
		names = append(names, "ansible_"+name)
	}
	if given := c.givenFacts(); given != nil {
		for _, name := range given.order {
			names = append(names, "ansible_"+name)
		}
	}
	for _, index := range []map[string][]writer{c.world.writers.assigned, c.world.writers.loaded} {
		for name, writers := range index {
			if c.mayFollow(writers[0].Step) {
				names = append(names, name)
			}
		}
	}
	return names
}

func (c *Context) playLayers() []layer {
	play := c.Step.Play
	layers := []layer{{set: play.Vars}, {set: play.Prompts}}
	for _, load := range play.Loads {
		for _, f := range load.Files {
			layers = append(layers, layer{set: f.Vars()})
		}
	}
	for _, level := range []Level{RoleDefaults, RoleVars} {
		layers = append(layers, c.world.roleIndex(roleKey{play: play}).at(level).layers...)
		if c.Step.Use != nil {
			layers = append(layers, c.world.roleIndex(roleKey{use: c.Step.Use}).at(level).layers...)
		}
	}
	for at := range c.Step.Lineage() {
		if at.Task != nil {
			layers = append(layers, layer{set: at.Task.Vars}, layer{set: at.Task.Params})
		}
	}
	return layers
}
