// Package xref is the cross-reference index of an Ansible project: who defines and who reads each name, by any route.
//
// It goes by names alone, which is quick and may find a step too many. Package reach is its costly half: it follows
// each read through the steps to the definitions that may win there.
package xref

import (
	"slices"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// An Index does not change once it is built, and is safe to share.
type Index struct {
	*ansible.Project
	Runs    []*plan.Run
	Reader  scoped.Reader
	AnyHost *vars.AnyHost
	// Steps and Plays hold the places at which runs meet a task or play.
	Steps map[*ansible.Task][]*plan.Step
	Plays map[*ansible.Play][]*plan.Play

	Definitions map[string][]*varfile.Var
	Levels      map[string]Levels
	// Incomplete is set if a role or file that may define anything cannot be read.
	Incomplete bool
	// Plugins holds the vars plugins of all runs.
	Plugins []ansible.VarsPlugin

	// Sites holds those of every file, with the bare expressions in key=value arguments.
	Sites    []*ansible.Site
	Verbatim plan.Verbatim
	// Reads holds the reads that are written as names. [Index.AllReads] adds those by other routes.
	Reads map[string][]*Read
	// Computed holds the reads whose names are patterns.
	Computed []*Read

	indirect map[string][]*Read
	bySite   map[*ansible.Site][]Read
	// byScalar and unseen are built when they are first needed.
	byScalar func() map[*yaml.Node]*ansible.Site
	unseen   func() *unseenReaders
	// embeddedArguments holds the sites of the bare expressions that have no place of their own in a file.
	embeddedArguments []*ansible.Site

	loads      map[string][]*plan.Load
	renderedAt map[*varfile.File][]*plan.Step
	namedBy    map[*varfile.File][]*ansible.Site
	firstStep  map[*ansible.Role]*plan.Step
	worlds     map[*plan.Run]func() *vars.World
}

// New indexes a project over its distinct runs.
func New(project *ansible.Project) *Index { return Over(project, plan.Distinct(project)) }

// Over indexes a project over some runs.
func Over(project *ansible.Project, runs []*plan.Run) *Index {
	x := &Index{
		Project:     project,
		Runs:        runs,
		Definitions: project.Definitions(),
		Verbatim:    plan.VerbatimOf(project),
		Plays:       map[*ansible.Play][]*plan.Play{},
		Levels:      make(map[string]Levels, len(project.Definitions())),
		Reads:       make(map[string][]*Read, len(project.Definitions())),
		indirect:    map[string][]*Read{},
		loads:       map[string][]*plan.Load{},
		renderedAt:  map[*varfile.File][]*plan.Step{},
		namedBy:     map[*varfile.File][]*ansible.Site{},
		firstStep:   map[*ansible.Role]*plan.Step{},
		worlds:      map[*plan.Run]func() *vars.World{},
	}
	x.indexLoads()
	x.Reader = scoped.Reader{IsNamespace: func(name string) bool { return name != "" && x.loads[name] != nil }}
	x.unseen = sync.OnceValue(x.findUnseen)
	x.byScalar = sync.OnceValue(x.indexScalars)
	for _, f := range project.Files() {
		x.addFile(f)
	}
	parallel.Do(x.indexReads, func() {
		var plays []*plan.Play
		for _, run := range runs {
			x.addRun(run)
			plays = append(plays, run.Plays...)
		}
		x.Steps, _ = plan.ByTask(plays)
		x.indexNamedTemplates()
		x.AnyHost = vars.NewAnyHost(project, runs)
		x.indexLevels()
	})
	return x
}

func (x *Index) indexLoads() {
	met := map[*ansible.Task]bool{}
	for _, run := range x.Runs {
		for _, play := range run.Plays {
			for _, load := range play.Loads {
				x.loads[load.Namespace] = append(x.loads[load.Namespace], load)
			}
		}
		for _, step := range run.Steps {
			if load := step.Load; load != nil && !met[step.Task] {
				met[step.Task] = true
				x.loads[load.Namespace] = append(x.loads[load.Namespace], load)
			}
		}
	}
}

func (x *Index) addRun(run *plan.Run) {
	x.worlds[run] = sync.OnceValue(func() *vars.World { return x.AnyHost.World(run) })
	x.addPlugins(run)
	for _, play := range run.Plays {
		x.Plays[play.Play] = append(x.Plays[play.Play], play)
	}
	for _, step := range run.Steps {
		if step.Use != nil && step.Use != run.Steps[step.Index-1].Use && x.firstStep[step.Use.Role] == nil {
			x.firstStep[step.Use.Role] = step
		}
		for _, f := range step.Renders {
			x.renderedAt[f] = append(x.renderedAt[f], step)
		}
		x.Incomplete = x.Incomplete || step.Unread != ""
	}
}

// LoadsInto lists the loads of a namespace.
func (x *Index) LoadsInto(namespace string) []*plan.Load {
	if namespace == "" {
		return nil
	}
	return x.loads[namespace]
}

// Loadable lists, in order, the names in the files that vars_files, include_vars and the vars_file lookup load.
func (x *Index) Loadable() []string {
	var names []string
	for _, loads := range x.loads {
		for _, load := range loads {
			for _, f := range load.Files {
				for _, v := range f.Vars().All() {
					names = append(names, v.Name)
				}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
