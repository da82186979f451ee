package plan

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/keywords"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A Doubt is something in a play that may change variables in a way that the model does not follow.
type Doubt struct {
	Step *Step
	// File and Line are where it is written.
	File *varfile.File
	Line int
	Why  string
	// Names holds patterns for the variables that it may change.
	Names []string
	// First and Last are the indexes of the steps that it may affect.
	First, Last int
	// ValuesOnly is set if it cannot change the level that a name is read from, and so is nothing to a rewrite.
	ValuesOnly bool
	// Spared holds the real paths of the folders whose reads it cannot change.
	Spared []string
}

// doubt records a doubt about every name, from a step to the end of the run. The caller may narrow it.
func (b *builder) doubt(step *Step, at *yaml.Node, format string, args ...any) *Doubt {
	doubt := &Doubt{
		Step:  step,
		File:  step.Play.Book.File,
		Line:  at.Line,
		Why:   fmt.Sprintf(format, args...),
		Names: []string{ansible.Wildcard},
		First: step.Index,
		Last:  math.MaxInt,
	}
	if step.Task != nil {
		doubt.File = step.Task.File
	}
	b.Doubts = append(b.Doubts, doubt)
	return doubt
}

// doubtEffect records a doubt about what a task leaves behind, which the task itself does not see.
func (b *builder) doubtEffect(step *Step, at *yaml.Node, format string, args ...any) *Doubt {
	doubt := b.doubt(step, at, format, args...)
	doubt.First++
	return doubt
}

func (b *builder) doubtUnknownKeys(step *Step, mapping *yaml.Node, known keywords.Table) {
	for key := range source.Pairs(mapping) {
		if !known.Has(key.Value) {
			b.doubt(step, key, "the keyword %s is not known, and may change it", key.Value)
		}
	}
}

// findDoubts looks at a step once all that it holds is laid out.
func (b *builder) findDoubts(step *Step) {
	task := step.Task
	if task.Module == ansible.BlockModule {
		b.doubtUnknownKeys(step, task.Node, keywords.Block)
		return
	}
	if task.ModuleKey == nil { // a role's entry, or the task of an invented playbook
		return
	}
	if key := task.UnknownKey; key != nil {
		b.doubt(step, key, "the keyword %s is not known, and may change it", key.Value)
	}
	if control := task.Keyword("loop_control"); control != nil {
		b.doubtLoopControl(step, control)
	}
	if task.Module == "meta" {
		b.doubtMetaAction(step)
	}
	if options := keywords.Options[task.Module]; options != nil {
		b.doubtOptions(step, options)
	}
	if task.Module == "set_fact" || task.Module == "include_vars" {
		b.doubtDelegation(step)
	}
}

func isComputed(n *yaml.Node) bool {
	return slices.ContainsFunc(ansible.Listed(n), func(item *yaml.Node) bool { return ansible.Templated(item.Value) })
}

func (b *builder) doubtLoopControl(step *Step, control *yaml.Node) {
	b.doubtUnknownKeys(step, control, keywords.LoopControl)
	for _, key := range []string{"loop_var", "index_var"} {
		if name := source.Get(control, key); isComputed(name) {
			doubt := b.doubt(step, name, "the name of the loop's variable is computed")
			doubt.Names = []string{b.Project.Pattern(ansible.Search{}, name.Value), "item"}
			doubt.Last = step.Last
		}
	}
}

func (b *builder) doubtMetaAction(step *Step) {
	action := step.Task.Free
	switch keywords.MetaActions[action] {
	case keywords.Unknown:
		b.doubtEffect(step, step.Task.Node, "the meta action is not known, and may change it")
	case keywords.Doubted:
		b.doubtEffect(step, step.Task.Node, "meta: %s may change it", action).ValuesOnly = true
	}
}

// literalOptions holds the options that the model follows only where they are written out.
var literalOptions = strings.Fields(`depth files_matching ignore_files extensions hash_behaviour
	public allow_duplicates apply`)

// readsItsOptions holds the modules whose options decide which variables there are.
var readsItsOptions = strings.Fields(`set_fact include_vars add_host group_by`)

func (b *builder) doubtOptions(step *Step, options keywords.Table) {
	task := step.Task
	for _, arg := range task.Args.All() {
		switch {
		case arg.Name == "module" && ansible.ShortModule(task.ModuleKey.Value) != task.Module: // as under action
		case !options.Has(arg.Name) && !keywords.TakesAnyOption(task.Module):
			b.doubtEffect(step, task.Node, "the option %s of %s is not known, and may change it", arg.Name, task.Module)
		case options.Has(arg.Name) && slices.Contains(literalOptions, arg.Name) && isComputed(arg.Value):
			doubt := b.doubtEffect(step, task.Node, "the option %s of %s is computed", arg.Name, task.Module)
			if arg.Name == "public" {
				b.narrowToRole(doubt, step)
			}
		case arg.Name == "apply":
			b.doubtUnknownKeys(step, arg.Value, keywords.Block)
		}
	}
	if !slices.Contains(readsItsOptions, task.Module) {
		return
	}
	if isComputed(task.Keyword("args")) || task.Module != "include_vars" && ansible.Templated(task.Free) {
		b.doubtEffect(step, task.Node, "one template gives the arguments of %s", task.Module)
	}
	if load := step.Load; load != nil && ansible.Templated(load.Into) {
		doubt := b.doubtEffect(step, task.Node, "the name that include_vars loads into is computed")
		doubt.Names = []string{b.Project.Pattern(ansible.Search{}, load.Into)}
	}
	b.applyModuleDefaults(step)
}

// narrowToRole is for a call that may or may not be public, and so can only show its role's variables to others.
func (b *builder) narrowToRole(doubt *Doubt, call *Step) {
	task := call.Task
	if call.Calls == nil || call.Unread != "" || ansible.Templated(source.Text(task.Arg("name", "role"))) {
		return
	}
	names := []string{ansible.Wildcard + "role_names"}
	for uses := []*Use{call.Calls}; len(uses) > 0; uses = append(uses[1:], uses[0].Dependencies...) {
		use := uses[0]
		for _, set := range slices.Concat(use.Defaults, use.Vars, []*varfile.Set{use.Keyword, use.Params}) {
			if set != nil && set.Sealed != nil {
				return
			}
			for _, v := range set.All() {
				names = append(names, v.Name)
			}
		}
	}
	for _, step := range b.Steps[call.Index : call.Last+1] {
		if step.Task.Module == ansible.RoleModule && step.Unread != "" { // a dependency that is not there
			return
		}
	}
	doubt.Names = names
	if task.Arg("vars_from", "defaults_from") != nil || len(task.Vars.All()) > 0 {
		return
	}
	// The role itself sees these variables anyway.
	for _, folder := range []string{"tasks", "handlers", "templates", "defaults", "vars"} {
		doubt.Spared = append(doubt.Spared, b.Project.Loader.Real(filepath.Join(call.Calls.Role.Dir, folder)))
	}
}

// doubtDelegation covers the ways of writing to another host, other than a set_fact with a plain delegate_facts.
func (b *builder) doubtDelegation(step *Step) {
	task := step.Task
	toDelegate := step.Keyword("delegate_facts")
	computed := isComputed(toDelegate)
	if !computed && !ansible.IsTrue(toDelegate) {
		return
	}
	local := task.ModuleKey.Value == "local_action"
	if !local && (step.Keyword("delegate_to") == nil || task.Module == "set_fact" && !computed) {
		return
	}
	doubt := b.doubtEffect(step, task.Node, "%s may write to the host that it is delegated to", task.Module)
	doubt.ValuesOnly = true
	doubt.Names = nil
	for _, assignment := range task.Assignments() {
		doubt.Names = append(doubt.Names, b.Project.Pattern(ansible.Search{}, assignment.Name))
	}
	if step.Load == nil {
		return
	}
	doubt.Names = append(doubt.Names, step.Load.Into)
	for _, f := range step.Load.Files {
		for _, v := range f.Vars().All() {
			doubt.Names = append(doubt.Names, v.Name)
		}
	}
}
