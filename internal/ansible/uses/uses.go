// Package uses indexes an Ansible project by name: where each is read, at which levels it is defined, and which steps
// need it.
//
// Unlike package reach, it follows values by their names alone. That is quick, and may find a step too many.
package uses

import (
	"slices"
	"sort"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// An Index may be read by several goroutines, but only one may call [Index.At] or [Index.Sees].
type Index struct {
	*ansible.Project
	Runs        []*plan.Run
	Reader      scoped.Reader
	Definitions map[string][]*varfile.Var
	Levels      map[string]Levels
	// Sites holds those of every file, with the bare expressions in key=value arguments.
	Sites []*ansible.Site
	Reads map[string][]*Read
	// Steps holds the places at which runs meet a task.
	Steps map[*ansible.Task][]*plan.Step
	// Incomplete is set if a role or file that may define anything cannot be read.
	Incomplete bool
	// Plugins holds the vars plugins of all runs.
	Plugins []ansible.VarsPlugin

	anyHost    *vars.AnyHost
	bySite     map[*ansible.Site][]Read
	plays      map[*ansible.Play][]*plan.Play
	renderedAt map[*varfile.File][]*plan.Step
	namedBy    map[*varfile.File][]*ansible.Site
	firstStep  map[*ansible.Role]*plan.Step
	worlds     map[worldKey]*vars.World
	last       *vars.Context
	lastOld    bool
	scratch    []vars.Candidate
}

// A Read is one use of a name.
type Read struct {
	*scoped.Reference
	Site *ansible.Site
}

// New indexes a project.
func New(project *ansible.Project) *Index {
	x := &Index{
		Project:    project,
		Reads:      map[string][]*Read{},
		Steps:      map[*ansible.Task][]*plan.Step{},
		Levels:     map[string]Levels{},
		plays:      map[*ansible.Play][]*plan.Play{},
		renderedAt: map[*varfile.File][]*plan.Step{},
		namedBy:    map[*varfile.File][]*ansible.Site{},
		firstStep:  map[*ansible.Role]*plan.Step{},
		worlds:     map[worldKey]*vars.World{},
	}
	project.WhileFindingSites(func() {
		x.Runs = plan.Distinct(project)
		x.anyHost = vars.NewAnyHost(project, x.Runs)
		x.indexRuns()
	})
	x.indexFiles()
	parallel.Do(x.indexReads, func() {
		x.Definitions = project.Definitions()
		x.indexLevels()
	})
	return x
}

func (x *Index) indexRuns() {
	namespaces := map[string]bool{}
	for _, run := range x.Runs {
		x.addPlugins(run)
		for _, play := range run.Plays {
			x.plays[play.Play] = append(x.plays[play.Play], play)
			for _, load := range play.Loads {
				namespaces[load.Namespace] = true
			}
		}
		for _, step := range run.Steps {
			if step.Task != nil {
				x.Steps[step.Task] = append(x.Steps[step.Task], step)
			}
			if step.Load != nil {
				namespaces[step.Load.Namespace] = true
			}
			if step.Use != nil && x.firstStep[step.Use.Role] == nil {
				x.firstStep[step.Use.Role] = step
			}
			for _, f := range step.Renders {
				x.renderedAt[f] = append(x.renderedAt[f], step)
			}
			x.Incomplete = x.Incomplete || step.Unread != ""
		}
	}
	x.Reader = scoped.Reader{IsNamespace: func(name string) bool { return namespaces[name] }}
}

func (x *Index) indexFiles() {
	done := map[*varfile.File]bool{}
	for files := x.Files(); len(done) < len(files); files = x.Files() { // a site may name more templates
		for _, f := range files {
			if done[f] {
				continue
			}
			done[f] = true
			x.Incomplete = x.Incomplete || x.Kind(f) == ansible.VarsFile && f.Vars().Sealed != nil
			for _, site := range x.Project.Sites(f) {
				x.addSite(site)
			}
			for _, task := range x.TasksIn(f) {
				if site := x.BareArgument(task); site != nil {
					x.addSite(site)
				}
			}
		}
	}
}

func (x *Index) addSite(site *ansible.Site) {
	x.Sites = append(x.Sites, site)
	if len(plan.RenderedNames(site)) == 0 {
		return
	}
	if step := x.near(site); step != nil {
		for _, f := range step.TemplatesOf(site) {
			x.Use(f, ansible.TemplateFile)
			x.namedBy[f] = append(x.namedBy[f], site)
		}
	}
}

func (x *Index) indexReads() {
	x.bySite = make(map[*ansible.Site][]Read, len(x.Sites))
	for _, site := range x.Sites {
		references := site.References(x.Reader)
		reads := make([]Read, len(references))
		for i := range references {
			read := &reads[i]
			*read = Read{&references[i], site}
			x.Reads[read.Name] = append(x.Reads[read.Name], read)
		}
		x.bySite[site] = reads
	}
}

// near returns a step that looks for files where a site would.
func (x *Index) near(site *ansible.Site) *plan.Step {
	switch {
	case len(x.Steps[site.Task]) > 0:
		return x.Steps[site.Task][0]
	case len(x.plays[site.Play]) > 0:
		return x.plays[site.Play][0].Start
	case len(x.renderedAt[site.File]) > 0:
		return x.renderedAt[site.File][0]
	case x.firstStep[x.RoleOf(site.File)] != nil:
		return x.firstStep[x.RoleOf(site.File)]
	case len(x.Runs) > 0 && len(x.Runs[0].Steps) > 0:
		return x.Runs[0].Steps[0]
	}
	return nil
}

// ReadAt returns the read that a node of a site is, or nil.
func (x *Index) ReadAt(site *ansible.Site, n ast.Node) *Read {
	if n == nil {
		return nil
	}
	// The expressions are in order, but the names in one are not: a if b is read from b on.
	reads := x.bySite[site]
	first := sort.Search(len(reads), func(i int) bool { return reads[i].Root.Range().End > n.Range().Start })
	for i := first; i < len(reads) && reads[i].Root == reads[first].Root; i++ {
		if reads[i].Node == n {
			return &reads[i]
		}
	}
	return nil
}

// Rendered reports whether a task or another template is seen to render a file, and not just any of several.
func (x *Index) Rendered(f *varfile.File) bool {
	return len(x.namedBy[f]) > 0 ||
		slices.ContainsFunc(x.renderedAt[f], func(step *plan.Step) bool { return len(step.Renders) == 1 })
}

// OnlyIncluded reports whether a template is seen to be included by others, and rendered in no other way.
func (x *Index) OnlyIncluded(f *varfile.File) bool {
	return len(x.namedBy[f]) > 0 && len(x.renderedAt[f]) == 0 &&
		!slices.ContainsFunc(x.namedBy[f], func(site *ansible.Site) bool {
			return site.Form != ansible.WholeFile || strings.Contains(site.Text, "lookup")
		})
}

// InInventories lists a name's definitions in all inventories, group_vars and host_vars.
func (x *Index) InInventories(name string) []vars.Candidate { return x.anyHost.Named(name) }
