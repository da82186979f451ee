package rules

import (
	"fmt"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// isSure reports whether a definition is there on every host: it has no condition, or is in each file that a load may
// choose.
func isSure(d *vars.Candidate, at *plan.Step) bool {
	if d.Always() || d.Load == nil || !d.Load.Computed {
		return d.Always()
	}
	return !slices.ContainsFunc(d.Load.Files, func(f *varfile.File) bool { return f.Vars().Get(d.Name) == nil }) &&
		(d.Step == nil || d.Step.Play == at.Play && d.Step.Index < at.Index && d.Step.Keyword("when") == nil)
}

func (c *nameCheck) noteInventory(use xref.Use, all []*vars.Candidate) {
	above := slices.IndexFunc(all, func(other *vars.Candidate) bool { return isSure(other, use.Step) })
	for i, d := range all {
		switch {
		case !d.Level.OfInventory() || c.seen[d.Var]:
		case above < 0 || above >= i || isFallbackOfInventory(d, all[above]):
			c.seen[d.Var] = true
		case hidingLevels.Has(all[above].Level) && differ(all[above].Var, d.Var):
			if c.hidden[d.Var] == nil {
				c.order = append(c.order, *d)
			}
			if known := c.hidden[d.Var]; known == nil || known[len(known)-1].Var != all[above].Var {
				c.hidden[d.Var] = append(known, *all[above])
			}
		case !playLevels.Has(all[above].Level): // set_fact may have been built from it
			c.seen[d.Var] = true
		}
	}
}

func (c *nameCheck) reportHidden() {
	for _, d := range c.order {
		if c.seen[d.Var] || c.project.inHostvars[c.name] {
			continue
		}
		winner := c.hidden[d.Var][0]
		finding := check.Diagnostic{
			Place: check.AtVar(d.Var),
			Message: fmt.Sprintf(
				"this value of %s is never used: wherever it is read, %s win over the inventory",
				c.name,
				winnerName(winner),
			),
			Advice: "move the other definition to a role's defaults or to group_vars/all, or remove this one",
		}
		if c.project.hasUnreadSteps() {
			finding.Message += ", unless a role or file that is not in the project reads it"
			finding.Minor = true
		}
		for _, other := range c.hidden[d.Var] {
			finding.Related = append(finding.Related, relatedTo(other, d)...)
			c.reported[[2]*varfile.Var{other.Var, d.Var}] = true
		}
		c.Report(finding)
	}
	anyHidden := slices.ContainsFunc(c.order, func(d vars.Candidate) bool { return !c.seen[d.Var] })
	for _, winnerChange := range c.winnerChanges {
		if !winnerChange.Minor || !anyHidden && !c.reported[winnerChange.pair] {
			c.Report(winnerChange.Diagnostic)
		}
	}
}

// hasUnreadSteps reports whether a playbook calls a role or includes a file whose tasks are not known.
func (p *ansibleProject) hasUnreadSteps() bool {
	return p.Incomplete && slices.ContainsFunc(p.Runs, func(run *plan.Run) bool {
		return slices.ContainsFunc(run.Steps, func(step *plan.Step) bool { return step.Unread != "" })
	})
}

func winnerName(d vars.Candidate) string {
	if d.Level == vars.VarsFiles || d.Level == vars.IncludeVars {
		return "the files of " + d.Level.String()
	}
	return describe(d)
}

func (c *nameCheck) checkParameter(all []*vars.Candidate) {
	winner := *all[0]
	if !parameterLevels.Has(winner.Level) || !winner.Always() {
		return
	}
	holder := winner.Step
	if holder == nil {
		holder = winner.Use.Call
	}
	for _, d := range all[1:] {
		if (d.Level == vars.SetFact || d.Level == vars.Register) && holder.Holds(d.Step) && d.Step != holder &&
			differ(winner.Var, d.Var) && !c.isFallbackOfParameter(d) {
			c.once(winner.Var, d.Var, check.Diagnostic{
				Place:   check.AtVar(d.Var),
				Related: relatedTo(winner, *d),
				Advice:  "give one of them another name",
				Message: fmt.Sprintf(
					"this %s does not change what the next tasks read as %s, because %s win over it",
					d.Level,
					c.name,
					describe(winner),
				),
			})
		}
	}
}

func (c *nameCheck) checkRoles(use xref.Use, all []*vars.Candidate) {
	if len(all) < 2 || !all[0].Leaked || !all[0].Always() || use.Chain != nil && !use.Naked() {
		return
	}
	winner := *all[0]
	for _, d := range all[1:] {
		if d.Level != vars.RoleDefaults || c.reported[[2]*varfile.Var{winner.Var, d.Var}] ||
			d.Use.Role == winner.Use.Role ||
			!d.Always() || isPlaceholder(d.Var) ||
			!differ(winner.Var, d.Var) {
			continue
		}
		finding := check.Diagnostic{Advice: "start each name with its role's"}
		switch {
		case winner.Level == vars.RoleVars && !d.Leaked && d.Use == use.Step.Use:
			finding.Message = fmt.Sprintf(
				"the role %s does not get its own default for %s, because the vars of %s reach the whole play and win",
				d.Owner,
				c.name,
				winner.Owner,
			)
		// A role that depends on another overrides its default on purpose.
		case winner.Level == vars.RoleDefaults && d.Leaked && d.Via != winner.Via:
			finding.Message = fmt.Sprintf(
				"the roles %s and %s have different defaults for %s, "+
					"and outside them that of %[2]s wins only because it is later in the play",
				d.Owner,
				winner.Owner,
				c.name,
			)
		default:
			continue
		}
		finding.Place = check.AtVar(d.Var)
		finding.Related = append(relatedTo(winner, *d), c.readAt(use))
		c.once(winner.Var, d.Var, finding)
	}
}

// A winnerChange is a winner that would lose under scopes. One that is only a note waits for any warning about the
// same pair.
type winnerChange struct {
	check.Diagnostic
	pair [2]*varfile.Var
}

func mayChangeWinner(levels xref.Levels) bool {
	return levels&playLevels != 0 && levels&(writtenLevels|xref.Of(vars.HostLine)) != 0
}

func (c *nameCheck) checkWinnerChange(use xref.Use, seen useCandidates) {
	site := c.project.siteOf[use.Site]
	if site == nil || !mayChangeWinner(c.levels) {
		return
	}
	today := c.inForce(seen, nil)
	underScopes := c.inForce(seen, []scoped.Source{{}})
	if len(today) == 0 || len(underScopes) == 0 || !playLevels.Has(today[0].Level) ||
		underScopes[0].Level.Scope() != scoped.Host ||
		!differ(today[0].Var, underScopes[0].Var) {
		return
	}
	stock := *today[0]
	host := *underScopes[0]
	pair := [2]*varfile.Var{stock.Var, host.Var}
	if use.Chain == nil && c.noted[pair] {
		return
	}
	d := check.Diagnostic{
		Place:   site.At(use.Node.Range()),
		Related: relatedTo(host, stock),
		Advice:  fmt.Sprintf("write Host.%s or Play.%[1]s", c.name),
	}
	d.Message = fmt.Sprintf(
		"as a naked name, %s comes from %s, where stock Ansible would take it from %s",
		c.name,
		describe(host),
		describe(stock),
	)
	if use.Chain == nil {
		d.Message = fmt.Sprintf(
			"%s comes from %s here, and as a naked name under scopes it would come from %s",
			c.name,
			describe(stock),
			describe(host),
		)
		d.Related = relatedTo(stock, host)
		d.Minor = true
		d.Advice = "rewrite --scoped keeps today's winner; or give one of them another name"
	}
	c.noted[pair] = c.noted[pair] || d.Minor
	c.winnerChanges = append(c.winnerChanges, winnerChange{d, pair})
}

// checkReleases compares the winners under 2.14, where the vars of a role's entry reach the whole play, and under 2.20.
func (c *nameCheck) checkReleases(use xref.Use) {
	onOld := c.inForce(c.candidatesAt(use, true), nil)
	if len(onOld) == 0 || !onOld[0].Always() {
		return
	}
	old := onOld[0].Var
	current := c.inForce(c.candidatesAt(use, false), nil)
	if len(current) > 0 && !differ(old, current[0].Var) {
		return
	}
	d := check.Diagnostic{
		Place:   check.AtVar(old),
		Related: []check.Related{check.AtVar(old).Labeled("wins on 2.14"), c.readAt(use)},
		Message: fmt.Sprintf(
			"%s has this value on ansible-core 2.14, and is undefined on 2.20, "+
				"where the vars of a role's entry stay in that role",
			c.name,
		),
		Advice: "move it to the play's vars",
	}
	var other *varfile.Var
	if len(current) > 0 {
		other = current[0].Var
		d.Related = append(d.Related, check.AtVar(current[0].Var).Labeled("wins on 2.20"))
		d.Message = fmt.Sprintf(
			"%s has this value on ansible-core 2.14, and another on 2.20, "+
				"which treats the vars of a role's entry differently",
			c.name,
		)
		d.Advice = "pass it as a parameter of the role, or move it to the play's vars"
	} else if isGuarded(use.Read) {
		d.Minor = true
	}
	c.once(old, other, d)
}
