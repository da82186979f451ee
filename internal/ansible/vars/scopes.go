package vars

import (
	"iter"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
)

// Ranked yields the candidates that a reference sees, strongest first: by today's order if chain is nil, and else by
// the scoped rules.
// from is the load of the file that holds the reference, if any: a naked name there sees the file's own keys first.
func (c *Context) Ranked(name string, chain []scoped.Source, from *plan.Load) iter.Seq[Candidate] {
	if chain != nil {
		return func(yield func(Candidate) bool) {
			for _, candidate := range c.Select(pointersTo(c.AppendCandidates(nil, name)), name, chain, from) {
				if !yield(*candidate) {
					return
				}
			}
		}
	}
	return func(yield func(Candidate) bool) {
		for candidate := range c.Candidates(name) {
			if (!candidate.Enclosed() || c.hostvars) && !yield(candidate) {
				return
			}
		}
	}
}

func pointersTo(candidates []Candidate) []*Candidate {
	pointers := make([]*Candidate, len(candidates))
	for i := range candidates {
		pointers[i] = &candidates[i]
	}
	return pointers
}

// Select orders all the candidates of a name by the scoped rules, and leaves out those that the chain does not see.
func (c *Context) Select(all []*Candidate, name string, chain []scoped.Source, from *plan.Load) []*Candidate {
	if chain == nil && (c.hostvars || !slices.ContainsFunc(all, (*Candidate).Enclosed)) {
		return all
	}
	return c.AppendSelected(make([]*Candidate, 0, len(all)), all, name, chain, from)
}

// AppendSelected appends what [Context.Select] gives to a list that is empty.
func (c *Context) AppendSelected(
	chosen, all []*Candidate,
	name string,
	chain []scoped.Source,
	from *plan.Load,
) []*Candidate {
	if chain == nil {
		for _, d := range all {
			if c.hostvars || !d.Enclosed() {
				chosen = append(chosen, d)
			}
		}
		return chosen
	}
	if chain[0] == (scoped.Source{}) && len(all) > 0 && all[0].Level == LoopVar {
		return append(chosen, all[0])
	}
	if c.yieldsToInstalled(all, name, chain) {
		return append(chosen, all...)
	}
	taken := append(make([]bool, 0, 32), make([]bool, len(all))...)
	named := 0 // how many of those chosen are not among all
	take := func(wanted func(*Candidate) bool) {
		for i := 0; i < len(all) && len(chosen) < len(all)+named; i++ {
			if candidate := all[i]; !taken[i] && wanted(candidate) {
				taken[i] = true
				chosen = append(chosen, candidate)
			}
		}
	}
	inScope := func(scope scoped.Scope) {
		take(func(d *Candidate) bool {
			return d.Level.Scope() == scope && !d.Enclosed() && (!d.Private() || c.world.ForSnapshot)
		})
	}
	take(func(d *Candidate) bool { return d.Level == ExtraVars })
	for _, source := range chain {
		switch {
		case source.Role != "":
			before := len(chosen)
			take(func(d *Candidate) bool {
				return d.Use != nil && d.Use.Role.Name == source.Role && d.Level != RoleParams
			})
			if len(chosen) == before {
				chosen = append(chosen, pointersTo(c.ofRoleNamed(source.Role, name))...)
				named += len(chosen) - before
			}
		case source.Namespace != "":
			take(func(d *Candidate) bool { return d.Namespace() == source.Namespace })
		case source.Scope != "":
			inScope(source.Scope)
		default:
			take(func(d *Candidate) bool { return d.Level == LoopVar })
			if from != nil && from.Namespace != "" {
				take(func(d *Candidate) bool { return d.Load == from })
			}
			for _, scope := range scoped.Order {
				inScope(scope)
			}
		}
	}
	return chosen
}

// ofRoleNamed lists what Play.Roles.NAME has: the vars of that role, and then its defaults.
func (c *Context) ofRoleNamed(role, name string) []Candidate {
	c.ask(topic{kind: playRoles})
	play := c.Step.Play
	for _, step := range c.world.Steps[play.Start.Index:play.End.Index] {
		if use := step.Calls; use != nil && use.Role.Name == role {
			return fromLayers(nil, addRoleLayers(addRoleLayers(nil, use, RoleDefaults), use, RoleVars), name)
		}
	}
	return nil
}
