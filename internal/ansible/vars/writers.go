package vars

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// writers indexes the steps whose effects outlast them. Every list is in the order of the run.
type writers struct {
	// assigned holds set_fact and register by name, and computed those whose name is a template.
	assigned map[string][]writer
	computed []*computedName
	// loaded holds include_vars and lazy sets by name, and sealed the loads of files that cannot be read.
	loaded map[string][]writer
	sealed []writer

	// unread holds the includes whose tasks are not known, and ends the tasks that end a play early.
	unread, ends        []*plan.Step
	changers, gatherers []*plan.Step
	modules             []localModule
	// moduleSources holds the file of each of those modules once.
	moduleSources []*varfile.File
	// delegating holds the steps that write to the host that they are delegated to.
	delegating map[*plan.Step]bool
	// factModules holds those of Ansible's own that the run uses, and that give facts without a prefix.
	factModules map[string]bool
	factSources factSources
}

// A computedName is an assignment whose name is a template, with each step at which it is made.
type computedName struct {
	pattern string
	writers []writer
}

// A writer is the part of a [Candidate] that is the same wherever it is seen from.
type writer struct {
	Var   *varfile.Var
	Step  *plan.Step
	Load  *plan.Load
	Level Level
	Guess bool
}

func (w writer) candidate() Candidate {
	return Candidate{Var: w.Var, Step: w.Step, Load: w.Load, Level: w.Level, Guess: w.Guess}
}

func (w *World) indexWriters() {
	index := writers{
		assigned:    map[string][]writer{},
		loaded:      map[string][]writer{},
		delegating:  map[*plan.Step]bool{},
		factModules: map[string]bool{},
	}
	modules := w.Project.FactModules()
	computed := map[*varfile.Var]*computedName{}
	addComputed := func(assignment ansible.Assignment, step *plan.Step) {
		name := computed[assignment.Var]
		if name == nil {
			name = &computedName{pattern: w.Project.Pattern(ansible.Search{}, assignment.Name)}
			computed[assignment.Var] = name
			index.computed = append(index.computed, name)
		}
		name.writers = append(name.writers, writer{Var: assignment.Var, Level: SetFact, Step: step, Guess: true})
	}
	for _, step := range w.Steps {
		if step.Unread != "" {
			index.unread = append(index.unread, step)
		}
		if !step.Acts() {
			continue
		}
		task := step.Task
		index.addLoad(step)
		if len(task.Assignments()) > 0 && delegates(step) {
			index.delegating[step] = true
		}
		for _, assignment := range task.Assignments() {
			written := writer{Var: assignment.Var, Level: SetFact, Step: step}
			switch {
			case ansible.Templated(assignment.Name):
				addComputed(assignment, step)
			case assignment.Lazy:
				written.Level = IncludeVars
				index.loaded[assignment.Name] = append(index.loaded[assignment.Name], written)
			default:
				index.assigned[assignment.Name] = append(index.assigned[assignment.Name], written)
			}
		}
		for _, assignment := range step.Defaulted() {
			addComputed(assignment, step)
		}
		ownModule := modules[task.Module]
		if ownModule == nil {
			index.factSources.add(step)
		}
		for _, registered := range task.RegisteredVars() {
			index.assigned[registered.Name] = append(
				index.assigned[registered.Name],
				writer{Var: registered, Level: Register, Step: step},
			)
		}
		switch module := task.Module; {
		case module == "group_by" || module == "add_host":
			index.changers = append(index.changers, step)
		case module == "setup" || module == "gather_facts":
			index.gatherers = append(index.gatherers, step)
		case module == "meta" && strings.HasPrefix(task.Free, "end_"):
			index.ends = append(index.ends, step)
		case module == "package_facts" || module == "service_facts" || module == "mount_facts" || module == "getent":
			index.factModules[module] = true
		case ownModule != nil:
			index.modules = append(index.modules, localModule{step, ownModule})
			if !slices.Contains(index.moduleSources, ownModule) {
				index.moduleSources = append(index.moduleSources, ownModule)
			}
		}
		if step.Load != nil {
			w.namespaces[step.Load.Namespace] = true
		}
	}
	w.writers = index
}

// Writes reports whether a task of the run sets, registers or loads a name. Guesses do not count.
func (w *World) Writes(name string) bool {
	return len(w.writers.assigned[name])+len(w.writers.loaded[name]) > 0
}

// maySet reports whether any task may give a name a value other than by registering it.
func (index *writers) maySet(name string) bool {
	return len(index.loaded[name]) > 0 ||
		slices.ContainsFunc(index.assigned[name], func(by writer) bool { return by.Level != Register }) ||
		index.mayCompute(name)
}

func (index *writers) mayCompute(name string) bool {
	return slices.ContainsFunc(index.computed, func(by *computedName) bool { return MatchesPattern(by.pattern, name) })
}

func (index *writers) addLoad(step *plan.Step) {
	load := step.Load
	if load == nil {
		return
	}
	like := writer{Level: IncludeVars, Step: step, Load: load}
	if load.Into != "" {
		like.Var = &varfile.Var{Name: load.Into, File: load.File, Line: load.Node.Line}
		index.loaded[load.Into] = append(index.loaded[load.Into], like)
		return
	}
	if len(load.Files) == 0 && load.Computed {
		like.Var = &varfile.Var{File: load.File, Line: load.Node.Line}
		like.Guess = true
		index.sealed = append(index.sealed, like)
	}
	for _, f := range load.Files {
		like.Guess = f.Vars().Sealed != nil
		if like.Guess {
			like.Var = &varfile.Var{File: f, Line: 1}
			index.sealed = append(index.sealed, like)
		}
		for _, v := range f.Vars().All() {
			like.Var = v
			if f.Vars().Get(v.Name) == v {
				index.loaded[v.Name] = append(index.loaded[v.Name], like)
			}
		}
	}
}
