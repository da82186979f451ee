package vars

import (
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/release"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

func roleLayer(use *plan.Use, set *varfile.Set, level Level) layer {
	return layer{set: set, like: Candidate{Level: level, Owner: use.Role.Name, Use: use, Verdict: yes}}
}

// addRoleLayers appends a role's own defaults or vars.
func addRoleLayers(layers []layer, use *plan.Use, level Level) []layer {
	sets := use.Vars
	if level == RoleDefaults {
		sets = use.Defaults
	}
	for _, set := range sets {
		layers = addRoleLayer(layers, use, set, level)
	}
	return layers
}

func addRoleLayer(layers []layer, use *plan.Use, set *varfile.Set, level Level) []layer {
	if len(set.All()) == 0 && (set == nil || set.Sealed == nil) {
		return layers
	}
	return append(layers, roleLayer(use, set, level))
}

// dependencies lists all the roles that one depends on, each after its own.
func dependencies(use *plan.Use) []*plan.Use {
	var all []*plan.Use
	for _, dependency := range use.Dependencies {
		all = append(append(all, dependencies(dependency)...), dependency)
	}
	return all
}

// chain lists the roles that lead to one, from the outermost in, and then the role itself.
func chain(use *plan.Use) []*plan.Use {
	if use == nil {
		return nil
	}
	return append(chain(use.Parent), use)
}

// addExported appends what a role shows of its defaults or vars, weakest first. Before 2.15 that includes the vars of
// its entry.
func (w *World) addExported(layers []layer, use *plan.Use, level Level) []layer {
	all := dependencies(use)
	for i, dependency := range all {
		if level == RoleDefaults || !w.Release.Has(release.RoleEntryVarsStay) {
			layers = w.addOwn(layers, dependency, level)
		} else if !slices.ContainsFunc(dependency.Repeats, func(earlier *plan.Use) bool { return slices.Contains(all[:i], earlier) }) {
			layers = w.addExported(layers, dependency, level)
		}
	}
	return w.addOwn(layers, use, level)
}

func (w *World) addOwn(layers []layer, use *plan.Use, level Level) []layer {
	if level == RoleVars && !w.Release.Has(release.RoleEntryVarsStay) {
		layers = addRoleLayer(layers, use, use.Keyword, level)
	}
	return addRoleLayers(layers, use, level)
}

// inside returns the defaults or vars that a role's own tasks see, weakest first.
func (w *World) inside(use *plan.Use, level Level) []layer {
	var layers []layer
	if level == RoleDefaults {
		layers = w.addExported(layers, use, level)
	}
	for _, outer := range chain(use) {
		if level == RoleVars {
			layers = addRoleLayer(layers, outer, outer.Keyword, level)
		}
		layers = addRoleLayers(layers, outer, level)
	}
	if level == RoleDefaults {
		return layers
	}
	layers = w.addExported(layers, use, level)
	if w.Release.Has(release.RoleEntryVarsStay) {
		layers = addRoleLayer(layers, use, use.Keyword, level)
	}
	return layers
}

type roleKey struct {
	use  *plan.Use
	play *plan.Play
}

// A roleIndex holds the layers of one role, or of a play's public ones.
type roleIndex struct{ defaults, vars numberedLayers }

var noRole = &roleIndex{}

func (w *World) roleIndex(key roleKey) *roleIndex {
	if index := w.roleIndexes[key]; index != nil {
		return index
	}
	index := &roleIndex{}
	w.roleIndexes[key] = index
	if key.use != nil {
		index.defaults = w.roles.number(w.inside(key.use, RoleDefaults))
		index.vars = w.roles.number(w.inside(key.use, RoleVars))
	} else {
		index.defaults = w.roles.number(w.public(key.play, RoleDefaults))
		index.vars = w.roles.number(w.public(key.play, RoleVars))
	}
	return index
}

func (w *World) public(play *plan.Play, level Level) []layer {
	var layers []layer
	for _, use := range play.Roles {
		if !use.Public {
			continue
		}
		first := len(layers)
		layers = w.addExported(layers, use, level)
		for i := first; i < len(layers); i++ {
			layers[i].like.Leaked, layers[i].like.Via = true, use
		}
	}
	return layers
}

func (i *roleIndex) at(level Level) *numberedLayers {
	if level == RoleDefaults {
		return &i.defaults
	}
	return &i.vars
}

func (c *Context) roleDefaults(found []Candidate, name string) []Candidate {
	return c.ofRoles(found, name, RoleDefaults)
}

func (c *Context) roleVars(found []Candidate, name string) []Candidate {
	return c.ofRoles(found, name, RoleVars)
}

func (c *Context) ofRoles(found []Candidate, name string, level Level) []Candidate {
	roles := c.world.roles
	sets := roles.sets[name]
	if len(sets) == 0 && !roles.sealed {
		return found
	}
	if c.publicRoles == nil {
		c.publicRoles = c.world.roleIndex(roleKey{play: c.Step.Play})
		c.ownRole = noRole
		if c.Step.Use != nil {
			c.ownRole = c.world.roleIndex(roleKey{use: c.Step.Use})
		}
	}
	found = roles.fromLayers(found, c.ownRole.at(level), name, sets)
	kept := len(found)
	found = roles.fromLayers(found, c.publicRoles.at(level), name, sets)
	for i := kept; i < len(found); i++ {
		if via := found[i].Via; via.LoadedBy != nil {
			if !c.mayFollow(via.LoadedBy) {
				continue
			}
			found[i].Verdict = found[i].and(c.ranForAnyHost(via.LoadedBy)).and(c.choseFileOf(via))
		}
		found[kept] = found[i]
		kept++
	}
	return found[:kept]
}

// choseFileOf says whether the include that loads a role gave the file which names it, if that name is computed.
func (c *Context) choseFileOf(use *plan.Use) Verdict {
	branchOf := func(step *plan.Step) string {
		for at := range step.Lineage() {
			if at.Parent == use.LoadedBy {
				return at.Branch
			}
		}
		return ""
	}
	branch := branchOf(use.Call)
	if branch == "" || branch == branchOf(c.Step) {
		return yes
	}
	verdict := c.chose(use.LoadedBy, branch)
	if verdict.Never() && len(c.world.hostsOf(use.LoadedBy.Play).names) > 1 {
		return maybe(
			false,
			"it is loaded only if the include at %s gives its file for some host",
			plan.PlaceOf(use.LoadedBy),
		)
	}
	return verdict
}

func (c *Context) roleParams(found []Candidate, name string) []Candidate {
	for use := c.Step.Use; use != nil; use = use.Parent {
		if mayDefine(use.Params, name) {
			found = roleLayer(use, use.Params, RoleParams).addTo(found, name)
		}
	}
	return found
}

// EndOf returns a new step without a task, at which a role has done its work and its variables are still in reach.
func (w *World) EndOf(use *plan.Use) *plan.Step {
	end := *w.Steps[use.Call.Last+1]
	end.Parent = use.Call
	end.Use = use
	end.Task = nil
	end.Calls = nil
	end.Load = nil
	return &end
}
