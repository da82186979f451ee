package rules

import (
	"runtime"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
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

	*useRoom
}

// useRoom is written over at each use.
type useRoom struct {
	context    vars.Context
	candidates []vars.Candidate
	pointers   []*vars.Candidate
	done       map[useKey]bool
	stretches  map[stretch]bool
}

// checkUses follows only the names whose levels allow a fault, since that is the costly part.
func checkUses(p *check.Pass, project *ansibleProject) {
	// Each part has inventories of its own, since those remember their answers.
	parts := min(max(runtime.GOMAXPROCS(0)-1, 1), mostParts) // the other rules keep a core busy
	for part := range parts {
		own := readInventories(project)
		p.Go(func(p *check.Pass) {
			var names []string
			for i := part; i < len(project.defined); i += parts {
				if name := project.defined[i]; project.isWorthFollowing(name) {
					names = append(names, name)
				}
			}
			checkUsesOf(p, own, names)
		})
	}
}

func (p *ansibleProject) isWorthFollowing(name string) bool {
	return len(p.Reads[name]) > 0 && !p.Levels[name].Has(vars.ExtraVars) && p.mayReportUses(name) &&
		(p.onEntries[name] || mayConflict(p, name))
}

// mostParts bounds the goroutines that follow names, each of which fills caches of its own.
const mostParts = 4

func checkUsesOf(p *check.Pass, all *inventories, names []string) {
	project := all.project
	cursor := project.NewCursor()
	room := &useRoom{done: map[useKey]bool{}, stretches: map[stretch]bool{}}
	for _, name := range names {
		if p.Context.Err() != nil {
			return
		}
		c := &nameCheck{
			Pass:        p,
			inventories: all,
			cursor:      cursor,
			useRoom:     room,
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
	ofTasks := c.levels.Has(vars.TaskVars, vars.BlockVars, vars.IncludeParams) || c.onEntry
	writing := map[*plan.Run]bool{}
	isWritten := func(run *plan.Run) bool {
		written, known := writing[run]
		if !known {
			written = c.project.World(run).Writes(c.name)
			writing[run] = written
		}
		return written
	}
	clear(c.done)
	clear(c.stretches)
	for use := range c.project.UsesOf(c.name) {
		byTask := ofTasks || c.levels&writtenLevels != 0 && isWritten(use.Step.Play.Run)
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
		if c.done[key] || !c.cursor.Sees(use) {
			continue
		}
		c.done[key] = true
		if !byTask || ofTasks || use.Chain != nil || c.startsStretch(use.Step) {
			c.checkUse(use)
		}
	}
}

// A stretch is the steps of a role or play, up to an index, at which a name has the same candidates.
type stretch struct {
	play  *plan.Play
	use   *plan.Use
	until int
}

// startsStretch reports whether a step is the first of its stretch to be asked about.
func (c *nameCheck) startsStretch(step *plan.Step) bool {
	c.cursor.Move(&c.context, step, !c.project.Release.Has(release.RoleEntryVarsStay))
	key := stretch{step.Play, step.Use, c.context.SameUntil(c.name)}
	isFirst := !c.stretches[key]
	c.stretches[key] = true
	return isFirst
}

// useCandidates are all the candidates of the name at one use.
type useCandidates struct {
	at  *vars.Context
	all []*vars.Candidate
}

// candidatesAt fills the check's own lists, so its result lasts until the next.
func (c *nameCheck) candidatesAt(use xref.Use, old bool) useCandidates {
	at := &c.context
	c.cursor.Move(at, use.Step, old)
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
