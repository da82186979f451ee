// Package reach finds, for every name that a project reads, the definitions that it may meet: on any host, at any step of any playbook.
//
// A value is evaluated where it is used, so the names in a default are followed to each task that needs it.
package reach

import (
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/plan"
	"github.com/varmigrate/varmigrate/internal/scoped"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/internal/vars"
)

// An Analysis holds the reads of a whole project.
type Analysis struct {
	Project *ansible.Project
	Runs    []*plan.Run
	Reader  scoped.Reader
	// Reads holds every read, those that no edit can change too.
	Reads []*Read
	// Steps and Plays hold the places at which runs meet a task or play.
	Steps map[*ansible.Task][]*plan.Step
	Plays map[*ansible.Play][]*plan.Play
	// Touched holds the files that each play may read.
	Touched     map[*ansible.Play]map[*varfile.File]bool
	Definitions map[string][]*varfile.Var

	worlds    map[*plan.Run]*vars.World
	sites     map[*ansible.Site]*siteReads
	byScalar  map[*yaml.Node]*ansible.Site
	byTask    map[*ansible.Task][]*ansible.Site
	byPlay    map[*ansible.Play][]*ansible.Site
	indexed   map[*varfile.File]bool
	inValue   map[*yaml.Node][]*ansible.Site
	settings  map[*ansible.Play]*setting
	names     map[string]*name
	affected  map[*varfile.Set]nameSet
	ofAnyRole nameSet
	scratch   []vars.Candidate
	// loadable holds the names in files that are loaded.
	loadable   []string
	namespaces map[string][]*plan.Load
	oldValues  map[*varfile.Var]*Read
	macros     map[string]bool
	lists      listTree
}

// A Read is one use of a name.
type Read struct {
	scoped.Reference
	Site *ansible.Site
	// Root is the expression that holds it.
	Root ast.Node
	// Fixed is set if the name is not written as one, as in lookup('vars', 'x'), and Guessed if it only fits one that is computed.
	Fixed, Guessed bool
	// Own is set for a task's own result, which its until and failed_when see before it is registered. It has no views.
	Own   bool
	Views []View

	name *name
	seen viewKeys
}

// A View is what a read may find in one or more places that are alike.
type View struct {
	// All holds every candidate, strongest first by today's order.
	All []*vars.Candidate
	// From is the load of the file that holds the read, if any.
	From *plan.Load
	At   *vars.Context
}

// Analyse follows every playbook, role and task file of a project. It refuses one whose runs are past the limit of steps.
func Analyse(project *ansible.Project) (*Analysis, *source.Error) {
	runs := plan.All(project)
	if err := plan.Overflow(runs); err != nil {
		return nil, err
	}
	a := &Analysis{
		Project: project, Runs: runs, Steps: map[*ansible.Task][]*plan.Step{}, Plays: map[*ansible.Play][]*plan.Play{},
		Touched: map[*ansible.Play]map[*varfile.File]bool{}, worlds: map[*plan.Run]*vars.World{}, sites: map[*ansible.Site]*siteReads{},
		byScalar: map[*yaml.Node]*ansible.Site{}, byTask: map[*ansible.Task][]*ansible.Site{}, byPlay: map[*ansible.Play][]*ansible.Site{},
		indexed: map[*varfile.File]bool{}, inValue: map[*yaml.Node][]*ansible.Site{}, settings: map[*ansible.Play]*setting{},
		names: map[string]*name{}, affected: map[*varfile.Set]nameSet{}, namespaces: map[string][]*plan.Load{}, oldValues: map[*varfile.Var]*Read{},
	}
	bare := plan.Of(project, project.PlaybookFor(nil, nil))
	inventories := vars.ReadInventories(project)
	for _, run := range append(a.Runs, bare) {
		a.worlds[run] = vars.NewWorld(run, nil)
		a.worlds[run].Inventories = inventories
	}
	a.index()
	a.Definitions = project.Definitions()
	a.linkNames()
	a.visitRuns()
	a.visitUnreached(bare.Plays[0].End)
	return a, nil
}

func (a *Analysis) index() {
	noteLoad := func(load *plan.Load) {
		a.namespaces[load.Namespace] = append(a.namespaces[load.Namespace], load)
		for _, f := range load.Files {
			for _, v := range f.Vars().All() {
				a.loadable = append(a.loadable, v.Name)
			}
		}
	}
	for _, run := range a.Runs {
		for _, play := range run.Plays {
			a.Plays[play.Play], a.Touched[play.Play] = append(a.Plays[play.Play], play), map[*varfile.File]bool{}
			for _, load := range play.Loads {
				noteLoad(load)
			}
		}
		for _, step := range run.Steps {
			if step.Task != nil {
				a.Steps[step.Task] = append(a.Steps[step.Task], step)
			}
			if step.Load != nil && len(a.Steps[step.Task]) == 1 {
				noteLoad(step.Load)
			}
		}
	}
	delete(a.namespaces, "")
	a.Reader = scoped.Reader{IsNamespace: func(name string) bool { return a.namespaces[name] != nil }}
	a.loadable = slices.Compact(slices.Sorted(slices.Values(a.loadable)))
	for _, f := range a.Project.Files() {
		a.indexFile(f)
	}
}

func (a *Analysis) indexFile(f *varfile.File) {
	if a.indexed[f] {
		return
	}
	a.indexed[f] = true
	for _, site := range a.Project.Sites(f) {
		a.byScalar[site.Scalar] = site
		if site.Play != nil {
			a.byPlay[site.Play] = append(a.byPlay[site.Play], site)
		}
	}
}

// ReadsOf lists the reads of a site, in the order of its text.
func (a *Analysis) ReadsOf(site *ansible.Site) []*Read { return a.readsIn(site).reads }

// ReadsInValue lists the reads at and below a node of a file.
func (a *Analysis) ReadsInValue(f *varfile.File, n *yaml.Node) []*Read {
	var reads []*Read
	for _, site := range a.sitesIn(f, n) {
		reads = append(reads, a.ReadsOf(site)...)
	}
	return reads
}

// OldValue returns the read by which a set with a conflict gets the value that it adds to, and nil for any other.
func (a *Analysis) OldValue(task *ansible.Task, assignment ansible.Assignment) *Read {
	if assignment.Conflict == "" {
		return nil
	}
	if a.oldValues[assignment.Var] == nil {
		text := varfile.String(`{{= $env["` + assignment.Name + `"] }}`)
		text.Line, text.Column = assignment.Line, assignment.Value.Column
		site := a.builtSite(task.File, text, ansible.Value)
		site.Task = task
		if reads := a.ReadsOf(site); len(reads) > 0 {
			a.oldValues[assignment.Var] = reads[0]
		}
	}
	return a.oldValues[assignment.Var]
}

// LoadsInto lists the loads of a namespace.
func (a *Analysis) LoadsInto(namespace string) []*plan.Load { return a.namespaces[namespace] }

// Winners lists, of candidates that are in order, those that may win: down to the first that is sure to be there, or all if they may be merged.
// Extra vars win under any rules, and files that cannot be read are taken to hide nothing, so both are left out.
func (v View) Winners(candidates []*vars.Candidate) []*vars.Candidate {
	if len(candidates) == 1 && !candidates[0].Never() && !candidates[0].Guess && candidates[0].Level != vars.ExtraVars {
		return candidates
	}
	winners := make([]*vars.Candidate, 0, len(candidates))
	merging := false
	for _, candidate := range candidates {
		if candidate.Never() || candidate.Guess || candidate.Level == vars.ExtraVars {
			continue
		}
		if !slices.ContainsFunc(winners, func(earlier *vars.Candidate) bool { return same(earlier, candidate) }) {
			winners = append(winners, candidate)
		}
		if merging = merging || v.At.Merges(*candidate); candidate.Always() && !merging {
			break
		}
	}
	return winners
}

// same tells two ways to one definition apart, since either may be the one that is in force.
func same(a, b *vars.Candidate) bool {
	return a == b || a.Load == b.Load && a.Via == b.Via && a.Level == b.Level &&
		(a.Var == b.Var || a.Value == nil && b.Value == nil && a.File == b.File && a.Line == b.Line)
}

// Same reports whether two lists of winners hold the same definitions in the same order.
func Same(a, b []*vars.Candidate) bool { return slices.EqualFunc(a, b, same) }

// Today lists the definitions that may win on stock Ansible.
func (v View) Today() []*vars.Candidate { return v.Winners(v.All) }

// Under lists the definitions that may win for a name with a chain. A nil chain is a name in Jinja.
func (v View) Under(name string, chain []scoped.Source) []*vars.Candidate {
	return v.Winners(v.At.Select(v.All, name, chain, v.From))
}

// Erasable reports whether stock Ansible gives the bare name the meaning that the read has.
func (r *Read) Erasable() bool {
	return !slices.ContainsFunc(r.Views, func(v View) bool { return !Same(v.Today(), v.Under(r.Name, r.Chain)) })
}

// IsMacro reports whether a template of the project defines or imports something of that name, which may then be called.
func (a *Analysis) IsMacro(name string) bool {
	if a.macros == nil {
		a.macros = map[string]bool{"caller": true, "loop": true, "super": true}
		for _, found := range a.sites {
			for _, bound := range found.bound {
				a.macros[bound] = true
			}
		}
	}
	return a.macros[name]
}

var likeScope = regexp.MustCompile(`^[A-Z][a-z]+$`)

// UnknownScope reports whether the read is what looks like a scope, as in Hots.port, and is no variable of the project.
func (a *Analysis) UnknownScope(r *Read) bool {
	return !r.Qualified() && likeScope.MatchString(r.Name) && len(a.Definitions[r.Name]) == 0 && !r.MaybeLocal &&
		slices.ContainsFunc(ast.All[*ast.Member](r.Root), func(member *ast.Member) bool { return member.X == r.Node })
}
