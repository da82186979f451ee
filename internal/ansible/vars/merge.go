package vars

import (
	"maps"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/source"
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
	merged := e.mergeParts(inForce, chain, 0)
	if merged != nil {
		e.doubtMergedTemplates(merged, inForce)
	}
	return merged
}

// Merges reports whether a definition may be merged with those below it. Ansible merges before it evaluates, so a
// template is not.
func (c *Context) Merges(candidate Candidate) bool {
	if candidate.Load != nil && candidate.Load.Merges {
		return candidate.Load.Into != "" || candidate.Value != nil && candidate.Value.Kind == yaml.MappingNode
	}
	return c.world.Config.MergeHashes &&
		(candidate.Level == SetFact || candidate.Value != nil && candidate.Value.Kind == yaml.MappingNode)
}

// mergedByTask gives a definition that an include_vars merges with the one that was in force when it ran.
func (c *Context) mergedByTask(candidate Candidate, inExpr bool) any {
	step := candidate.Step
	plainLoad := *candidate.Load
	plainLoad.Merges = false
	plain := candidate
	plain.Load = &plainLoad
	value := c.compute(plain, inExpr)
	own, isMapping := value.(*jinja.Mapping)
	if !isMapping || !c.Merges(candidate) {
		return value
	}
	if step.Task.Loops() || step.Index >= c.Step.Index {
		c.world.tracing.doubt(candidate.Name + " is merged in each round of the task at " + plan.PlaceOf(step))
		return own
	}
	below := environment{Context: c.performer(step)}.winner(candidate.Name, nil)
	if below == nil || below.Level != SetFact && below.Value != nil && below.Value.Kind != yaml.MappingNode {
		return own
	}
	if old, ok := c.give(*below, false).(*jinja.Mapping); ok {
		merged := jinja.Merge(old, own)
		c.doubtMergedTemplates(merged, []Candidate{candidate, *below})
		return merged
	}
	return own
}

// doubtMergedTemplates doubts a merge in which a template that gives a mapping meets another definition of its key.
// Ansible merges before it evaluates, so there one replaces the other.
func (c *Context) doubtMergedTemplates(merged *jinja.Mapping, definitions []Candidate) {
	written := map[string][]*yaml.Node{}
	for _, definition := range definitions {
		if load := definition.Load; load != nil && load.Into != "" {
			for _, f := range load.Files {
				addMembers(written, f.Root())
			}
		} else {
			addMembers(written, definition.Value)
		}
	}
	if len(definitions) > 1 && meetsTemplate(merged, written) {
		c.world.tracing.doubt(definitions[0].Name + " is merged where a template gives a part of it")
	}
}

func addMembers(members map[string][]*yaml.Node, mapping *yaml.Node) {
	for key, value := range source.Pairs(mapping) {
		members[key.Value] = append(members[key.Value], value)
	}
}

func meetsTemplate(merged *jinja.Mapping, written map[string][]*yaml.Node) bool {
	for _, key := range slices.Sorted(maps.Keys(written)) {
		if len(written[key]) < 2 {
			continue
		}
		value, _ := merged.Get(key)
		inner, isMapping := value.(*jinja.Mapping)
		if !isMapping {
			continue
		}
		members := map[string][]*yaml.Node{}
		for _, n := range written[key] {
			if ansible.Templated(n.Value) {
				return true
			}
			addMembers(members, n)
		}
		if meetsTemplate(inner, members) {
			return true
		}
	}
	return false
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
		} else if below = e.mappingOf(first, chain); below == nil && first.Use != nil &&
			(first.Use.Parent != nil || first.Use.Dependencies != nil) {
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
