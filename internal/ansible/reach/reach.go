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
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// An Analysis is the costly half of the cross-reference index: each read with the definitions that it may find.
type Analysis struct {
	*xref.Index
	Project *ansible.Project
	// Reads holds every read, those that no edit can change too.
	Reads []*Read
	// Touched holds the files that each play may read.
	Touched map[*ansible.Play]map[*varfile.File]bool

	cautious bool
	worlds   map[*plan.Run]*vars.World
	siteIndex
	nameIndex
	loadable func() []string
	macros   func() map[string]bool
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
	// StandIns is set for a read in Jinja that has only some of its views, or stands in for one. These reads have the
	// rest, and maybe more.
	StandIns []*Read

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
func Analyse(project *ansible.Project) (*Analysis, *source.Error) {
	return Follow(xref.New(project), false)
}

// Follow is [Analyse] for a project that has its index already. If it is cautious, a role that is called and is not
// there, and a debug task whose var is computed, may read any name. A migration must allow for those. A compile has
// the roles that its tree is to run, and does not fail over what debug may print.
func Follow(index *xref.Index, cautious bool) (*Analysis, *source.Error) {
	if err := plan.Overflow(index.Runs); err != nil {
		return nil, err
	}
	project := index.Project
	a := &Analysis{
		Index:     index,
		Project:   project,
		cautious:  cautious,
		Touched:   map[*ansible.Play]map[*varfile.File]bool{},
		worlds:    map[*plan.Run]*vars.World{},
		siteIndex: newSiteIndex(len(index.Sites)),
		nameIndex: nameIndex{names: map[string]*name{}, affected: map[*varfile.Set]nameSet{}},
		loadable:  sync.OnceValue(index.Loadable),
	}
	for play := range index.Plays {
		a.Touched[play] = map[*varfile.File]bool{}
	}
	bare := plan.Of(project, project.PlaybookFor(nil, nil))
	var varies func(name string) bool
	parallel.Do(func() {
		worlds := append(parallel.Map(index.Runs, index.World), index.AnyHost.World(bare))
		varies = vars.Varying(worlds)
		for _, world := range worlds {
			a.worlds[world.Run] = world
		}
	}, func() {
		a.indexFiles(project.Files()...)
		a.linkNames()
		a.indexSteps()
	})
	a.setVarying(varies)
	a.followRuns(bare.Plays[0].End)
	a.macros = sync.OnceValue(a.findMacros)
	return a, nil
}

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
