package xref

import (
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// Levels is a set of levels. Any definition in an inventory counts as [vars.HostLine].
type Levels uint32

// Of returns the set of some levels.
func Of(levels ...vars.Level) (set Levels) {
	for _, level := range levels {
		set |= 1 << level
	}
	return set
}

// Has reports whether the set holds any of the levels.
func (set Levels) Has(levels ...vars.Level) bool { return set&Of(levels...) != 0 }

// Any reports whether one of the set's levels is as wanted.
func (set Levels) Any(wanted func(vars.Level) bool) bool {
	for level := vars.Connection; level <= vars.LoopVar; level++ {
		if set.Has(level) && wanted(level) {
			return true
		}
	}
	return false
}

type levelIndexer struct {
	*Index
	done map[setAtLevel]bool
}

type setAtLevel struct {
	set   *varfile.Set
	level vars.Level
}

func (l levelIndexer) add(level vars.Level, sets ...*varfile.Set) {
	for _, set := range sets {
		if len(set.All()) == 0 || l.done[setAtLevel{set, level}] {
			continue
		}
		l.done[setAtLevel{set, level}] = true
		for _, v := range set.All() {
			l.Levels[v.Name] |= Of(level)
		}
	}
}

func (l levelIndexer) addLoad(level vars.Level, load *plan.Load) {
	if load.Into != "" {
		l.Levels[load.Into] |= Of(level)
		return
	}
	for _, f := range load.Files {
		l.add(level, f.Vars())
	}
}

func (x *Index) indexLevels() {
	l := levelIndexer{x, map[setAtLevel]bool{}}
	l.add(vars.ExtraVars, x.Extra...)
	for name := range x.Definitions {
		if len(x.InInventories(name)) > 0 {
			x.Levels[name] |= Of(vars.HostLine)
		}
	}
	for _, plays := range x.Plays {
		for _, play := range plays {
			l.add(vars.PlayVars, play.Vars)
			l.add(vars.Prompt, play.Prompts)
			for _, entry := range play.Imports {
				l.add(vars.PlayVars, entry.Vars)
			}
			for _, load := range play.Loads {
				l.addLoad(vars.VarsFiles, load)
			}
		}
	}
	for task, steps := range x.Steps {
		l.addTask(task)
		for _, step := range steps {
			if step.Load != nil {
				l.addLoad(vars.IncludeVars, step.Load)
			}
			if step.Calls != nil {
				l.add(vars.RoleDefaults, step.Calls.Defaults...)
				l.add(vars.RoleVars, step.Calls.Vars...)
			}
		}
	}
}

func (l levelIndexer) addTask(task *ansible.Task) {
	switch {
	case task.Dynamic():
		l.add(vars.IncludeParams, task.Vars)
		l.add(vars.BlockVars, task.Applied)
	case task.CallsRole():
		l.add(vars.RoleVars, task.Vars)
	default:
		l.add(vars.TaskVars, task.Vars)
	}
	l.add(vars.RoleParams, task.Params)
	if task.Module == "add_host" {
		l.add(vars.HostLine, task.Args)
	}
	for _, assignment := range task.Assignments() {
		l.Levels[assignment.Name] |= Of(vars.SetFact)
	}
	for _, name := range task.LoopVars() {
		l.Levels[name] |= Of(vars.LoopVar)
	}
	for _, registered := range task.RegisteredVars() {
		l.Levels[registered.Name] |= Of(vars.Register)
	}
}

// InInventories lists a name's definitions in all inventories, group_vars and host_vars.
func (x *Index) InInventories(name string) []vars.Candidate { return x.AnyHost.Named(name) }
