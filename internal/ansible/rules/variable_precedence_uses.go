package rules

import (
	"runtime"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/release"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

var (
	hidingLevels    = xref.Of(vars.PlayVars, vars.VarsFiles, vars.RoleVars, vars.IncludeVars)
	parameterLevels = xref.Of(vars.RoleParams, vars.IncludeParams)
	writtenLevels   = xref.Of(vars.SetFact, vars.Register, vars.IncludeVars)
	playLevels      = parameterLevels |
		xref.Of(vars.PlayVars, vars.Prompt, vars.VarsFiles, vars.RoleVars, vars.BlockVars, vars.TaskVars)
)

// A nameCheck follows the uses of one name.
type nameCheck struct {
	*check.Pass
	*inventories
	cursor *xref.Cursor
	name   string
	levels xref.Levels
	// onEntry is set if the vars of a role's entry define it.
	onEntry bool
	// reported holds the pairs of definitions that have a finding, and noted those whose winner changes.
	reported, noted map[[2]*varfile.Var]bool
	// hidden holds what hides each definition of the inventory, and seen those that some use can see.
	hidden        map[*varfile.Var][]vars.Candidate
	order         []vars.Candidate
	seen          map[*varfile.Var]bool
	winnerChanges []winnerChange

	candidates []vars.Candidate
	pointers   []*vars.Candidate
}

// checkUses follows only the names whose levels allow a fault, since that is the costly part.
func checkUses(p *check.Pass, project *ansibleProject) {
	names := slices.DeleteFunc(slices.Clone(project.defined), func(name string) bool {
		return len(project.Reads[name]) == 0 || project.Levels[name].Has(vars.ExtraVars) || !project.mayReportUses(name) ||
			!project.onEntries[name] && !mayConflict(project, name)
	})
	// Each part has inventories of its own, since those remember their answers.
	parts := min(runtime.GOMAXPROCS(0), mostParts)
	for part := range slices.Chunk(names, len(names)/parts+1) {
		own := readInventories(project)
		p.Go(func(p *check.Pass) { checkUsesOf(p, own, part) })
	}
}

// mostParts bounds the goroutines that follow names, each of which fills caches of its own.
const mostParts = 4

func checkUsesOf(p *check.Pass, all *inventories, names []string) {
	project := all.project
	cursor := project.NewCursor()
	for _, name := range names {
		if p.Context.Err() != nil {
			return
		}
		c := &nameCheck{
			Pass:        p,
			inventories: all,
			cursor:      cursor,
			name:        name,
			levels:      project.Levels[name],
			onEntry:     project.onEntries[name],
			reported:    map[[2]*varfile.Var]bool{},
			noted:       map[[2]*varfile.Var]bool{},
			hidden:      map[*varfile.Var][]vars.Candidate{},
			seen:        map[*varfile.Var]bool{},
		}
		c.checkUses()
		c.reportHidden()
	}
}

// mayReportUses reports whether following a name may give a wanted finding. All lie at its definitions, but for a
// change of winner, which lies at a read.
func (p *ansibleProject) mayReportUses(name string) bool {
	return p.mayBeDefinedInWanted(name) || mayChangeWinner(p.Levels[name]) && p.isReadInWanted(name)
}

func mayConflict(project *ansibleProject, name string) bool {
	levels := project.Levels[name]
	definitions := project.Definitions[name]
	if len(definitions) < 2 {
		return false
	}
	inventoryAndPlay := levels.Has(vars.HostLine) && levels&(hidingLevels|playLevels) != 0
	betweenRoles := levels.Has(vars.RoleDefaults) &&
		anyDiffer(slices.DeleteFunc(slices.Clone(definitions), func(v *varfile.Var) bool {
			return project.RoleOf(v.File) == nil || project.Kind(v.File) != ansible.VarsFile
		}))
	parameterAndWritten := levels&parameterLevels != 0 && levels&writtenLevels != 0
	return (inventoryAndPlay || betweenRoles || parameterAndWritten || mayOutliveRole(project, name)) &&
		anyDiffer(definitions)
}

// A useKey stands for the uses of a name that find the same definitions.
type useKey struct {
	play       *ansible.Play
	call, task *ansible.Task
	read       *xref.Read
}

func (c *nameCheck) checkUses() {
	byTask := c.levels&(writtenLevels|xref.Of(vars.TaskVars, vars.BlockVars, vars.IncludeParams)) != 0 || c.onEntry
	done := map[useKey]bool{}
	for use := range c.project.UsesOf(c.name) {
		key := useKey{play: use.Step.Play.Play}
		if use.Step.Use != nil {
			key.call = use.Step.Use.Call.Task
		}
		if use.Chain != nil {
			key.read = use.Read
		}
		if byTask {
			key.task = use.Step.Task
		}
		if !done[key] && c.cursor.Sees(use) {
			done[key] = true
			c.checkUse(use)
		}
	}
}

// useCandidates are all the candidates of the name at one use.
type useCandidates struct {
	at  *vars.Context
	all []*vars.Candidate
}

// candidatesAt fills the check's own lists, so its result lasts until the next.
func (c *nameCheck) candidatesAt(use xref.Use, old bool) useCandidates {
	at := c.cursor.At(use.Step, old)
	c.candidates = at.AppendCandidates(c.candidates[:0], c.name)
	c.pointers = c.pointers[:0]
	for i := range c.candidates {
		c.pointers = append(c.pointers, &c.candidates[i])
	}
	return useCandidates{at, c.pointers}
}

// inForce lists the definitions that a use may see, strongest first.
func (c *nameCheck) inForce(s useCandidates, chain []scoped.Source) []*vars.Candidate {
	hosts := c.hostsOf(s.at.Step.Play)
	return slices.DeleteFunc(
		s.at.AppendSelected(make([]*vars.Candidate, 0, len(s.all)), s.all, c.name, chain, nil),
		func(d *vars.Candidate) bool {
			return d.Never() || d.Guess || d.File.Path == "" || s.at.Merges(*d) || d.Level.OfInventory() && !hosts.has(d)
		},
	)
}

func (c *nameCheck) checkUse(use xref.Use) {
	if c.onEntry && use.Chain == nil {
		c.checkReleases(use)
	}
	seen := c.candidatesAt(use, !c.project.Release.Has(release.RoleEntryVarsStay))
	all := c.inForce(seen, use.Chain)
	if len(all) == 0 || all[0].Level == vars.LoopVar {
		return
	}
	c.noteInventory(use, all)
	c.checkParameter(all)
	c.checkOutlivingLoad(use, all)
	c.checkRoles(use, slices.DeleteFunc(all, func(d *vars.Candidate) bool { return d.Level.OfInventory() }))
	if use.Chain == nil || use.Naked() {
		c.checkWinnerChange(use, seen)
	}
}

func (c *nameCheck) once(winner, loser *varfile.Var, d check.Diagnostic) {
	if pair := [2]*varfile.Var{winner, loser}; !c.reported[pair] {
		c.reported[pair] = true
		c.Report(d)
	}
}

func (c *nameCheck) readAt(use xref.Use) check.Related {
	if site := c.project.siteOf[use.Site]; site != nil {
		return site.At(use.Node.Range()).Labeled("it is read here")
	}
	return check.Related{}
}

// namesOnRoleEntries gives the names in the vars of a role's entry, a dependency or an import_role.
func namesOnRoleEntries(index *xref.Index) map[string]bool {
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
