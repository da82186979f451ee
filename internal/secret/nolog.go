package secret

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// steering holds the keywords that say whether and where a task runs, and the options that place a file.
// They are not what no_log is there to hide.
var steering = strings.Fields(
	`when until changed_when failed_when no_log tags notify listen register run_once delegate_to
	delegate_facts become become_user ignore_errors check_mode retries delay loop_control hosts
	dest src chdir creates removes owner group mode state`,
)

// A name that so many tasks print, and more than hide it, is in every log. Such is the bin_dir of a no_log command.
const printedOften = 3

// NoLog lists the variables that are secrets by their use: those that a task reads under no_log, whether that is its
// own or comes from a block, role, include or play; the no_log options of argument specs; and all that these are
// built from. runs are those of [plan.Distinct], and definitions those of [ansible.Project.Definitions].
func NoLog(project *ansible.Project, runs []*plan.Run, definitions map[string][]*varfile.Var) []string {
	u := newUsage(project, runs)
	pending := noLogOptions(project)
	if len(pending) == 0 && len(u.hidden) == 0 {
		return nil
	}
	hiding := u.readers(u.hidden)
	printing := u.readers(u.logged)
	ordinary := func(name string) bool { return printing[name] >= printedOften && printing[name] > hiding[name] }
	pending = append(pending, slices.DeleteFunc(slices.Collect(maps.Keys(hiding)), ordinary)...)
	found := map[string]bool{}
	for len(pending) > 0 {
		name := pending[0]
		pending = pending[1:]
		if found[name] {
			continue
		}
		found[name] = true
		for _, definition := range definitions[name] {
			pending = append(pending, slices.DeleteFunc(u.readsOfValue(definition.Value), ordinary)...)
		}
	}
	// Ansible's own names stand for something else at each place.
	for _, name := range []string{"item", "hostvars", "groups", "vars", "lookup", "query", "q", "omit"} {
		delete(found, name)
	}
	return slices.Sorted(maps.Keys(found))
}

// A usage holds a project's tasks, each with a step at which it runs under no_log, or else one at which it does not.
type usage struct {
	project        *ansible.Project
	reader         scoped.Reader
	hidden, logged map[*ansible.Task]*plan.Step
}

func newUsage(project *ansible.Project, runs []*plan.Run) *usage {
	namespaces := map[string]bool{}
	u := &usage{
		project: project,
		reader:  scoped.Reader{IsNamespace: func(name string) bool { return namespaces[name] }},
		hidden:  map[*ansible.Task]*plan.Step{},
		logged:  map[*ansible.Task]*plan.Step{},
	}
	for _, run := range runs {
		for _, play := range run.Plays {
			for _, load := range play.Loads {
				namespaces[load.Namespace] = true
			}
		}
		for _, step := range run.Steps {
			if step.Load != nil {
				namespaces[step.Load.Namespace] = true
			}
			switch {
			case step.Task == nil:
			case underNoLog(step):
				u.hidden[step.Task] = step
			default:
				u.logged[step.Task] = step
			}
		}
	}
	maps.DeleteFunc(u.logged, func(task *ansible.Task, _ *plan.Step) bool { return u.hidden[task] != nil })
	return u
}

func underNoLog(step *plan.Step) bool {
	for at := range step.Lineage() {
		if at.Task == nil {
			continue
		}
		for _, setting := range []*yaml.Node{source.Get(at.Task.Arg("apply"), "no_log"), at.Task.Keyword("no_log")} {
			if setting != nil {
				return mayBeTrue(setting)
			}
		}
	}
	return mayBeTrue(source.Get(step.Play.Node, "no_log"))
}

// mayBeTrue takes a template for true, since it is a switch for debugging as a rule.
func mayBeTrue(setting *yaml.Node) bool {
	return setting != nil && (ansible.IsTrue(setting) || ansible.Templated(setting.Value))
}

// readers counts, for each name, those of some tasks that read it.
func (u *usage) readers(tasks map[*ansible.Task]*plan.Step) map[string]int {
	files := map[*varfile.File]bool{}
	for task := range tasks {
		files[task.File] = true
	}
	sites := map[*ansible.Task][]*ansible.Site{}
	for f := range files {
		for _, site := range u.project.Sites(f) {
			if tasks[site.Task] != nil && !steers(site) {
				sites[site.Task] = append(sites[site.Task], site)
			}
		}
	}
	counts := map[string]int{}
	for task, step := range tasks {
		if bare := u.project.BareArgument(task); bare != nil {
			sites[task] = append(sites[task], bare)
		}
		for name := range u.readsOfTask(step, sites[task]) {
			counts[name]++
		}
	}
	return counts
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

// readsOfTask gives the names in a task's sites. Under no_log it adds those of the templates that it renders.
// Otherwise it leaves out those that go to an option such as password, which the module itself keeps from the log.
func (u *usage) readsOfTask(step *plan.Step, sites []*ansible.Site) map[string]bool {
	hidden := u.hidden[step.Task] != nil
	names := map[string]bool{}
	rendered := map[*varfile.File]bool{}
	render := func(templates []*varfile.File) {
		for _, f := range templates {
			if !rendered[f] {
				rendered[f] = true
				sites = append(sites, u.project.Sites(f)...)
			}
		}
	}
	if hidden {
		render(step.Renders)
	}
	for i := 0; i < len(sites); i++ { // a template may name more
		site := sites[i]
		if !hidden && slices.ContainsFunc(step.Task.Args.All(), func(arg *varfile.Var) bool {
			return arg.Value == site.Scalar && usualNames.Covers(arg.Name)
		}) {
			continue
		}
		for _, reference := range site.References(u.reader) {
			names[reference.Name] = true
		}
		if hidden {
			render(step.TemplatesOf(site))
			for _, name := range quotedNames(site.Text) {
				names[name] = true
			}
		}
	}
	return names
}

func (u *usage) readsOfValue(value *yaml.Node) []string {
	var names []string
	for key, inner := range source.Pairs(value) {
		names = slices.Concat(names, u.readsOfValue(key), u.readsOfValue(inner))
	}
	for _, item := range source.Items(value) {
		names = append(names, u.readsOfValue(item)...)
	}
	text := source.Text(value)
	if !ansible.Templated(text) {
		return names
	}
	if template, err := u.project.Template(text); err == nil {
		for _, reference := range u.reader.AllInTemplate(template) {
			names = append(names, reference.Name)
		}
	}
	return append(names, quotedNames(text)...)
}

// indirectRead matches hostvars[h].x, hostvars[h]['x'], vars['x'], lookup('vars', 'x') and map('extract', hostvars,
// 'x').
var indirectRead = lazy.Regexp(
	`(?:\bhostvars(?:\[(?:[^\[\]]|\[[^\[\]]*\])*\]|\.\w+)|\bvars)(?:\.|\[["'])(\w+)|(?:vars["']|\bhostvars)\s*,\s*\[?["'](\w+)`,
)

// quotedNames lists the variables that a text reads other than by their bare names.
func quotedNames(text string) []string {
	if !strings.Contains(text, "vars") {
		return nil
	}
	var names []string
	for _, match := range indirectRead().FindAllStringSubmatch(text, -1) {
		names = append(names, match[1]+match[2])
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
	return mayBeTrue(source.Get(option, "no_log"))
}
