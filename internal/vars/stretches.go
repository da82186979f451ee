package vars

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/plan"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// definers holds, by name, the steps that a reader's candidates depend on its place beside.
type definers struct {
	byName map[string][]*plan.Step
	// borders holds the indexes at which a name's candidates may change, in order.
	borders map[string][]int
	// anyStep is set if a role may end early, which sets any step apart from the next.
	anyStep bool
}

// Varies reports whether a name's candidates, guesses apart, depend on more than the play and the role that a step is in.
func (w *World) Varies(name string) bool {
	return len(w.definers().byName[name]) > 0 || w.writers.assigned[name] != nil || w.writers.loaded[name] != nil || variesOtherwise(name) ||
		slices.ContainsFunc(w.writers.modules, func(module localModule) bool { return strings.Contains(module.source.Text, name) })
}

// variesOtherwise is for what any loop defines, and the facts of the modules that some runs have.
func variesOtherwise(name string) bool {
	return strings.HasPrefix(name, "ansible_loop") || fromOtherModules[name] != "" || strings.HasPrefix(name, "getent_")
}

func (w *World) definers() *definers {
	if w.definedBy != nil {
		return w.definedBy
	}
	d := &definers{byName: map[string][]*plan.Step{}, borders: map[string][]int{}}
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
				for _, l := range append(w.exported(use, RoleDefaults), w.exported(use, RoleVars)...) {
					add(l.set, use.Call)
				}
			}
		}
	}
	for _, step := range w.Steps {
		if task := step.Task; task != nil && task.Module != ansible.RoleModule {
			add(task.Vars, step)
			if apply := task.Arg("apply"); apply != nil {
				add(w.applied(task, apply), step)
			}
			for _, name := range task.LoopVars() {
				d.byName[name] = append(d.byName[name], step)
			}
		}
	}
	d.anyStep = slices.ContainsFunc(w.writers.ends, func(end *plan.Step) bool { return source.Text(end.Task.ModuleValue) == "end_role" })
	w.definedBy = d
	return d
}

// SameUntil returns the index of the first later step at which, on any host, a name's candidates may be others than here,
// apart from guesses and from what comes with another role.
func (c *Context) SameUntil(name string) int {
	d, step := c.world.definers(), c.Step
	if d.anyStep || step.Handler || strings.HasPrefix(name, "ansible_loop") {
		return step.Index + 1
	}
	borders, ok := d.borders[name]
	if !ok {
		borders = c.world.bordersOf(name)
		d.borders[name] = borders
	}
	until := step.Play.FirstHandler
	if next, _ := slices.BinarySearch(borders, step.Index+1); next < len(borders) {
		until = min(until, borders[next])
	}
	return max(until, step.Index+1)
}

func (w *World) bordersOf(name string) []int {
	steps := slices.Clone(w.definers().byName[name])
	for _, writer := range slices.Concat(w.writers.assigned[name], w.writers.loaded[name]) {
		steps = append(steps, writer.Step)
	}
	for _, module := range w.writers.modules {
		if strings.Contains(module.source.Text, name) {
			steps = append(steps, module.step)
		}
	}
	var borders []int
	seen := map[*plan.Step]bool{}
	for _, step := range steps {
		borders = append(borders, step.Earliest)
		// A reader shares the conditions of the steps above a writer while it is below them too, and in the same branch.
		for at := step; at != nil && !seen[at]; at = at.Parent {
			seen[at], borders = true, append(borders, at.Index, at.Index+1, at.Last+1)
			for i, last := at.Index+1, at; i <= at.Last; i = w.Steps[i].Last + 1 {
				if child := w.Steps[i]; last != at && (child.Branch != last.Branch || sectionOf(child) != sectionOf(last)) {
					borders = append(borders, i)
				}
				last = w.Steps[i]
			}
		}
	}
	slices.Sort(borders)
	return slices.Compact(borders)
}

// RoleSets lists the variables that the tasks of a role see, and those of its play do not.
func (w *World) RoleSets(use *plan.Use) []*varfile.Set {
	var sets []*varfile.Set
	for _, l := range append(w.inside(use, RoleDefaults), w.inside(use, RoleVars)...) {
		sets = append(sets, l.set)
	}
	for _, outer := range chain(use) {
		sets = append(sets, outer.Params)
	}
	return slices.DeleteFunc(sets, func(set *varfile.Set) bool { return len(set.All()) == 0 })
}
