package vars

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// definers holds, by name, the steps that a reader's candidates depend on its place beside.
type definers struct {
	byName map[string][]*plan.Step
	// forks holds the indexes at which the children of a step pass into another branch or section.
	forks map[*plan.Step][]int
	// anyStep is set if a role may end early, which sets any step apart from the next.
	anyStep bool

	mu sync.Mutex
	// borders holds the indexes at which a name's candidates may change, in order.
	borders  map[string][]int
	unsorted []int
	// shortcuts holds, by name, what [World.shortcutsOf] has worked out.
	shortcuts sync.Map
	// loadIndexes is the same for [World.loadIndexOf].
	loadIndexes sync.Map
}

// Varying returns a function that reports whether, in any of some worlds, a name's candidates depend on more than the
// play and the role that a step is in. Guesses do not count.
func Varying(worlds []*World) func(name string) bool {
	names := map[string]bool{}
	modules := map[*varfile.File]bool{}
	for i, d := range parallel.Map(worlds, func(w *World) *definers { return w.definers() }) {
		written := worlds[i].writers
		for _, some := range []iter.Seq[string]{maps.Keys(d.byName), maps.Keys(written.assigned), maps.Keys(written.loaded)} {
			for name := range some {
				names[name] = true
			}
		}
		for _, source := range written.moduleSources {
			modules[source] = true
		}
	}
	sources := slices.Collect(maps.Keys(modules))
	return func(name string) bool {
		returns := func(source *varfile.File) bool { return worlds[0].Project.FactReturnedBy(source, name) != nil }
		return names[name] || variesOtherwise(name) || slices.ContainsFunc(sources, returns)
	}
}

// variesOtherwise is for what any loop defines, and the facts of the modules that some runs have.
func variesOtherwise(name string) bool {
	return strings.HasPrefix(name, "ansible_loop") || fromOtherModules(name) != ""
}

func newDefiners(w *World) *definers {
	d := &definers{byName: map[string][]*plan.Step{}, forks: map[*plan.Step][]int{}, borders: map[string][]int{}}
	add := func(set *varfile.Set, step *plan.Step) {
		for _, v := range set.All() {
			d.byName[v.Name] = append(d.byName[v.Name], step)
		}
	}
	for _, play := range w.Plays {
		for _, entry := range play.Imports {
			add(entry.Vars, play.Start)
		}
		for _, use := range play.Roles {
			if use.Public && use.LoadedBy != nil {
				for _, l := range w.addExported(w.addExported(nil, use, RoleDefaults), use, RoleVars) {
					add(l.set, use.Call)
				}
			}
		}
	}
	for _, step := range w.Steps {
		if parent := step.Parent; parent != nil && parent.Index < step.Index && step.Last < parent.Last {
			if next := w.Steps[step.Last+1]; next.Branch != step.Branch || sectionOf(next) != sectionOf(step) {
				d.forks[parent] = append(d.forks[parent], next.Index)
			}
		}
		if task := step.Task; task != nil && task.Module != ansible.RoleModule {
			add(task.Vars, step)
			add(task.Applied, step)
			for _, name := range task.LoopVars() {
				d.byName[name] = append(d.byName[name], step)
			}
		}
	}
	d.anyStep = slices.ContainsFunc(
		w.writers.ends,
		func(end *plan.Step) bool { return source.Text(end.Task.ModuleValue) == "end_role" },
	)
	return d
}

// SameUntil returns the index of the first later step at which, on any host, a name's candidates may be others than
// here, apart from guesses and from what comes with another role.
func (c *Context) SameUntil(name string) int {
	d := c.world.definers()
	step := c.Step
	if d.anyStep || step.Handler || strings.HasPrefix(name, "ansible_loop") {
		return step.Index + 1
	}
	d.mu.Lock()
	borders, ok := d.borders[name]
	if !ok {
		borders = c.world.bordersOf(name)
		d.borders[name] = borders
	}
	d.mu.Unlock()
	until := step.Play.FirstHandler
	if next, _ := slices.BinarySearch(borders, step.Index+1); next < len(borders) {
		until = min(until, borders[next])
	}
	return max(until, step.Index+1)
}

func (w *World) bordersOf(name string) []int {
	borders := w.definers().unsorted[:0]
	var last *plan.Step
	add := func(step *plan.Step) {
		borders = append(borders, step.Earliest)
		// A reader shares the conditions of the steps above a writer while it is below them too, and in the same branch.
		for at := step; at != nil && (last == nil || !at.Holds(last)); at = at.Parent {
			borders = append(append(borders, at.Index, at.Index+1, at.Last+1), w.definers().forks[at]...)
		}
		last = step
	}
	for _, step := range w.definers().byName[name] {
		add(step)
	}
	for _, writers := range [][]writer{w.writers.assigned[name], w.writers.loaded[name]} {
		for i := range writers {
			add(writers[i].Step)
		}
	}
	for _, module := range w.modulesReturning(name) {
		add(module.step)
	}
	slices.Sort(borders)
	w.definers().unsorted = borders
	return slices.Clone(slices.Compact(borders))
}

// RoleSets lists the variables that the tasks of a role see, and those of its play do not.
func (w *World) RoleSets(use *plan.Use) []*varfile.Set {
	var sets []*varfile.Set
	index := w.roleIndex(roleKey{use: use})
	for _, layers := range [][]layer{index.defaults.layers, index.vars.layers} {
		for i := range layers {
			sets = append(sets, layers[i].set)
		}
	}
	for _, outer := range chain(use) {
		sets = append(sets, outer.Params)
	}
	return slices.DeleteFunc(sets, func(set *varfile.Set) bool { return len(set.All()) == 0 })
}
