// Package reach finds, for every name that a project reads, the definitions that it may meet: on any host, at any step
// of any playbook.
//
// A value is evaluated where it is used, so the names in a default are followed to each task that needs it.
package reach

import (
	"slices"
	"sync"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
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
	Verbatim    plan.Verbatim

	worlds map[*plan.Run]*vars.World
	siteIndex
	nameIndex
	// loadable holds the names in files that are loaded.
	loadable   []string
	namespaces map[string][]*plan.Load
	macros     func() map[string]bool
	// searching guards the project, which remembers where it has looked for files.
	searching sync.Mutex
}

// A Read is one use of a name.
type Read struct {
	scoped.Reference
	Site *ansible.Site
	// Fixed is set if the name is not written as one, as in lookup('vars', 'x'), and Guessed if it only fits one that is
	// computed.
	Fixed, Guessed bool
	// Own is set for a task's own result, which its until and failed_when see before it is registered. It has no views.
	Own   bool
	Views []View

	// Number is its place in [Analysis.Reads].
	Number int

	name *name
	// ordinal is its place among the reads of that name.
	ordinal int
	// seen is set once it has many views.
	seen map[viewKey]bool
}

// Analyse follows every playbook, role and task file of a project. It refuses one whose runs are past the limit of
// steps.
func Analyse(project *ansible.Project) (*Analysis, *source.Error) { return analyse(project, false) }

// AnalyseBriefly is [Analyse] for a caller that needs only the order of the scopes that may win: see [vars.NewAnyHost].
func AnalyseBriefly(project *ansible.Project) (*Analysis, *source.Error) {
	return analyse(project, true)
}

func analyse(project *ansible.Project, brief bool) (*Analysis, *source.Error) {
	a := &Analysis{
		Project:    project,
		Steps:      map[*ansible.Task][]*plan.Step{},
		Plays:      map[*ansible.Play][]*plan.Play{},
		Touched:    map[*ansible.Play]map[*varfile.File]bool{},
		worlds:     map[*plan.Run]*vars.World{},
		namespaces: map[string][]*plan.Load{},
		siteIndex:  newSiteIndex(),
		nameIndex:  nameIndex{names: map[string]*name{}, affected: map[*varfile.Set]nameSet{}},
	}
	var bare *plan.Run
	var anyHost *vars.AnyHost
	project.WhileFindingSites(func() {
		a.Runs = plan.Distinct(project)
		bare = plan.Of(project, project.PlaybookFor(nil, nil))
		anyHost = vars.NewAnyHost(project, a.Runs, brief)
		a.indexRuns()
	})
	if err := plan.Overflow(a.Runs); err != nil {
		return nil, err
	}
	var worlds []*vars.World
	var varies func(name string) bool
	parallel.Do(func() {
		worlds = parallel.Map(append(slices.Clip(a.Runs), bare), anyHost.World)
		varies = vars.Varying(worlds)
	}, func() {
		a.Definitions = project.Definitions()
		a.Verbatim = plan.FindVerbatim(project, a.Runs, a.Definitions)
		a.Verbatim.Hide(project)
		a.indexFiles(project.Files()...)
	})
	for _, world := range worlds {
		a.worlds[world.Run] = world
	}
	a.setVarying(varies)
	a.linkNames()
	a.followRuns(bare.Plays[0].End)
	a.macros = sync.OnceValue(a.findMacros)
	return a, nil
}

func (a *Analysis) indexRuns() {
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
			a.Plays[play.Play] = append(a.Plays[play.Play], play)
			a.Touched[play.Play] = map[*varfile.File]bool{}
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
}

// LoadsInto lists the loads of a namespace.
func (a *Analysis) LoadsInto(namespace string) []*plan.Load { return a.namespaces[namespace] }

// IsMacro reports whether a template of the project defines or imports something of that name, which may then be
// called.
func (a *Analysis) IsMacro(name string) bool { return a.macros()[name] }

func (a *Analysis) findMacros() map[string]bool {
	macros := map[string]bool{"caller": true, "loop": true, "super": true}
	for _, s := range a.sites {
		for _, bound := range s.bound {
			macros[bound] = true
		}
	}
	return macros
}

var likeScope = lazy.Regexp(`^[A-Z][a-z]+$`)

// UnknownScope reports whether the read is what looks like a scope, as in Hots.port, and is no variable of the project.
func (a *Analysis) UnknownScope(r *Read) bool {
	return !r.Qualified() && r.Name < "a" && likeScope().MatchString(r.Name) && len(a.Definitions[r.Name]) == 0 &&
		!r.MaybeLocal &&
		slices.ContainsFunc(ast.All[*ast.Member](r.Root), func(member *ast.Member) bool { return member.X == r.Node })
}
