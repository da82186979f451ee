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
	if !startsAtLoopVariable(all, chain) && c.yieldsToInstalled(all, name, chain) {
		return append(chosen, all...)
	}
	return c.appendByScopes(chosen, all, name, chain, from)
}

// startsAtLoopVariable reports whether a naked name is that of a loop, which hides all else.
func startsAtLoopVariable(all []*Candidate, chain []scoped.Source) bool {
	return chain[0] == (scoped.Source{}) && len(all) > 0 && all[0].Level == LoopVar
}

func (c *Context) appendByScopes(
	chosen, all []*Candidate,
	name string,
	chain []scoped.Source,
	from *plan.Load,
) []*Candidate {
	if startsAtLoopVariable(all, chain) {
		return append(chosen, all[0])
	}
	var room [32]bool
	s := selection{all: all, taken: append(room[:0], make([]bool, len(all))...), showsPrivate: c.world.ForSnapshot}
	chosen = s.take(chosen, func(d *Candidate) bool { return d.Level == ExtraVars })
	for _, source := range chain {
		switch {
		case source.Role != "":
			before := len(chosen)
			chosen = s.take(chosen, func(d *Candidate) bool {
				return d.Use != nil && d.Use.Role.Name == source.Role && d.Level != RoleParams
			})
			if len(chosen) == before {
				chosen = append(chosen, pointersTo(c.ofRoleNamed(source.Role, name))...)
			}
		case source.Namespace != "":
			chosen = s.take(chosen, func(d *Candidate) bool { return d.Namespace() == source.Namespace })
		case source.Scope != "":
			chosen = s.takeScope(chosen, source.Scope)
		default:
			chosen = s.take(chosen, func(d *Candidate) bool { return d.Level == LoopVar })
			if from != nil && from.Namespace != "" {
				chosen = s.take(chosen, func(d *Candidate) bool { return d.Load == from })
			}
			for _, scope := range scoped.Order {
				chosen = s.takeScope(chosen, scope)
			}
		}
	}
	return chosen
}

// A selection takes each of some candidates at most once.
type selection struct {
	all          []*Candidate
	taken        []bool
	showsPrivate bool
}

// take appends those that are wanted.
func (s *selection) take(chosen []*Candidate, wanted func(*Candidate) bool) []*Candidate {
	for i, candidate := range s.all {
		if !s.taken[i] && wanted(candidate) {
			s.taken[i] = true
			chosen = append(chosen, candidate)
		}
	}
	return chosen
}

func (s *selection) takeScope(chosen []*Candidate, scope scoped.Scope) []*Candidate {
	return s.take(chosen, func(d *Candidate) bool {
		return d.Level.Scope() == scope && !d.Enclosed() && (!d.Private() || s.showsPrivate)
	})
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
