package explain

import (
	"fmt"

	"github.com/varmigrate/varmigrate/internal/ansible/vars"
)

// whyNot says why a definition is not the winner. above is set if it would be, were it in force.
func whyNot(at *vars.Context, loser vars.Candidate, winner *vars.Candidate, above, scopedRules bool) string {
	switch {
	case above || loser.Never():
		return loser.Why
	case scopedRules && loser.Level.Scope() != winner.Level.Scope() && winner.Level != vars.ExtraVars:
		return fmt.Sprintf("the scope %s comes after %s", loser.Level.Scope(), winner.Level.Scope())
	case loser.Level != winner.Level && loser.Level > winner.Level && loser.Level.OfGroup():
		return "the precedence setting of ansible.cfg puts it lower"
	case loser.Level != winner.Level && (loser.Level == vars.SetFact || loser.Level == vars.Register) &&
		(winner.Level == vars.SetFact || winner.Level == vars.Register):
		return "a later task sets it again"
	case loser.Level != winner.Level:
		return fmt.Sprintf("a lower level than %s", winner.Level)
	case loser.Level.OfGroup() && loser.Owner != winner.Owner:
		return betweenGroups(at, loser, *winner)
	case loser.Use != nil && winner.Use != nil && loser.Use != winner.Use:
		return betweenRoles(loser, *winner)
	}
	switch loser.Level {
	case vars.SetFact, vars.Register, vars.IncludeVars:
		return "a later task sets it again"
	case vars.BlockVars, vars.IncludeParams:
		return "the inner one wins"
	case vars.PlayVars:
		return "the vars of an import_playbook win over those that it imports"
	case vars.ExtraVars:
		return "the last -e wins"
	}
	return "the one that is read later wins"
}

func betweenGroups(at *vars.Context, loser, winner vars.Candidate) string {
	weak := at.Group(loser.Owner)
	strong := at.Group(winner.Owner)
	switch {
	case weak == nil || strong == nil:
		return loser.Why
	case loser.Level != vars.InventoryGroup && loser.InventoryDir() != winner.InventoryDir():
		return "the group_vars of a later inventory win"
	case weak.IsAncestorOf(strong):
		return fmt.Sprintf("the group %s wins over its parent %s", strong.Name, weak.Name)
	case weak.Depth != strong.Depth:
		return fmt.Sprintf("the group %s is nested deeper than %s", strong.Name, weak.Name)
	case weak.Priority != strong.Priority:
		return fmt.Sprintf("the group %s has a higher ansible_group_priority than %s", strong.Name, weak.Name)
	}
	return fmt.Sprintf("the group %s wins only because its name sorts after %s", strong.Name, weak.Name)
}

func betweenRoles(loser, winner vars.Candidate) string {
	switch {
	case !winner.Leaked && loser.Leaked:
		return fmt.Sprintf("the running role's own, from %s, win over those of the play's other roles", winner.Owner)
	case winner.Leaked && winner.Via != loser.Via:
		return fmt.Sprintf("the role %s is later in the play", winner.Via.Role.Name)
	}
	return fmt.Sprintf("those of the role %s are laid over those of %s", winner.Owner, loser.Owner)
}
