package vars

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/inventory"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// ofHost holds the magic variables that rank with a host's own, so that a play can replace them.
var ofHost = []string{
	"inventory_hostname",
	"inventory_hostname_short",
	"group_names",
	"inventory_file",
	"inventory_dir",
}

func (c *Context) inventoryVars(found []Candidate, name string) []Candidate {
	if c.hostless {
		return found
	}
	first := len(found)
	if slices.Contains(ofHost, name) {
		found = append(found, unwritten(name, Magic, yes))
		if !c.abstract() && strings.HasPrefix(name, "inventory_hostname") {
			c.world.provenance.PerHost = true
		}
	}
	found = c.world.fromPlugins(found, name)
	if c.abstract() {
		return c.world.inAnyInventory(found, name)
	}
	now := c.world.stageAt(c.Step)
	host := now.Host(c.Host)
	if host == nil {
		return found
	}
	if c.ownLayers == nil {
		c.findLayers(now.Inventory, host)
	}
	if own := fromLayers(nil, c.ownLayers, name); len(own) > 0 {
		found = append(found, own...)
		c.world.provenance.PerHost = true
	}
	for _, path := range now.Dynamic {
		guess := Candidate{
			Var:   &varfile.Var{Name: name, File: c.world.Project.Loader.Load(path), Line: 1},
			Level: HostLine,
			Guess: true,
		}
		guess.Verdict = maybe(false, "%s is a dynamic inventory, which may define it or put the host in other groups", path)
		found = slices.Insert(found, first, guess)
	}
	found = append(found, c.fromUnknownGroups(now, name)...)
	return fromLayers(found, c.sharedLayers, name)
}

type layersOfHost struct {
	host        *inventory.Host
	inventory   *inventory.Inventory
	book        *ansible.Playbook
	own, shared []layer
}

// findLayers gives the context its host's variables. The steps of a playbook mostly have the same.
func (c *Context) findLayers(hosts *inventory.Inventory, host *inventory.Host) {
	last := &c.world.lastLayers
	book := c.Step.Play.Book
	root := c.world.Config.PlaybookVarsRoot
	if last.host != host || last.inventory != hosts || last.book != book || root == "bottom" || root == "all" {
		*last = layersOfHost{host, hosts, book, c.hostLayers(hosts, host), c.groupLayers(hosts, host)}
	}
	c.ownLayers = last.own
	c.sharedLayers = last.shared
}

// playbookDirs returns the folders beside the playbook whose group_vars and host_vars are read, weakest first.
func (c *Context) playbookDirs() []string {
	switch c.world.Config.PlaybookVarsRoot {
	case "bottom":
		return c.Step.Search().Dirs[:1]
	case "all":
		dirs := slices.Compact(c.Step.Search().Dirs)
		slices.Reverse(dirs)
		return dirs
	}
	return []string{c.Step.Play.Book.Dir}
}

// filesOf returns what lies under group_vars or host_vars for a name.
func filesOf(project *ansible.Project, dirs []string, folder, name string, level Level) []layer {
	var layers []layer
	for _, dir := range dirs {
		for _, f := range project.Loader.Find(filepath.Join(dir, folder), name, varfile.Extensions) {
			project.Use(f, ansible.VarsFile)
			layers = append(layers, newLayer(f.Vars(), level, name))
		}
	}
	return layers
}

// hostLayers returns a host's own variables, weakest first.
func (c *Context) hostLayers(hosts *inventory.Inventory, host *inventory.Host) []layer {
	layers := []layer{{}}
	for _, set := range host.Vars {
		layers = append(layers, newLayer(set, HostLine, host.Name))
	}
	if c.world.Config.NoHostGroupVars {
		return layers
	}
	return slices.Concat(layers,
		filesOf(c.world.Project, hosts.Dirs, "host_vars", host.Name, InventoryHostVars),
		filesOf(c.world.Project, c.playbookDirs(), "host_vars", host.Name, PlaybookHostVars))
}

// groupLayers returns the variables of a host's groups, weakest first. Hosts with the same groups share them.
func (c *Context) groupLayers(hosts *inventory.Inventory, host *inventory.Host) []layer {
	groups := host.Groups()
	beside := c.playbookDirs()
	key := slices.Clone(beside)
	for _, group := range groups {
		key = append(key, group.Name)
	}
	layers, ok := c.world.groupLayers[strings.Join(key, "\x00")]
	if ok {
		return layers
	}
	for _, entry := range c.world.Config.Precedence {
		who, where, _ := strings.Cut(entry, "_")
		chosen := groups[1:]
		inventoryLevel := InventoryGroupVars
		playbookLevel := PlaybookGroupVars
		if who == "all" {
			chosen = groups[:1]
			inventoryLevel = InventoryAll
			playbookLevel = PlaybookAll
		}
		dirs := hosts.Dirs
		level := inventoryLevel
		switch where {
		case "inventory":
			layers = append(layers, inlineLayers(chosen)...)
			continue
		case "plugins_play":
			dirs = beside
			level = playbookLevel
		}
		if c.world.Config.NoHostGroupVars {
			continue
		}
		for _, dir := range dirs {
			for _, group := range chosen {
				layers = append(layers, filesOf(c.world.Project, []string{dir}, "group_vars", group.Name, level)...)
			}
		}
	}
	c.world.groupLayers[strings.Join(key, "\x00")] = layers
	return layers
}

func inlineLayers(groups []*inventory.Group) []layer {
	var layers []layer
	for _, group := range groups {
		for _, set := range group.Vars {
			layers = append(layers, newLayer(set, InventoryGroup, group.Name))
		}
	}
	return layers
}

// fromUnknownGroups lists the definitions of the groups that a task may have put the host in.
func (c *Context) fromUnknownGroups(now *stage, name string) []Candidate {
	var found []Candidate
	for _, unknown := range now.unknown {
		for _, candidate := range c.world.inAnyInventory(nil, name) {
			dir := candidate.InventoryDir()
			near := slices.Contains(now.Dirs, dir) || slices.Contains(c.playbookDirs(), dir) ||
				slices.Contains(now.Files, candidate.File)
			if candidate.Level.OfGroup() && candidate.Owner != "all" && near &&
				MatchesPattern(unknown.pattern, candidate.Owner) {
				candidate.Verdict = maybe(false, "%s may put the host in the group %s", unknown.by, candidate.Owner)
				found = append(found, candidate)
			}
		}
	}
	return found
}

// Group returns one of the host's groups, or nil.
func (c *Context) Group(name string) *inventory.Group {
	if host := c.world.stageAt(c.Step).Host(c.Host); host != nil {
		for _, group := range host.Groups() {
			if group.Name == name {
				return group
			}
		}
	}
	return nil
}
