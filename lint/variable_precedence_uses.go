package lint

import (
	"fmt"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/plan"
	"github.com/varmigrate/varmigrate/internal/scoped"
	"github.com/varmigrate/varmigrate/internal/uses"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/vars"
)

var (
	hidingLevels    = uses.Of(vars.PlayVars, vars.VarsFiles, vars.RoleVars, vars.IncludeVars)
	parameterLevels = uses.Of(vars.RoleParams, vars.IncludeParams)
	writtenLevels   = uses.Of(vars.SetFact, vars.Register, vars.IncludeVars)
	playLevels      = uses.Of(vars.PlayVars, vars.Prompt, vars.VarsFiles, vars.RoleVars, vars.BlockVars, vars.TaskVars) | parameterLevels
)

// A contest is the uses of one name.
type contest struct {
	*pass
	*inventories
	name   string
	levels uses.Levels
	// onEntry is set if the vars of a role's entry define it.
	onEntry bool
	// reported holds the pairs of definitions that have a finding.
	reported map[[2]*varfile.Var]bool
	// hidden holds what hides each definition of the inventory, and seen those that some use can see.
	hidden map[*varfile.Var][]vars.Candidate
	order  []vars.Candidate
	seen   map[*varfile.Var]bool
	flips  []diagnostic

	candidates []vars.Candidate
	pointers   []*vars.Candidate
}

// checkUses follows only the names whose levels allow a fault, since that is the costly part.
func checkUses(p *pass, all *inventories) {
	project := all.project
	names := slices.DeleteFunc(slices.Clone(project.defined), func(name string) bool {
		return len(project.Reads[name]) == 0 || project.Levels[name].Has(vars.ExtraVars) || !project.onEntries[name] && !isContested(project, name)
	})
	p.meanwhile(func(p *pass) {
		for _, name := range names {
			c := &contest{
				pass: p, inventories: all, name: name, levels: project.Levels[name], onEntry: project.onEntries[name],
				reported: map[[2]*varfile.Var]bool{}, hidden: map[*varfile.Var][]vars.Candidate{}, seen: map[*varfile.Var]bool{},
			}
			c.checkUses()
			c.reportHidden()
		}
	})
}

func isContested(project *ansibleProject, name string) bool {
	levels, definitions := project.Levels[name], project.Definitions[name]
	if len(definitions) < 2 {
		return false
	}
	inventoryAndPlay := levels.Has(vars.HostLine) && levels&(hidingLevels|playLevels) != 0
	betweenRoles := levels.Has(vars.RoleDefaults) && anyDiffer(slices.DeleteFunc(slices.Clone(definitions), func(v *varfile.Var) bool {
		return project.RoleOf(v.File) == nil || project.Kind(v.File) != ansible.VarsFile
	}))
	return (inventoryAndPlay || betweenRoles || levels&parameterLevels != 0 && levels&writtenLevels != 0) && anyDiffer(definitions)
}

// A situation stands for the uses of a name that find the same definitions.
type situation struct {
	play       *ansible.Play
	call, task *ansible.Task
	read       *uses.Read
}

func (c *contest) checkUses() {
	byTask := c.levels&(writtenLevels|uses.Of(vars.TaskVars, vars.BlockVars, vars.IncludeParams)) != 0 || c.onEntry
	done := map[situation]bool{}
	for use := range c.project.UsesOf(c.name) {
		key := situation{play: use.Step.Play.Play}
		if use.Step.Use != nil {
			key.call = use.Step.Use.Call.Task
		}
		if use.Chain != nil {
			key.read = use.Read
		}
		if byTask {
			key.task = use.Step.Task
		}
		if !done[key] && c.project.Sees(use) {
			done[key] = true
			c.checkUse(use)
		}
	}
}

// A sight is all the candidates of the name at one use.
type sight struct {
	at  *vars.Context
	all []*vars.Candidate
}

// look fills the contest's own lists, so a sight lasts until the next.
func (c *contest) look(use uses.Use, old bool) sight {
	at := c.project.At(use.Step, old)
	c.candidates, c.pointers = at.AppendCandidates(c.candidates[:0], c.name), c.pointers[:0]
	for i := range c.candidates {
		c.pointers = append(c.pointers, &c.candidates[i])
	}
	return sight{at, c.pointers}
}

// inForce lists the definitions that a use may see, strongest first.
func (c *contest) inForce(s sight, chain []scoped.Source) []*vars.Candidate {
	return slices.DeleteFunc(s.at.AppendSelected(make([]*vars.Candidate, 0, len(s.all)), s.all, c.name, chain, nil), func(d *vars.Candidate) bool {
		return d.Never() || d.Guess || d.File.Path == "" || s.at.Merges(*d) || d.Level.OfInventory() && !c.reaches(*d, s.at.Step.Play)
	})
}

func (c *contest) checkUse(use uses.Use) {
	if c.onEntry && use.Chain == nil {
		c.checkReleases(use)
	}
	seen := c.look(use, c.project.Old)
	all := c.inForce(seen, use.Chain)
	if len(all) == 0 || all[0].Level == vars.LoopVar {
		return
	}
	c.noteInventory(use, all)
	c.checkParameter(all)
	c.checkRoles(use, slices.DeleteFunc(all, func(d *vars.Candidate) bool { return d.Level.OfInventory() }))
	if use.Chain == nil || use.Naked() {
		c.checkFlip(use, seen)
	}
}

func (c *contest) once(winner, loser *varfile.Var, d diagnostic) {
	if pair := [2]*varfile.Var{winner, loser}; !c.reported[pair] {
		c.reported[pair] = true
		c.report(d)
	}
}

func (c *contest) readAt(use uses.Use) related {
	if site := c.project.siteOf[use.Site]; site != nil {
		return related{site.at(use.Node.Range()), "it is read here"}
	}
	return related{}
}

// isSure reports whether a definition is there on every host: it has no condition, or is in each file that a load may choose.
func isSure(d *vars.Candidate, at *plan.Step) bool {
	if d.Always() || d.Load == nil || !d.Load.Computed {
		return d.Always()
	}
	return !slices.ContainsFunc(d.Load.Files, func(f *varfile.File) bool { return f.Vars().Get(d.Name) == nil }) &&
		(d.Step == nil || d.Step.Play == at.Play && d.Step.Index < at.Index && d.Step.Keyword("when") == nil)
}

func (c *contest) noteInventory(use uses.Use, all []*vars.Candidate) {
	for i, d := range all {
		if !d.Level.OfInventory() {
			continue
		}
		above := slices.IndexFunc(all[:i], func(other *vars.Candidate) bool { return isSure(other, use.Step) })
		switch {
		case above < 0:
			c.seen[d.Var] = true
		case hidingLevels.Has(all[above].Level) && differ(all[above].Var, d.Var):
			if c.hidden[d.Var] == nil {
				c.order = append(c.order, *d)
			}
			if !slices.ContainsFunc(c.hidden[d.Var], func(known vars.Candidate) bool { return known.Var == all[above].Var && known.Level == all[above].Level }) {
				c.hidden[d.Var] = append(c.hidden[d.Var], *all[above])
			}
		case !playLevels.Has(all[above].Level): // set_fact may have been built from it
			c.seen[d.Var] = true
		}
	}
}

func (c *contest) reportHidden() {
	for _, d := range c.order {
		if c.seen[d.Var] || c.project.inHostvars[c.name] {
			continue
		}
		winner := c.hidden[d.Var][0]
		finding := diagnostic{
			place: atVar(d.Var), message: fmt.Sprintf("this value of %s is never used: wherever it is read, %s win over the inventory", c.name, winnerName(winner)),
			advice: "move the other definition to a role's defaults or to group_vars/all, or remove this one",
		}
		for _, other := range c.hidden[d.Var] {
			finding.related = append(finding.related, relatedTo(other, d)...)
			c.reported[[2]*varfile.Var{other.Var, d.Var}] = true
		}
		c.report(finding)
	}
	for _, flip := range c.flips {
		if !slices.ContainsFunc(c.order, func(d vars.Candidate) bool { return !c.seen[d.Var] }) || !flip.minor {
			c.report(flip)
		}
	}
}

func winnerName(d vars.Candidate) string {
	if d.Level == vars.VarsFiles || d.Level == vars.IncludeVars {
		return "the files of " + d.Level.String()
	}
	return describe(d)
}

func (c *contest) checkParameter(all []*vars.Candidate) {
	winner := *all[0]
	if !parameterLevels.Has(winner.Level) || !winner.Always() {
		return
	}
	holder := winner.Step
	if holder == nil {
		holder = winner.Use.Call
	}
	for _, d := range all[1:] {
		if (d.Level == vars.SetFact || d.Level == vars.Register) && holder.Holds(d.Step) && d.Step != holder && differ(winner.Var, d.Var) {
			c.once(winner.Var, d.Var, diagnostic{
				place: atVar(d.Var), related: relatedTo(winner, *d), advice: "give one of them another name",
				message: fmt.Sprintf("this %s does not change what the next tasks read as %s, because %s win over it", d.Level, c.name, describe(winner)),
			})
		}
	}
}

func (c *contest) checkRoles(use uses.Use, all []*vars.Candidate) {
	if len(all) < 2 || !all[0].Leaked || !all[0].Always() || use.Chain != nil && !use.Naked() {
		return
	}
	winner := *all[0]
	for _, d := range all[1:] {
		if d.Level != vars.RoleDefaults || c.reported[[2]*varfile.Var{winner.Var, d.Var}] || d.Use.Role == winner.Use.Role || !d.Always() || !differ(winner.Var, d.Var) {
			continue
		}
		finding := diagnostic{advice: "start each name with its role's"}
		switch {
		case winner.Level == vars.RoleVars && !d.Leaked && d.Use == use.Step.Use:
			finding.message = fmt.Sprintf("the role %s does not get its own default for %s, because the vars of %s reach the whole play and win", d.Owner, c.name, winner.Owner)
		// A role that depends on another overrides its default on purpose.
		case winner.Level == vars.RoleDefaults && d.Leaked && d.Via != winner.Via:
			finding.message = fmt.Sprintf("the roles %s and %s have different defaults for %s, and outside them that of %[2]s wins only because it is later in the play", d.Owner, winner.Owner, c.name)
		default:
			continue
		}
		finding.place, finding.related = atVar(d.Var), append(relatedTo(winner, *d), c.readAt(use))
		c.once(winner.Var, d.Var, finding)
	}
}

func (c *contest) checkFlip(use uses.Use, seen sight) {
	site := c.project.siteOf[use.Site]
	if site == nil || c.levels&playLevels == 0 || c.levels&(writtenLevels|uses.Of(vars.HostLine)) == 0 {
		return
	}
	today, underScopes := c.inForce(seen, nil), c.inForce(seen, []scoped.Source{{}})
	if len(today) == 0 || len(underScopes) == 0 || !playLevels.Has(today[0].Level) || underScopes[0].Level.Scope() != scoped.Host || !differ(today[0].Var, underScopes[0].Var) {
		return
	}
	stock, host := *today[0], *underScopes[0]
	pair := [2]*varfile.Var{stock.Var, host.Var}
	if use.Chain == nil && c.reported[pair] {
		return
	}
	d := diagnostic{place: site.at(use.Node.Range()), related: relatedTo(host, stock), advice: fmt.Sprintf("write Host.%s or Play.%[1]s", c.name)}
	d.message = fmt.Sprintf("as a naked name, %s comes from %s, where stock Ansible would take it from %s", c.name, describe(host), describe(stock))
	if use.Chain == nil {
		d.message = fmt.Sprintf("%s comes from %s here, and as a naked name under scopes it would come from %s", c.name, describe(stock), describe(host))
		d.related, d.minor, d.advice = relatedTo(stock, host), true, "rewrite --scoped keeps today's winner; or give one of them another name"
	}
	c.reported[pair], c.flips = c.reported[pair] || d.minor, append(c.flips, d)
}

// checkReleases compares the winners under 2.14, where the vars of a role's entry reach the whole play, and under 2.20.
func (c *contest) checkReleases(use uses.Use) {
	onOld := c.inForce(c.look(use, true), nil)
	if len(onOld) == 0 || !onOld[0].Always() {
		return
	}
	old := onOld[0].Var
	current := c.inForce(c.look(use, false), nil)
	if len(current) > 0 && !differ(old, current[0].Var) {
		return
	}
	d := diagnostic{
		place: atVar(old), related: []related{{atVar(old), "wins on 2.14"}, c.readAt(use)},
		message: fmt.Sprintf("%s has this value on ansible-core 2.14, and is undefined on 2.20, where the vars of a role's entry stay in that role", c.name),
		advice:  "move it to the play's vars",
	}
	var other *varfile.Var
	if len(current) > 0 {
		other, d.related = current[0].Var, append(d.related, related{atVar(current[0].Var), "wins on 2.20"})
		d.message = fmt.Sprintf("%s has this value on ansible-core 2.14, and another on 2.20, which treats the vars of a role's entry differently", c.name)
		d.advice = "pass it as a parameter of the role, or move it to the play's vars"
	} else if isGuarded(use.Read) {
		d.minor = true
	}
	c.once(old, other, d)
}

// namesOnRoleEntries gives the names in the vars of a role's entry, a dependency or an import_role.
func namesOnRoleEntries(index *uses.Index) map[string]bool {
	names := map[string]bool{}
	for task := range index.Steps {
		if task.CallsRole() && !task.Dynamic() {
			for _, v := range task.Vars.All() {
				names[v.Name] = true
			}
		}
	}
	return names
}
