package secret

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// steering holds the keywords that say whether and where a task runs, and the options that place a file.
// They are not what no_log is there to hide.
var steering = strings.Fields(
	`when until changed_when failed_when no_log tags notify listen register run_once delegate_to
	delegate_facts become become_user ignore_errors check_mode retries delay loop_control hosts
	dest path src chdir creates removes owner group mode state`,
)

// A name that so many tasks print, and more than hide it, is in every log. Such is the bin_dir of a no_log command.
const printedOften = 3

// NoLog lists the variables that are secrets by their use: those that a task reads under no_log, whether that is its
// own or comes from a block, role, include or play; the facts that it sets; the no_log options of argument
// specs; and all that these are built from.
func NoLog(index *xref.Index) []string {
	u := newUsage(index)
	pending := noLogOptions(index.Project)
	if len(pending) == 0 && len(u.hidden) == 0 {
		return nil
	}
	hiding := u.hiddenReaders()
	ordinary := func(name string) bool { return u.printers(name) >= printedOften && u.printers(name) > hiding[name] }
	pending = append(pending, slices.DeleteFunc(slices.Collect(maps.Keys(hiding)), ordinary)...)
	for task := range u.hidden {
		if task.Module != "set_fact" {
			continue
		}
		for _, fact := range task.Args.All() {
			if fact.Name != "cacheable" && !ordinary(fact.Name) {
				pending = append(pending, fact.Name)
			}
		}
	}
	found := map[string]bool{}
	for len(pending) > 0 {
		name := pending[0]
		pending = pending[1:]
		if found[name] {
			continue
		}
		found[name] = true
		for _, definition := range index.Definitions[name] {
			pending = append(pending, slices.DeleteFunc(index.NamesInValue(definition.Value), ordinary)...)
		}
	}
	// Ansible's own names stand for something else at each place.
	for _, name := range []string{"item", "hostvars", "groups", "vars", "lookup", "query", "q", "omit"} {
		delete(found, name)
	}
	return slices.Sorted(maps.Keys(found))
}

// A usage knows which tasks run under no_log, and which print what they read.
type usage struct {
	index *xref.Index
	// hidden holds a step for each task that runs under no_log anywhere.
	hidden map[*ansible.Task]*plan.Step
	// printed remembers the answers of [usage.printers].
	printed map[string]int
}

func newUsage(index *xref.Index) *usage {
	u := &usage{index: index, hidden: map[*ansible.Task]*plan.Step{}, printed: map[string]int{}}
	for _, run := range index.Runs {
		unlogged := make([]bool, len(run.Steps))
		for i, step := range run.Steps {
			if step.Task == nil {
				continue
			}
			if step.Parent != nil && noLogOf(step.Task) == nil {
				unlogged[i] = unlogged[step.Parent.Index]
			} else {
				unlogged[i] = underNoLog(step)
			}
			if unlogged[i] {
				u.hidden[step.Task] = step
			}
		}
	}
	return u
}

func underNoLog(step *plan.Step) bool {
	for at := range step.Lineage() {
		if at.Task != nil && noLogOf(at.Task) != nil {
			return ansible.MayBeTrue(noLogOf(at.Task))
		}
	}
	return ansible.MayBeTrue(source.Get(step.Play.Node, "no_log"))
}

// noLogOf returns what a task itself says of no_log, or nil.
func noLogOf(task *ansible.Task) *yaml.Node {
	return cmp.Or(source.Get(task.Apply(), "no_log"), task.Keyword("no_log"))
}

// hiddenReaders counts, for each name, the tasks that read it under no_log.
func (u *usage) hiddenReaders() map[string]int {
	sites := map[*ansible.Task][]*ansible.Site{}
	for _, site := range u.index.Sites {
		if u.hidden[site.Task] != nil && !steers(site) {
			sites[site.Task] = append(sites[site.Task], site)
		}
	}
	counts := map[string]int{}
	for task, step := range u.hidden {
		for name := range u.readsOfTask(step, sites[task]) {
			counts[name]++
		}
	}
	return counts
}

// printers counts the other tasks that read a name. It leaves out a read for an option such as password, which the
// module itself keeps from the log.
func (u *usage) printers(name string) int {
	count, known := u.printed[name]
	if known {
		return count
	}
	tasks := map[*ansible.Task]bool{}
	for _, read := range u.index.Reads[name] {
		site := read.Site
		if len(u.index.Steps[site.Task]) == 0 || u.hidden[site.Task] != nil || steers(site) {
			continue
		}
		isSecretOption := func(arg *varfile.Var) bool { return arg.Value == site.Scalar && usualNames.Covers(arg.Name) }
		if !slices.ContainsFunc(site.Task.Args.All(), isSecretOption) {
			tasks[site.Task] = true
		}
	}
	u.printed[name] = len(tasks)
	return len(tasks)
}

func steers(site *ansible.Site) bool {
	if site.Keyword == "name" || slices.Contains(steering, site.Keyword) {
		return true
	}
	return slices.ContainsFunc(site.Task.Args.All(), func(arg *varfile.Var) bool {
		return arg.Value == site.Scalar && slices.Contains(steering, arg.Name)
	})
}

var usualNames = NewNames(nil)

// readsOfTask gives the names in a task's sites, and in the templates that it renders.
func (u *usage) readsOfTask(step *plan.Step, sites []*ansible.Site) map[string]bool {
	names := map[string]bool{}
	rendered := map[*varfile.File]bool{}
	render := func(templates []*varfile.File) {
		for _, f := range templates {
			if !rendered[f] {
				rendered[f] = true
				sites = append(sites, u.index.Project.Sites(f)...)
			}
		}
	}
	render(step.Renders)
	for i := 0; i < len(sites); i++ { // a template may name more
		render(step.TemplatesOf(sites[i]))
		for _, name := range u.index.NamesIn(sites[i]) {
			names[name] = true
		}
	}
	return names
}

func noLogOptions(project *ansible.Project) []string {
	var names []string
	for _, role := range project.Roles() {
		for _, option := range role.Options().All() {
			if hasNoLog(option.Value) {
				names = append(names, option.Name)
			}
		}
	}
	return names
}

// hasNoLog reports whether an option of an argument spec, or one of its suboptions, is no_log.
func hasNoLog(option *yaml.Node) bool {
	for _, suboption := range source.Pairs(source.Get(option, "options")) {
		if hasNoLog(suboption) {
			return true
		}
	}
	return ansible.MayBeTrue(source.Get(option, "no_log"))
}
