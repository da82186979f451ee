package vars

import (
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
)

// installed reports whether the definition is of a role from elsewhere, or is set by one of its tasks.
func (c *Candidate) installed() bool {
	return c.Use != nil && c.Use.Role.Installed() || c.Step != nil && c.Step.Use != nil && c.Step.Use.Role.Installed()
}

// yieldsToInstalled reports whether a reference takes Ansible's order because an installed role defines its name.
//
// Such a role is written for Ansible's order, and may have been absent when the scopes were chosen. So a reference that
// agrees with Ansible about the project's own definitions also agrees about the role's. One that asks for something
// else keeps that.
func (c *Context) yieldsToInstalled(all []*Candidate, name string, chain []scoped.Source) bool {
	if !c.world.roles.anyInstalled || !slices.ContainsFunc(all, (*Candidate).installed) ||
		slices.ContainsFunc(all, (*Candidate).Enclosed) {
		return false
	}
	if slices.ContainsFunc(chain, func(from scoped.Source) bool {
		return from.Role != "" || from.Namespace != "" || from.Scope == scoped.Defaults
	}) {
		return false
	}
	own := slices.DeleteFunc(slices.Clone(all), (*Candidate).installed)
	return slices.Equal(mayWin(own), mayWin(c.appendByScopes(nil, own, name, chain, nil)))
}

// mayWin lists, of candidates that are in order, those down to the first that is sure to be there. Extra vars win under
// any rules.
func mayWin(candidates []*Candidate) (winners []*Candidate) {
	for _, candidate := range candidates {
		if candidate.Never() || candidate.Guess || candidate.Level == ExtraVars {
			continue
		}
		if !slices.ContainsFunc(winners, func(other *Candidate) bool { return other.Var == candidate.Var }) {
			winners = append(winners, candidate)
		}
		if candidate.Always() {
			break
		}
	}
	return winners
}
