package vars

import (
	"slices"

	"github.com/varmigrate/varmigrate/internal/plan"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

func roleLayer(use *plan.Use, set *varfile.Set, level Level) layer {
	return layer{set, Candidate{Level: level, Owner: use.Role.Name, Use: use, Verdict: yes}}
}

func roleLayers(use *plan.Use, level Level) []layer {
	sets := use.Vars
	if level == RoleDefaults {
		sets = use.Defaults
	}
	var layers []layer
	for _, set := range sets {
		layers = append(layers, roleLayer(use, set, level))
	}
	return layers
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

// exported returns what a role shows of its defaults or vars, weakest first. On 2.14 that includes the vars of its entry.
func (w *World) exported(use *plan.Use, level Level) []layer {
	var layers []layer
	var seen []*plan.Use
	for _, dependency := range dependencies(use) {
		repeated := slices.ContainsFunc(dependency.Repeats, func(earlier *plan.Use) bool { return slices.Contains(seen, earlier) })
		if seen = append(seen, dependency); level == RoleDefaults || w.Old {
			layers = append(layers, w.ownLayers(dependency, level)...)
		} else if !repeated {
			layers = append(layers, w.exported(dependency, level)...)
		}
	}
	return append(layers, w.ownLayers(use, level)...)
}

func (w *World) ownLayers(use *plan.Use, level Level) []layer {
	if level == RoleVars && w.Old {
		return append([]layer{roleLayer(use, use.Keyword, level)}, roleLayers(use, level)...)
	}
	return roleLayers(use, level)
}

// inside returns the defaults or vars that a role's own tasks see, weakest first.
func (w *World) inside(use *plan.Use, level Level) []layer {
	var inherited []layer
	for _, outer := range chain(use) {
		if level == RoleVars {
			inherited = append(inherited, roleLayer(outer, outer.Keyword, level))
		}
		inherited = append(inherited, roleLayers(outer, level)...)
	}
	if level == RoleDefaults {
		return append(w.exported(use, level), inherited...)
	}
	layers := append(inherited, w.exported(use, level)...)
	if !w.Old {
		layers = append(layers, roleLayer(use, use.Keyword, level))
	}
	return layers
}

type roleKey struct {
	use   *plan.Use
	play  *plan.Play
	level Level
}

// A roleIndex holds the layers of one role or of a play's public ones, and what has been asked of them.
type roleIndex struct {
	layers []layer
	byName map[string][]Candidate
}

func (w *World) roleIndex(key roleKey) *roleIndex {
	if index := w.roleIndexes[key]; index != nil {
		return index
	}
	index := &roleIndex{byName: map[string][]Candidate{}}
	w.roleIndexes[key] = index
	if key.use != nil {
		index.layers = w.inside(key.use, key.level)
		return index
	}
	for _, use := range key.play.Roles {
		if !use.Public {
			continue
		}
		for _, l := range w.exported(use, key.level) {
			l.like.Leaked, l.like.Via = true, use
			index.layers = append(index.layers, l)
		}
	}
	return index
}

func (i *roleIndex) find(name string) []Candidate {
	found, ok := i.byName[name]
	if !ok {
		found = slices.Clip(fromLayers(i.layers, name))
		i.byName[name] = found
	}
	return found
}

func (c *Context) roleDefaults(name string) []Candidate { return c.ofRoles(name, RoleDefaults) }

func (c *Context) roleVars(name string) []Candidate { return c.ofRoles(name, RoleVars) }

func (c *Context) ofRoles(name string, level Level) []Candidate {
	var found []Candidate
	if c.Step.Use != nil {
		found = c.world.roleIndex(roleKey{use: c.Step.Use, level: level}).find(name)
	}
	for _, candidate := range c.world.roleIndex(roleKey{play: c.Step.Play, level: level}).find(name) {
		if include := candidate.Via.LoadedBy; include != nil {
			if !c.mayFollow(include) {
				continue
			}
			candidate.Verdict = candidate.and(c.ranForAnyHost(include)).and(c.choseFileOf(candidate.Via))
		}
		found = append(found, candidate)
	}
	return found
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
		return maybe(false, "it is loaded only if the include at %s gives its file for some host", placeOf(use.LoadedBy))
	}
	return verdict
}

func (c *Context) roleParams(name string) []Candidate {
	var found []Candidate
	for use := c.Step.Use; use != nil; use = use.Parent {
		found = roleLayer(use, use.Params, RoleParams).addTo(found, name)
	}
	return found
}

// EndOf returns a new step without a task, at which a role has done its work and its variables are still in reach.
func (w *World) EndOf(use *plan.Use) *plan.Step {
	end := *w.Steps[use.Call.Last+1]
	end.Parent, end.Use, end.Task, end.Calls, end.Load = use.Call, use, nil, nil, nil
	return &end
}
