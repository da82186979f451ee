package vars

import (
	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
)

// replacing holds the levels at which a definition replaces another whatever hash_behaviour says, by the group that
// they form.
var replacing = map[Level]Level{
	SetFact:       SetFact,
	Register:      SetFact,
	TaskVars:      TaskVars,
	BlockVars:     TaskVars,
	IncludeParams: IncludeParams,
	PlayVars:      PlayVars,
}

// A part is a run of definitions that Ansible merges among themselves first. One that is no mapping hides only the rest
// of its part.
type part struct {
	level Level
	role  *plan.Use
	name  string
}

// partsOf returns the part that a definition is in, and the part within that.
func partsOf(c Candidate) [2]part {
	switch {
	case c.Level == InventoryGroup && c.Owner == "all":
		return [2]part{{level: c.Level, name: c.Owner}}
	case c.Level == InventoryGroup:
		return [2]part{{level: c.Level}, {name: c.Owner}}
	case c.Level.OfInventory() && c.Level != HostLine:
		return [2]part{{level: c.Level}, {name: c.InventoryDir()}}
	case c.Level == VarsFiles:
		return [2]part{{level: c.Level, name: c.File.Abs}}
	}
	return [2]part{{level: c.Level, role: c.Via}, {role: c.Use}}
}

// merged gives a variable under hash_behaviour = merge.
func (e environment) merged(name string, chain []scoped.Source) any {
	var inForce []Candidate
	var last Level
	for candidate := range e.Ranked(name, chain, e.from) {
		if !candidate.Sure && (!candidate.Guess || !e.world.ForSnapshot) {
			e.Doubt(doubtOf(candidate))
		}
		if !candidate.Holds || replacing[last] != 0 && replacing[last] == replacing[candidate.Level] {
			continue
		}
		if last == 0 && e.mappingOf(candidate, chain) == nil {
			return e.give(candidate, chain != nil)
		}
		inForce = append(inForce, candidate)
		last = candidate.Level
	}
	return e.mergeParts(inForce, chain, 0)
}

// Merges reports whether a definition may be merged with those below it. Ansible merges before it evaluates, so a
// template is not.
func (c *Context) Merges(candidate Candidate) bool {
	return c.world.Config.MergeHashes &&
		(candidate.Level == SetFact || candidate.Value != nil && candidate.Value.Kind == yaml.MappingNode)
}

// mappingOf returns a definition's value if that is a mapping which is merged.
func (e environment) mappingOf(candidate Candidate, chain []scoped.Source) *jinja.Mapping {
	if !e.Merges(candidate) {
		return nil
	}
	mapping, _ := e.give(candidate, chain != nil).(*jinja.Mapping)
	return mapping
}

// mergeParts merges definitions, strongest first, down to the first part that is no mapping.
func (e environment) mergeParts(definitions []Candidate, chain []scoped.Source, depth int) *jinja.Mapping {
	var all *jinja.Mapping
	for len(definitions) > 0 {
		first, size := definitions[0], 1
		var below *jinja.Mapping
		if depth < len(partsOf(first)) {
			for size < len(definitions) && partsOf(definitions[size])[depth] == partsOf(first)[depth] {
				size++
			}
			below = e.mergeParts(definitions[:size], chain, depth+1)
		} else if below = e.mappingOf(first, chain); below == nil && first.Use != nil && (first.Use.Parent != nil || first.Use.Dependencies != nil) {
			e.Doubt(first.Name + " is merged across a definition that is no mapping, among roles that depend on each other")
		}
		switch {
		case below == nil:
			return all
		case all == nil:
			all = below
		default:
			all = jinja.Merge(below, all)
		}
		definitions = definitions[size:]
	}
	return all
}
