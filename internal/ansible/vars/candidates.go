package vars

import (
	"iter"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A Candidate is a definition, with whether it is in force. Its Value is nil if no text gives one, as for a fact.
type Candidate struct {
	*varfile.Var
	Verdict
	// Owner is the group, host or role that the definition belongs to, if any.
	Owner string
	// Use is set for a role's definitions, Step for a task's, and Load for those of a file that is loaded.
	Use  *plan.Use
	Step *plan.Step
	Load *plan.Load
	// Via is the role that shows a role's definition to the play. Leaked is set if that is how it is seen.
	Via    *plan.Use
	Leaked bool
	// Guess is set for a source that cannot be read, and so may or may not define the name.
	Guess bool
	Level Level
}

// Namespace returns the variable that the definition's file was loaded into by the vars_file lookup, if any.
func (c *Candidate) Namespace() string {
	if c.Load == nil {
		return ""
	}
	return c.Load.Namespace
}

// Enclosed reports whether the definition can be read only through its namespace.
func (c *Candidate) Enclosed() bool { return c.Namespace() != "" && !c.Load.Passed[c.Name] }

// Private reports whether only today's rules let the definition be seen outside its role.
func (c *Candidate) Private() bool { return c.Leaked && !c.Via.Declared }

// InventoryDir returns the folder that holds the group_vars or host_vars of the definition.
func (c Candidate) InventoryDir() string {
	return c.File.Abs[:max(0, strings.LastIndex(c.File.Abs, "group_vars")-1, strings.LastIndex(c.File.Abs, "host_vars")-1)]
}

var nowhere = varfile.NewFile(source.New("", ""), "")

func unwritten(name string, level Level, verdict Verdict) Candidate {
	return Candidate{Var: &varfile.Var{Name: name, File: nowhere}, Level: level, Verdict: verdict}
}

// A layer is a set of variables, with what its candidates have in common.
type layer struct {
	set  *varfile.Set
	like Candidate
	// sealedWhy is the reason of each guess that a sealed set gives, if it has been worded.
	sealedWhy string
}

func newLayer(set *varfile.Set, level Level, owner string) layer {
	l := layer{set: set, like: Candidate{Level: level, Owner: owner, Verdict: yes}}
	if set != nil && set.Sealed != nil {
		l.sealedWhy = whySealed(set.Sealed)
	}
	return l
}

func whySealed(f *varfile.File) string {
	if f.Vaulted() {
		return f.Path + " is encrypted, and may define it" + VaultNamesAdvice
	}
	return f.Path + " does not parse, and may define it"
}

func mayDefine(set *varfile.Set, name string) bool {
	return set != nil && (set.Sealed != nil || set.Get(name) != nil)
}

// addTo appends the layer's definitions of a name, strongest first.
func (l layer) addTo(found []Candidate, name string) []Candidate {
	if !mayDefine(l.set, name) {
		return found
	}
	candidate := l.like
	if l.set.Sealed != nil {
		if l.sealedWhy == "" {
			l.sealedWhy = whySealed(l.set.Sealed)
		}
		candidate.Var = &varfile.Var{Name: name, File: l.set.Sealed, Line: 1}
		candidate.Guess = true
		candidate.Verdict = candidate.and(Verdict{Why: l.sealedWhy})
		return append(found, candidate)
	}
	candidate.Var = l.set.Get(name)
	if l.set.Doubt != "" {
		candidate.Verdict = candidate.and(maybe(true, "%s", l.set.Doubt))
	}
	return append(found, candidate)
}

// fromLayers appends the definitions of a name in layers that are ordered weakest first, strongest first.
func fromLayers(found []Candidate, layers []layer, name string) []Candidate {
	for i := len(layers) - 1; i >= 0; i-- {
		if mayDefine(layers[i].set, name) {
			found = layers[i].addTo(found, name)
		}
	}
	return found
}

// A finder appends a part of a name's candidates, strongest first.
type finder struct {
	find func(c *Context, found []Candidate, name string) []Candidate
	// inHostvars is set if hostvars shows the part, and early if the name of a vars_files entry sees it.
	inHostvars, early bool
}

// finders is Ansible's order, strongest first. It is filled at start-up because the finders evaluate variables in turn.
var finders []finder

func init() {
	finders = []finder{
		{(*Context).loopVariable, false, false},
		{(*Context).magicVariable, true, true},
		{(*Context).extraVars, true, true},
		{(*Context).unmodelled, true, true},
		{(*Context).includeParams, false, false},
		{(*Context).roleParams, false, false},
		{(*Context).assigned, true, false},
		{(*Context).included, true, false},
		{(*Context).taskVars, false, false},
		{(*Context).roleVars, false, false},
		{(*Context).varsFiles, false, true},
		{(*Context).playVars, false, true},
		{(*Context).facts, true, true},
		{(*Context).inventoryVars, true, true},
		{(*Context).roleDefaults, false, true},
		{(*Context).lastResort, true, true},
	}
}

// Candidates yields every definition of a name that is in reach, strongest first, those that are skipped too.
// It works out no more of them than are asked for.
func (c *Context) Candidates(name string) iter.Seq[Candidate] {
	return func(yield func(Candidate) bool) {
		c.ask(topic{kind: strongestDefinitions, name: name})
		for candidate := range c.candidates(name) {
			if !yield(candidate) {
				return
			}
			if candidate.Always() {
				c.ask(topic{kind: allDefinitions, name: name})
			}
		}
	}
}

// candidates is [Context.Candidates] without a record of the question.
func (c *Context) candidates(name string) iter.Seq[Candidate] {
	return func(yield func(Candidate) bool) {
		found := c.takeList()
		defer func() { c.returnList(found) }()
		for _, part := range finders {
			if !c.sees(part) {
				continue
			}
			asked := len(c.world.asked)
			found = c.withoutRuledOut(part.find(c, found[:0], name), name)
			c.world.forgetAsked(asked)
			for i := range found {
				if !yield(found[i]) {
					return
				}
			}
		}
	}
}

// takeList gives room for candidates. A world that is asked about any host may be shared, so it keeps none.
func (c *Context) takeList() []Candidate {
	w := c.world
	if c.abstract() || len(w.spareLists) == 0 {
		return nil
	}
	last := len(w.spareLists) - 1
	list := w.spareLists[last]
	w.spareLists = w.spareLists[:last]
	return list
}

func (c *Context) returnList(list []Candidate) {
	if !c.abstract() && cap(list) > 0 {
		c.world.spareLists = append(c.world.spareLists, list)
	}
}

// AppendCandidates appends all that [Context.Candidates] yields.
func (c *Context) AppendCandidates(found []Candidate, name string) []Candidate {
	c.ask(topic{kind: allDefinitions, name: name})
	defer c.world.forgetAsked(len(c.world.asked))
	for _, part := range finders {
		if c.sees(part) {
			found = part.find(c, found, name)
		}
	}
	return c.withoutRuledOut(found, name)
}

// HasCandidateIn reports, for any host, whether one of a name's candidates is written in a file. It works in some
// room, and returns that for the next call.
func (c *Context) HasCandidateIn(room []Candidate, name string, f *varfile.File) ([]Candidate, bool) {
	isInFile := func(candidate Candidate) bool { return candidate.File == f }
	for _, part := range slices.Backward(finders) { // most values are defaults
		if !c.sees(part) {
			continue
		}
		room = c.withoutRuledOut(part.find(c, room[:0], name), name)
		if slices.ContainsFunc(room, isInFile) {
			return room, true
		}
	}
	return room, false
}

func (c *Context) sees(part finder) bool {
	return (!c.hostvars || part.inHostvars) && (c.loading == nil && !c.hostless || part.early)
}

func (c *Context) extraVars(found []Candidate, name string) []Candidate {
	return fromLayers(found, c.world.extra, name)
}

func (c *Context) playVars(found []Candidate, name string) []Candidate {
	play := c.Step.Play
	prompted := play.Prompts.Get(name)
	if prompted != nil {
		found = newLayer(play.Prompts, Prompt, "").addTo(found, name)
	}
	for _, entry := range slices.Backward(play.Imports) {
		if mayDefine(entry.Vars, name) {
			found = newLayer(entry.Vars, PlayVars, "").addTo(found, name)
		}
	}
	if own := play.Vars.Get(name); own == nil || own == prompted || play.PassesOn[name] {
		return found
	}
	return newLayer(play.Vars, PlayVars, "").addTo(found, name)
}

func (c *Context) taskVars(found []Candidate, name string) []Candidate {
	for at := range c.Step.Lineage() {
		if at.Task == nil || at.Task.Module == ansible.RoleModule {
			continue
		}
		level := BlockVars
		if at == c.Step {
			level = TaskVars
		} else {
			found = addOfStep(found, at.Task.Applied, level, at, name)
		}
		if !at.Task.Dynamic() {
			found = addOfStep(found, at.Task.Vars, level, at, name)
		}
	}
	return found
}

func (c *Context) includeParams(found []Candidate, name string) []Candidate {
	for at := range c.Step.Lineage() {
		if at.Task == nil {
			continue
		}
		// A role that includes another lays its own parameters over those of the include.
		if at.Task.CallsRole() && at.Task.Module != ansible.RoleModule && at.Use != nil && mayDefine(at.Use.Params, name) {
			found = roleLayer(at.Use, at.Use.Params, RoleParams).addTo(found, name)
		}
		if !at.Task.Dynamic() {
			continue
		}
		if at != c.Step {
			found = append(found, loopVariableOf(at, name)...)
		}
		found = addOfStep(found, at.Task.Vars, IncludeParams, at, name)
	}
	return found
}

func addOfStep(found []Candidate, set *varfile.Set, level Level, step *plan.Step, name string) []Candidate {
	if !mayDefine(set, name) {
		return found
	}
	return layer{set: set, like: Candidate{Level: level, Verdict: yes, Step: step}}.addTo(found, name)
}
