package reach

import (
	"iter"
	"slices"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A walker goes through one play, wherever runs meet it, and logs what the reads find. Several work at once.
type walker struct {
	*Analysis
	*tables
	// exclusive is set if no other is at work, so that it may add to the indexes. Without that, mustRerun is set if it
	// had to.
	exclusive, mustRerun bool

	forks   map[*plan.Run]*vars.World
	frames  map[*ansible.Play]*frame
	lists   lists
	choices map[choice]*answer
	// lookedUp holds the names that vary, and that it has asked about.
	lookedUp nameSet
	// hits is in pages, which are never copied.
	hits     [][]hit
	rendered []rendering
	// These are written over at each use.
	current  vars.Context
	scratch  []vars.Candidate
	selected []*vars.Candidate
	// touchedLoads says which of the loads that lists leave out each play has touched.
	touchedLoads map[*ansible.Play]vars.SeenLoads
	crowds       map[firstLoad]*crowd
}

// A rendering is a template that a site includes, imports or looks up.
type rendering struct {
	by   *site
	file *varfile.File
}

func (a *Analysis) newWalker(exclusive bool) *walker {
	return &walker{
		Analysis:  a,
		exclusive: exclusive,
		forks:     map[*plan.Run]*vars.World{},
		frames:    map[*ansible.Play]*frame{},
		lists:     lists{},
		choices:   map[choice]*answer{},

		touchedLoads: map[*ansible.Play]vars.SeenLoads{},
		crowds:       map[firstLoad]*crowd{},
	}
}

// followRuns gives each read its views. nowhere is a step outside any play of the project.
func (a *Analysis) followRuns(nowhere *plan.Step) {
	spare := sync.Pool{New: func() any { return &tables{findings: make([]finding, len(a.Reads))} }}
	work := func(exclusive bool, job func(*walker)) *walker {
		f := a.newWalker(exclusive)
		f.tables = spare.Get().(*tables)
		job(f)
		clear(f.latest)
		spare.Put(f.tables)
		return f
	}
	follow := func(occurrences []*plan.Play, exclusive bool) *walker {
		return work(exclusive, func(f *walker) {
			for play := range f.unlike(occurrences, f.hasLookedUp) {
				f.followPlay(play)
			}
		})
	}
	plays := a.distinctOccurrences()
	walkers := make([]*walker, len(plays)+1)
	parallel.Each(longestFirst(plays), func(_, i int) { walkers[i] = follow(plays[i], false) })
	for i := range plays {
		if walkers[i].mustRerun {
			walkers[i] = follow(plays[i], true)
		}
	}
	walkers[len(plays)] = work(true, func(f *walker) {
		f.visitUnreached(nowhere)
		if a.cautious {
			f.visitAbsentRoles(plays)
		}
	})
	a.noteViews(walkers)
	noteStandIns(walkers)
	a.spellOutLoads()
	a.inheritLocals(walkers)
}

// A history is a sequence of plays. Playbooks that start alike share theirs, and are followed once so far.
type history map[*ansible.Play]history

// distinctOccurrences lists, for each play, the places at which runs meet it after different plays.
func (a *Analysis) distinctOccurrences() [][]*plan.Play {
	var occurrences [][]*plan.Play
	all := history{}
	places := map[*ansible.Play]int{}
	for _, run := range a.Runs {
		past := all
		for _, play := range run.Plays {
			if len(play.GivingImports) > 0 {
				past = history{}
			}
			if _, met := places[play.Play]; !met {
				places[play.Play] = len(occurrences)
				occurrences = append(occurrences, nil)
			}
			if place := places[play.Play]; past[play.Play] == nil {
				past[play.Play] = history{}
				occurrences[place] = append(occurrences[place], play)
			}
			past = past[play.Play]
		}
	}
	return occurrences
}

// unlike yields those of a play's occurrences at which some names may find something else than at any before. The
// names may become more meanwhile. Many playbooks do a little of their own, and then import the same long one.
func (a *Analysis) unlike(occurrences []*plan.Play, matters func(name string) bool) iter.Seq[*plan.Play] {
	// Past this many, comparing with each would cost more than it saves.
	const mostCompared = 16
	return func(yield func(*plan.Play) bool) {
		var yielded []vars.Entry
		for _, play := range occurrences {
			entry := vars.Entry{World: a.worlds[play.Run], Play: play}
			isLike := func(other vars.Entry) bool { return entry.IsLike(other, matters) }
			if slices.ContainsFunc(yielded[:min(len(yielded), mostCompared)], isLike) {
				continue
			}
			yielded = append(yielded, entry)
			if !yield(play) {
				return
			}
		}
	}
}

func (f *walker) hasLookedUp(text string) bool {
	n := f.names[text]
	return n != nil && f.lookedUp.has(n)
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

func (f *walker) world(run *plan.Run) *vars.World {
	if f.forks[run] == nil {
		f.forks[run] = f.worlds[run].Fork()
		f.forks[run].WithoutComputedNames = true // a guess never wins here
	}
	return f.forks[run]
}

func (f *walker) followPlay(play *plan.Play) {
	world := f.world(play.Run)
	inherited := f.inheritedFrom(play)
	v := f.visitAt(play.Start)
	v.startPlay()
	for _, step := range play.Run.Steps[play.Start.Index+1 : play.End.Index] {
		if step.Use != v.step.Use {
			v.frame = f.frameOf(play, step.Use)
		}
		*v = visit{frame: v.frame, world: world, step: step}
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

// sitesOfValue is that of the analysis, as far as the walker may add to it.
func (f *walker) sitesOfValue(file *varfile.File, n *yaml.Node) []*site {
	sites, known := f.ofValue[n]
	if !known && f.exclusive {
		return f.Analysis.sitesOfValue(file, n)
	}
	f.mustRerun = f.mustRerun || !known
	return sites
}

func (f *walker) sitesOfTemplate(file *varfile.File) []*site {
	if f.exclusive {
		f.indexFiles(file)
	}
	sites, known := f.ofFile[file]
	f.mustRerun = f.mustRerun || !known
	return sites
}

// inheritLocals passes the names that templates set on to those that they render, at any depth.
func (a *Analysis) inheritLocals(walkers []*walker) {
	renders := map[*site][]*varfile.File{}
	var queue []*site
	for _, f := range walkers {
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
				if s.inherit(queue[0].bound) {
					queue = append(queue, s)
				}
			}
		}
	}
}
