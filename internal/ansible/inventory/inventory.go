// Package inventory reads Ansible's static inventories: hosts, groups and the variables written beside them.
package inventory

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// An Inventory is safe for concurrent reads. Join and AddChild need it to themselves.
type Inventory struct {
	// Dirs holds, for each source in order, the absolute folder of its group_vars and host_vars.
	Dirs []string
	// Dynamic holds the shown paths of the sources that were not read: scripts, plugins, TOML and encrypted files.
	Dynamic []string
	// Files are the static files that were read.
	Files []*varfile.File

	hosts          []*Host
	groups         []*Group
	hostByName     map[string]*Host
	groupByName    map[string]*Group
	all, ungrouped *Group
	localhost      *Host
	// edges counts the links between groups. A new one outdates every host's list of groups.
	edges     int
	abandoned []string
}

// A Host is a machine of an inventory.
type Host struct {
	Name string
	// Vars holds one set for each place that gives the host variables, weakest first.
	Vars []*varfile.Set
	// SourcePath is inventory_file: the absolute path of the first file that names the host, with its links unresolved.
	SourcePath string
	// implicit marks the localhost that no source names.
	implicit bool

	inv     *Inventory
	parents []*Group // without all and ungrouped
	sorted  atomic.Pointer[sortedGroups]
}

type sortedGroups struct {
	edges  int
	groups []*Group
}

// A Group is a set of hosts and of other groups.
type Group struct {
	Name string
	// Depth is the length of the longest path from all.
	Depth, Priority int
	// Vars holds one set for each place that gives the group variables, weakest first.
	Vars []*varfile.Set

	hosts             []*Host
	parents, children []*Group
}

// commandLine stands for the origin of what no file defines.
var commandLine = varfile.NewFile(source.New("", ""), "")

func newInventory() *Inventory {
	inv := &Inventory{hostByName: map[string]*Host{}, groupByName: map[string]*Group{}}
	inv.all = inv.group("all")
	inv.ungrouped = inv.group("ungrouped")
	inv.link(inv.all, inv.ungrouped)
	local := &varfile.Set{}
	local.Add(&varfile.Var{Name: "ansible_connection", File: commandLine, Value: varfile.String("local")})
	inv.localhost = &Host{Name: "localhost", Vars: []*varfile.Set{local}, implicit: true, inv: inv}
	return inv
}

func isLocal(name string) bool { return name == "localhost" || name == "127.0.0.1" || name == "::1" }

// Hosts returns the hosts in the order in which they were first named, without the implicit localhost.
func (inv *Inventory) Hosts() []*Host { return slices.Clip(inv.hosts) }

// Groups returns the groups in the order in which they were first named.
func (inv *Inventory) Groups() []*Group { return slices.Clip(inv.groups) }

// Host returns a host, or nil. Each name of the local machine gives a host, whether or not a source names it.
func (inv *Inventory) Host(name string) *Host {
	if h := inv.hostByName[name]; h != nil || !isLocal(name) {
		return h
	}
	return inv.localhost
}

// Members returns the hosts of a group and then those of its descendants, nearest first.
func (inv *Inventory) Members(group string) []*Host {
	start := inv.groupByName[group]
	if start == nil {
		return nil
	}
	var members []*Host
	seen := map[*Host]bool{}
	for _, g := range reach([]*Group{start}, func(g *Group) []*Group { return g.children }) {
		hosts := g.hosts
		if g == inv.ungrouped {
			hosts = slices.Concat(hosts, inv.hosts)
		}
		for _, h := range hosts {
			if !seen[h] && (g != inv.ungrouped || len(h.parents) == 0) {
				seen[h] = true
				members = append(members, h)
			}
		}
	}
	return members
}

// Groups returns every group that holds the host, directly or not, weakest first. The implicit localhost has all alone.
func (h *Host) Groups() []*Group {
	if known := h.sorted.Load(); known != nil && known.edges == h.inv.edges {
		return known.groups
	}
	direct := append([]*Group{h.inv.all}, h.parents...)
	if len(h.parents) == 0 && !h.implicit {
		direct = append(direct, h.inv.ungrouped)
	}
	groups := slices.Clip(reach(direct, parentsOf))
	slices.SortFunc(groups, func(a, b *Group) int {
		return cmp.Or(cmp.Compare(a.Depth, b.Depth), cmp.Compare(a.Priority, b.Priority), cmp.Compare(a.Name, b.Name))
	})
	h.sorted.Store(&sortedGroups{h.inv.edges, groups})
	return groups
}

// IsAncestorOf reports whether other is a child of the group, at any depth.
func (g *Group) IsAncestorOf(other *Group) bool {
	return g.Depth < other.Depth && slices.Contains(reach(other.parents, parentsOf), g)
}

func parentsOf(g *Group) []*Group { return g.parents }

// reach returns the groups in start and all that next leads to, breadth first.
func reach(start []*Group, next func(*Group) []*Group) []*Group {
	var found []*Group
	seen := map[*Group]bool{}
	visit := func(groups []*Group) {
		for _, g := range groups {
			if !seen[g] {
				seen[g] = true
				found = append(found, g)
			}
		}
	}
	visit(start)
	for i := 0; i < len(found); i++ {
		visit(next(found[i]))
	}
	return found
}
