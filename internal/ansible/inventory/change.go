package inventory

import "slices"

// Join puts a host in groups, as add_host does. The host and the groups are made if they are new.
func (inv *Inventory) Join(host string, groups ...string) *Host {
	h, isNew := inv.host(host)
	if isNew {
		inv.enter(h, inv.all)
	}
	for _, name := range groups {
		inv.enter(h, inv.rooted(name))
	}
	return h
}

// AddChild makes one group the child of another, unless that would close a cycle. The groups are made if they are new.
func (inv *Inventory) AddChild(parent, child string) { inv.link(inv.rooted(parent), inv.rooted(child)) }

// Clone returns a copy that can be changed alone. The sets of variables are shared.
func (inv *Inventory) Clone() *Inventory {
	c := newInventory()
	c.Dirs = slices.Clip(inv.Dirs)
	c.Dynamic = slices.Clip(inv.Dynamic)
	c.Files = slices.Clip(inv.Files)
	for _, g := range inv.groups {
		c.group(g.Name)
	}
	copies := func(groups []*Group) []*Group {
		out := make([]*Group, len(groups))
		for i, g := range groups {
			out[i] = c.groupByName[g.Name]
		}
		return out
	}
	for _, h := range inv.hosts {
		twin, _ := c.host(h.Name)
		twin.Vars = slices.Clip(h.Vars)
		twin.SourcePath = h.SourcePath
		twin.parents = copies(h.parents)
	}
	for _, g := range inv.groups {
		twin := c.groupByName[g.Name]
		twin.Depth = g.Depth
		twin.Priority = g.Priority
		twin.Vars = slices.Clip(g.Vars)
		twin.parents = copies(g.parents)
		twin.children = copies(g.children)
		for _, h := range g.hosts {
			twin.hosts = append(twin.hosts, c.hostByName[h.Name])
		}
	}
	return c
}

func (inv *Inventory) host(name string) (h *Host, isNew bool) {
	if h := inv.hostByName[name]; h != nil {
		return h, false
	}
	h = &Host{Name: name, inv: inv}
	inv.hosts = append(inv.hosts, h)
	inv.hostByName[name] = h
	if isLocal(name) && inv.localhost.implicit {
		inv.localhost = h
	}
	return h, true
}

func (inv *Inventory) group(name string) *Group {
	g := inv.groupByName[name]
	if g == nil {
		g = &Group{Name: name, Priority: 1}
		inv.groups = append(inv.groups, g)
		inv.groupByName[name] = g
	}
	return g
}

// rooted returns a group, and puts it under all if it has no parent.
func (inv *Inventory) rooted(name string) *Group {
	g := inv.group(name)
	if g != inv.all && len(g.parents) == 0 {
		inv.link(inv.all, g)
	}
	return g
}

func (inv *Inventory) enter(h *Host, g *Group) {
	if slices.Contains(h.parents, g) {
		return
	}
	g.hosts = append(g.hosts, h)
	if g != inv.all && g != inv.ungrouped {
		h.parents = append(h.parents, g)
		h.sorted.Store(nil)
	}
}

// link makes child a child of parent. It reports false, and does nothing, if that would close a cycle.
func (inv *Inventory) link(parent, child *Group) bool {
	if parent == child || child == inv.all || len(child.children) > 0 && child.IsAncestorOf(parent) {
		return false
	}
	if !slices.Contains(child.parents, parent) {
		parent.children, child.parents = append(parent.children, child), append(child.parents, parent)
		child.deepen(parent.Depth + 1)
		inv.edges++
	}
	return true
}

func (g *Group) deepen(depth int) {
	if depth > g.Depth {
		g.Depth = depth
		for _, child := range g.children {
			child.deepen(depth + 1)
		}
	}
}
