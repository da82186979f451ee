package vars

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/plan"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// writers indexes the steps whose effects outlast them. Every list is in the order of the run.
type writers struct {
	// assigned holds set_fact and register by name, and computed those whose name is a template.
	assigned map[string][]Candidate
	computed []Candidate
	patterns []string // of the computed names
	// loaded holds include_vars and lazy sets by name, and sealed the loads of files that cannot be read.
	loaded map[string][]Candidate
	sealed []Candidate

	// unread holds the includes whose tasks are not known, and ends the tasks that end a play early.
	unread, ends        []*plan.Step
	changers, gatherers []*plan.Step
	modules             []localModule
}

func (w *World) indexWriters() {
	index := writers{assigned: map[string][]Candidate{}, loaded: map[string][]Candidate{}}
	for _, step := range w.Steps {
		if step.Unread != "" {
			index.unread = append(index.unread, step)
		}
		if !step.Acts() {
			continue
		}
		task := step.Task
		index.addLoad(step)
		for _, assignment := range task.Assignments() {
			candidate := Candidate{Var: assignment.Var, Level: SetFact, Step: step}
			switch {
			case ansible.Templated(assignment.Name):
				candidate.Guess = true
				index.computed, index.patterns = append(index.computed, candidate), append(index.patterns, w.Project.Pattern(ansible.Search{}, assignment.Name))
			case assignment.Lazy:
				candidate.Level = IncludeVars
				index.loaded[assignment.Name] = append(index.loaded[assignment.Name], candidate)
			default:
				index.assigned[assignment.Name] = append(index.assigned[assignment.Name], candidate)
			}
		}
		if name := task.Keyword("register"); name != nil {
			registered := &varfile.Var{Name: name.Value, File: task.File, Line: name.Line}
			index.assigned[name.Value] = append(index.assigned[name.Value], Candidate{Var: registered, Level: Register, Step: step})
		}
		switch module := task.Module; {
		case module == "group_by" || module == "add_host":
			index.changers = append(index.changers, step)
		case module == "setup" || module == "gather_facts":
			index.gatherers = append(index.gatherers, step)
		case module == "meta" && slices.Contains([]string{"end_host", "end_play", "end_batch", "end_role"}, source.Text(task.ModuleValue)):
			index.ends = append(index.ends, step)
		case w.libraries()[module] != nil:
			index.modules = append(index.modules, localModule{step, w.libraries()[module]})
		}
		if step.Load != nil {
			w.namespaces[step.Load.Namespace] = true
		}
	}
	w.writers = index
}

func (index *writers) addLoad(step *plan.Step) {
	load := step.Load
	if load == nil {
		return
	}
	like := Candidate{Level: IncludeVars, Step: step, Load: load}
	if load.Into != "" {
		like.Var = &varfile.Var{Name: load.Into, File: load.File, Line: load.Node.Line}
		index.loaded[load.Into] = append(index.loaded[load.Into], like)
		return
	}
	if len(load.Files) == 0 && load.Computed {
		like.Var, like.Guess = &varfile.Var{File: load.File, Line: load.Node.Line}, true
		index.sealed = append(index.sealed, like)
	}
	for _, f := range load.Files {
		if like.Guess = f.Vars().Sealed != nil; like.Guess {
			like.Var = &varfile.Var{File: f, Line: 1}
			index.sealed = append(index.sealed, like)
		}
		for _, v := range f.Vars().All() {
			if like.Var = v; f.Vars().Get(v.Name) == v {
				index.loaded[v.Name] = append(index.loaded[v.Name], like)
			}
		}
	}
}

// libraries returns the project's own modules that return facts, by name.
func (w *World) libraries() map[string]*varfile.File {
	if w.ownModules == nil {
		w.ownModules = map[string]*varfile.File{}
		for _, path := range w.Project.Paths {
			if folder := filepath.Base(filepath.Dir(path)); folder == "library" || folder == "action_plugins" || folder == "modules" {
				if f := w.Project.Loader.Load(path); strings.Contains(f.Text, "ansible_facts") {
					w.ownModules[strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))] = f
				}
			}
		}
	}
	return w.ownModules
}

// earlier keeps the candidates whose steps may have run, latest first.
func (c *Context) earlier(lists ...[]Candidate) []Candidate {
	var found []Candidate
	for _, list := range lists {
		for _, candidate := range slices.Backward(list) {
			if c.mayFollow(candidate.Step) {
				found = append(found, candidate)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b Candidate) int { return b.Step.Index - a.Step.Index })
	return found
}

func (c *Context) assigned(name string) []Candidate {
	var found []Candidate
	for _, step := range c.world.writers.unread {
		if !c.abstract() && c.mayFollow(step) && !step.Holds(c.Step) {
			guess := Candidate{Var: &varfile.Var{Name: name, File: step.Task.File, Line: step.Task.Node.Line}, Level: SetFact, Step: step, Guess: true}
			found = append(found, guess)
		}
	}
	for i, candidate := range c.world.writers.computed {
		if MatchesPattern(c.world.writers.patterns[i], name) {
			found = append(found, candidate)
		}
	}
	if len(found) == 0 && c.abstract() {
		return c.assignedAnywhere(name)
	}
	found = c.earlier(c.world.writers.assigned[name], found)
	kept := found[:0]
	for _, candidate := range found {
		switch {
		case candidate.Step.Unread != "" && candidate.Guess:
			candidate.Verdict = c.ran(candidate.Step).and(maybe(false, "what it includes may set it: %s", candidate.Step.Unread))
		case candidate.Level == Register:
			candidate.Verdict = c.reached(candidate.Step)
		default:
			candidate = c.asAssigned(candidate, name)
		}
		if !candidate.Guess || !candidate.Never() {
			kept = append(kept, candidate)
		}
	}
	return kept
}

// assignedAnywhere leaves out what can never matter on any host: all before a task that surely ran, and the earlier runs of a task
// that may not have. A role that is included a hundred times would otherwise give a hundred candidates.
func (c *Context) assignedAnywhere(name string) []Candidate {
	var found []Candidate
	writers := c.world.writers.assigned[name]
	for i := len(writers) - 1; i >= 0; i-- {
		step := writers[i].Step
		repeated := slices.ContainsFunc(found, func(later Candidate) bool { return later.Step.Task == step.Task })
		if repeated && (step.Play != c.Step.Play || step.Index >= c.Step.Index || c.liesApart(step)) || !c.mayFollow(step) {
			continue
		}
		candidate := writers[i]
		if candidate.Level == Register {
			candidate.Verdict = c.reached(step)
		} else {
			candidate = c.asAssigned(candidate, name)
		}
		if !repeated && !candidate.Never() || candidate.Always() {
			found = append(found, candidate)
		}
		if candidate.Always() {
			break
		}
	}
	return found
}

// liesApart reports whether a step is below an include that may not run, and that the context's own step is not below.
func (c *Context) liesApart(step *plan.Step) bool {
	for at := step.Parent; at != nil && !at.Holds(c.Step); at = at.Parent {
		if at.Task.Dynamic() && at.Task.Conditional() {
			return true
		}
	}
	return false
}

func (c *Context) asAssigned(candidate Candidate, name string) Candidate {
	candidate.Verdict = c.ran(candidate.Step)
	if delegates(candidate.Step) {
		candidate.Verdict = c.delegated(candidate.Step)
	}
	if !candidate.Guess || candidate.Never() {
		return candidate
	}
	computed := maybe(false, "the name that it sets is computed: %s", candidate.Name)
	if !c.abstract() && candidate.Step.Index < c.Step.Index {
		if done := c.performer(candidate.Step).perform(); done.namesKnown {
			computed = Verdict{Holds: done.values[name] != nil, Sure: true}
		}
	}
	candidate.Var = &varfile.Var{Name: name, File: candidate.File, Line: candidate.Line, Value: candidate.Value}
	candidate.Verdict, candidate.Guess = candidate.and(computed), !computed.Holds
	return candidate
}

func (c *Context) included(name string) []Candidate {
	found := c.earlier(c.world.writers.loaded[name], c.world.writers.sealed)
	for i := range found {
		candidate := &found[i]
		candidate.Verdict = c.ran(candidate.Step)
		if load := candidate.Load; load != nil && load.Into == "" && !candidate.Never() {
			candidate.Verdict = candidate.and(c.reads(load, candidate.Step, candidate.File))
		}
		if candidate.Guess {
			candidate.Var = &varfile.Var{Name: name, File: candidate.File, Line: candidate.Line}
			candidate.Verdict = candidate.and(maybe(false, "it loads a file that cannot be read here, which may define it"))
		}
	}
	// The files of one loop count in the order in which they were read.
	slices.SortStableFunc(found, func(a, b Candidate) int {
		if a.Step != b.Step || a.Load == nil || b.Load == nil || c.abstract() || a.Step.Index >= c.Step.Index {
			return b.Step.Index - a.Step.Index
		}
		files := c.performer(a.Step).perform().files
		return lastIndex(files, b.File) - lastIndex(files, a.File)
	})
	return found
}

func lastIndex(files []*varfile.File, f *varfile.File) int {
	for i, other := range slices.Backward(files) {
		if other == f {
			return i
		}
	}
	return -1
}
