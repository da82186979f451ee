package vars

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

func (w *World) inAnyInventory(found []Candidate, name string) []Candidate {
	if w.Inventories == nil {
		w.Inventories = ReadInventories(w.Project)
	}
	return fromLayers(append(found, w.Inventories.byName[name]...), w.Inventories.sealed, name)
}

// Inventories holds what all the inventories, group_vars and host_vars of a project define.
type Inventories struct {
	byName map[string][]Candidate
	sealed []layer
}

// Named lists the definitions of a name.
func (all *Inventories) Named(name string) []Candidate { return all.byName[name] }

// MayDefine reports whether any of them defines a name, or cannot be read.
func (all *Inventories) MayDefine(name string) bool { return len(all.sealed)+len(all.byName[name]) > 0 }

var folderLevels = map[string]Level{"group_vars": InventoryGroupVars, "host_vars": InventoryHostVars}

// ReadInventories reads every inventory of a project.
func ReadInventories(project *ansible.Project) *Inventories {
	var layers []layer
	for _, name := range project.Inventories {
		hosts := project.LoadInventory([]string{name})
		layers = append(layers, inlineLayers(hosts.Groups())...)
		for _, host := range hosts.Hosts() {
			for _, set := range host.Vars {
				layers = append(layers, newLayer(set, HostLine, host.Name))
			}
			filesOf(project, hosts.Dirs, "host_vars", host.Name, InventoryHostVars)
		}
		for _, group := range hosts.Groups() {
			filesOf(project, hosts.Dirs, "group_vars", group.Name, InventoryGroupVars)
		}
	}
	for _, f := range project.Files() {
		if project.Kind(f) != ansible.VarsFile {
			continue
		}
		parts := strings.Split(filepath.ToSlash(f.Abs), "/")
		for i, part := range parts[:len(parts)-1] {
			if level := folderLevels[part]; level != 0 {
				layers = append(layers, newLayer(f.Vars(), level, ownerOf(parts[i+1])))
			}
		}
	}
	all := &Inventories{byName: map[string][]Candidate{}}
	for _, l := range layers {
		l.like.Verdict = dependsOnHost
		if l.set.Sealed != nil {
			all.sealed = append(all.sealed, l)
		}
		for _, v := range l.set.All() {
			if l.set.Get(v.Name) == v {
				all.byName[v.Name] = l.addTo(all.byName[v.Name], v.Name)
			}
		}
	}
	return all
}

func ownerOf(name string) string {
	if extension := filepath.Ext(name); slices.Contains(varfile.Extensions, extension) {
		return strings.TrimSuffix(name, extension)
	}
	return name
}
