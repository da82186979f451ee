package reach

import (
	"slices"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A follower goes through one play, wherever runs meet it, and logs what the reads find. Several work at once.
type follower struct {
	*Analysis
	*tables
	// alone is set if no other is at work, so that it may add to the indexes. Without that, lacking is set if it had to.
	alone, lacking bool
	// searched is set if it has looked for templates.
	searched bool

	forks     map[*plan.Run]*vars.World
	settings  map[*ansible.Play]*setting
	lists     lists
	choices   map[choice]*answer
	sightings []sighting
	rendered  []rendering
	scratch   []vars.Candidate
}

// A rendering is a template that a site includes, imports or looks up.
type rendering struct {
	by   *site
	file *varfile.File
}

func (a *Analysis) newFollower(alone bool) *follower {
	return &follower{
		Analysis: a,
		alone:    alone,
		forks:    map[*plan.Run]*vars.World{},
		settings: map[*ansible.Play]*setting{},
		lists:    lists{},
		choices:  map[choice]*answer{},
	}
}

// followRuns gives each read its views. nowhere is a step outside any play of the project.
func (a *Analysis) followRuns(nowhere *plan.Step) {
	a.indexSteps()
	spare := sync.Pool{New: func() any { return &tables{} }}
	work := func(alone bool, job func(*follower)) *follower {
		f := a.newFollower(alone)
		f.tables = spare.Get().(*tables)
		job(f)
		f.sightings = slices.Clone(f.logged)
		f.logged = f.logged[:0]
		spare.Put(f.tables)
		return f
	}
	follow := func(meetings []*plan.Play, alone bool) *follower {
		return work(alone, func(f *follower) {
			for _, play := range meetings {
				f.followPlay(play)
			}
		})
	}
	plays := a.distinctMeetings()
	followers := make([]*follower, len(plays)+1)
	for known := -1; known < len(a.Project.Files()); {
		// A computed name stands only for files that are known to be templates, and a play may have come upon more of
		// those.
		known = len(a.Project.Files())
		parallel.Each(longestFirst(plays), func(_, i int) {
			if followers[i] == nil || followers[i].searched {
				followers[i] = follow(plays[i], false)
			}
		})
		for i := range plays {
			if followers[i].lacking {
				followers[i] = follow(plays[i], true)
			}
			followers[i].useTemplates()
		}
	}
	followers[len(plays)] = work(true, func(f *follower) {
		f.visitUnreached(nowhere)
		// Only a migration must allow for what is not there. A compile has the roles that its tree is to run.
		if a.worlds[nowhere.Play.Run].Brief() {
			f.visitAbsentRoles(plays)
		}
	})
	a.noteViews(followers)
	a.handNames(followers)
}

// A history is a sequence of plays. Playbooks that start alike share theirs, and are followed once so far.
type history map[*ansible.Play]history

// distinctMeetings lists, for each play, the places at which runs meet it after different plays.
func (a *Analysis) distinctMeetings() [][]*plan.Play {
	var meetings [][]*plan.Play
	all := history{}
	places := map[*ansible.Play]int{}
	for _, run := range a.Runs {
		past := all
		for _, play := range run.Plays {
			if slices.ContainsFunc(play.Imports, func(entry *ansible.Play) bool {
				return len(entry.Vars.All()) > 0 || source.Get(entry.Node, "when") != nil
			}) {
				past = history{}
			}
			if _, met := places[play.Play]; !met {
				places[play.Play] = len(meetings)
				meetings = append(meetings, nil)
			}
			if place := places[play.Play]; past[play.Play] == nil {
				past[play.Play] = history{}
				meetings[place] = append(meetings[place], play)
			}
			past = past[play.Play]
		}
	}
	return meetings
}

// longestFirst orders the places of plays so that the cores finish together.
func longestFirst(plays [][]*plan.Play) []int {
	order := make([]int, len(plays))
	for i := range order {
		order[i] = i
	}
	length := func(i int) int { return len(plays[i]) * (plays[i][0].End.Index - plays[i][0].Start.Index) }
	slices.SortFunc(order, func(x, y int) int { return length(y) - length(x) })
	return order
}

func (f *follower) world(run *plan.Run) *vars.World {
	if f.forks[run] == nil {
		f.forks[run] = f.worlds[run].Fork()
	}
	return f.forks[run]
}

func (f *follower) followPlay(play *plan.Play) {
	world := f.world(play.Run)
	inherited := f.inheritedFrom(play)
	v := f.visitAt(play.Start)
	v.startPlay()
	for _, step := range play.Run.Steps[play.Start.Index+1 : play.End.Index] {
		if step.Use != v.step.Use {
			v.setting = f.settingOf(play, step.Use)
		}
		*v = visit{setting: v.setting, world: world, step: step}
		v.touch(step.Task.File)
		v.sites(f.ofTask[step.Task].own, nil)
		if !step.Acts() {
			continue
		}
		for at := step.Parent; at != nil; at = at.Parent {
			v.sites(f.ofTask[at.Task].inherited, nil)
		}
		v.sites(inherited, nil)
		for _, template := range step.Renders {
			v.template(template)
		}
	}
}

// sitesOfValue is that of the analysis, as far as the follower may add to it.
func (f *follower) sitesOfValue(file *varfile.File, n *yaml.Node) []*site {
	sites, known := f.ofValue[n]
	if !known && f.alone {
		return f.Analysis.sitesOfValue(file, n)
	}
	f.lacking = f.lacking || !known
	return sites
}

func (f *follower) sitesOfTemplate(file *varfile.File) []*site {
	if f.alone {
		f.Project.Use(file, ansible.TemplateFile)
		f.indexFiles(file)
	}
	sites, known := f.ofFile[file]
	f.lacking = f.lacking || !known
	return sites
}

func (f *follower) useTemplates() {
	for _, r := range f.rendered {
		f.Project.Use(r.file, ansible.TemplateFile)
	}
}

// handNames passes the names that templates set on to those that they render, at any depth.
func (a *Analysis) handNames(followers []*follower) {
	renders := map[*site][]*varfile.File{}
	var queue []*site
	for _, f := range followers {
		for _, r := range f.rendered {
			if !slices.Contains(renders[r.by], r.file) {
				renders[r.by] = append(renders[r.by], r.file)
				queue = append(queue, r.by)
			}
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, file := range renders[queue[0]] {
			for _, s := range a.ofFile[file] {
				if s.hand(queue[0].bound) {
					queue = append(queue, s)
				}
			}
		}
	}
}
