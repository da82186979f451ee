package plan

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/keywords"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/parse/jinja"
)

// consulted holds what a layout has looked into, other than the structure of the tasks.
type consulted struct {
	// names holds the variables that were evaluated as parts of file names, and tasks those at which that was done.
	names map[string]bool
	tasks map[*ansible.Task]bool
	// pathHolders is that of the [useFinder].
	pathHolders map[string]bool
	// words holds what the tasks were searched for, to find where a variable renders a template.
	words []string
	// opened holds the files that are copied, rendered or read as an inventory, and withSteps those that have steps.
	opened, withSteps map[*varfile.File]bool
	handlers          map[*ansible.Task]bool
}

func newConsulted(u *useFinder, words []string) consulted {
	c := consulted{
		names:       u.evaluatedNames,
		tasks:       u.evaluatedTasks,
		pathHolders: u.pathHolders,
		words:       words,
		opened:      map[*varfile.File]bool{},
		withSteps:   map[*varfile.File]bool{},
		handlers:    map[*ansible.Task]bool{},
	}
	for _, uses := range []map[*varfile.File]strength{u.asText, u.asJinja} {
		for f := range uses {
			c.opened[f] = true
		}
	}
	for _, name := range u.project.Inventories {
		for _, f := range u.project.LoadInventory([]string{name}).Files {
			c.opened[f] = true
		}
	}
	for task, steps := range u.steps {
		c.withSteps[task.File] = true
		if slices.ContainsFunc(steps, func(step *Step) bool { return step.Handler }) {
			c.handlers[task] = true
		}
	}
	return c
}

// An editCheck tells whether some edits leave a layout as it is. It lists what may differ, so whatever it does not know
// has the project laid out again. Code that lets a layout depend on more of a file must narrow it.
type editCheck struct {
	*ansible.Revision
	project *ansible.Project
	before  *layout
	// tasks gives the new task for each in the edited files.
	tasks map[*ansible.Task]*ansible.Task
}

func (c *editCheck) keepsLayout() bool {
	for old, edited := range c.Files {
		if !c.keepsFile(old, edited) {
			return false
		}
	}
	return !slices.ContainsFunc(c.before.distinct, c.restsOnEdited)
}

func (c *editCheck) keepsFile(old, edited *varfile.File) bool {
	kind := c.Earlier.Kind(old)
	if kind != c.project.Kind(edited) || old.Err != nil || edited.Err != nil || old.Vaulted() || edited.Vaulted() ||
		kind != ansible.TasksFile && c.before.withSteps[old] ||
		slices.ContainsFunc(c.Earlier.Playbooks, func(book *ansible.Playbook) bool { return book.File == old }) ||
		slices.ContainsFunc(c.Earlier.Problems(), func(problem source.Error) bool { return problem.Path == old.Path }) {
		return false
	}
	if kind == ansible.TemplateFile {
		isVerbatim := c.before.verbatim[old] != 0
		return isPlainTemplate(c.Earlier, old, isVerbatim) && isPlainTemplate(c.project, edited, isVerbatim)
	}
	if c.before.opened[old] || len(old.Vars().All()) == 0 || len(edited.Vars().All()) == 0 {
		return false
	}
	switch kind {
	case ansible.VarsFile:
		return c.keepsVariables(old.Vars(), edited.Vars())
	case ansible.TasksFile:
		return slices.EqualFunc(c.Earlier.Tasks(old), c.project.Tasks(edited), c.keepsTask)
	}
	return false
}

// restsOnEdited reports whether a run has taken lines or names from an edited file.
func (c *editCheck) restsOnEdited(run *Run) bool {
	isEdited := func(f *varfile.File) bool { return c.Files[f] != nil }
	inDoubt := func(doubt *Doubt) bool {
		return isEdited(doubt.File) || doubt.Step.Load != nil && slices.ContainsFunc(doubt.Step.Load.Files, isEdited)
	}
	inStep := func(step *Step) bool {
		return step.Load != nil && step.Load.Namespace != "" && isEdited(step.Load.File) ||
			slices.ContainsFunc(step.Defaulted(), func(given ansible.Assignment) bool { return isEdited(given.File) })
	}
	return slices.ContainsFunc(run.Doubts, inDoubt) || slices.ContainsFunc(run.Steps, inStep)
}

// isPlainTemplate reports whether a template names no file, and has only the stock tags of Jinja. In one that is
// verbatim, which may mean other delimiters, any of the text may be a tag.
func isPlainTemplate(project *ansible.Project, f *varfile.File, isVerbatim bool) bool {
	namesFile := func(site *ansible.Site) bool {
		return len(RenderedNames(site)) > 0 || slices.ContainsFunc(site.Tags(), func(tag jinja.Tag) bool {
			code := tag.In(site.Text)
			return strings.Contains(code, "(") && mayLookUp().MatchString(code)
		})
	}
	return (!isVerbatim || !namesFiles(f)) && scoped.ExprSignAt(f.Text) < 0 && ansible.Header(f.Text) == "" &&
		!slices.ContainsFunc(project.Sites(f), namesFile)
}

var mayLookUp = lazy.Regexp(`\b(lookup|query|q)\b`)

func (c *editCheck) keepsVariables(old, edited *varfile.Set) bool {
	before := valuesByName(old)
	after := valuesByName(edited)
	for _, v := range slices.Concat(old.All(), edited.All()) {
		if !slices.EqualFunc(before[v.Name], after[v.Name], isSameNode) &&
			(c.before.names[v.Name] || c.before.pathHolders[v.Name] || c.mayLeadToFile(v.Value)) {
			return false
		}
	}
	return true
}

func valuesByName(set *varfile.Set) map[string][]*yaml.Node {
	values := map[string][]*yaml.Node{}
	for _, v := range set.All() {
		values[v.Name] = append(values[v.Name], v.Value)
	}
	return values
}

// keywordsBesideLayout are those of a task that no layout reads. It does read the name of a handler.
var keywordsBesideLayout = strings.Fields(`name when until changed_when failed_when retries delay tags become
	become_user ignore_errors check_mode diff no_log run_once environment`)

func (c *editCheck) keepsTask(old, edited *ansible.Task) bool {
	c.tasks[old] = edited
	if old.Module != edited.Module || source.Text(old.ModuleKey) != source.Text(edited.ModuleKey) ||
		!slices.EqualFunc(old.Block, edited.Block, c.keepsTask) ||
		!slices.EqualFunc(old.Rescue, edited.Rescue, c.keepsTask) ||
		!slices.EqualFunc(old.Always, edited.Always, c.keepsTask) {
		return false
	}
	for _, task := range []*ansible.Task{old, edited} {
		for key, value := range source.Pairs(task.Node) {
			holdsTasks := task.Module == ansible.BlockModule &&
				(key.Value == "block" || key.Value == "rescue" || key.Value == "always")
			if holdsTasks || isSameNode(old.Keyword(key.Value), edited.Keyword(key.Value)) {
				continue
			}
			mayDiffer := slices.Contains(keywordsBesideLayout, key.Value) ||
				key == task.ModuleKey && keywords.Options[task.Module] == nil && len(task.Assignments()) == 0
			if !mayDiffer || !c.isPlainTask(old) || c.mayLeadToFile(value) || task.UnknownKey != nil {
				return false
			}
		}
	}
	return true
}

// isPlainTask reports whether a task of the earlier version neither leads to files or roles, nor is looked for by name.
func (c *editCheck) isPlainTask(task *ansible.Task) bool {
	module := ansible.LastPart(task.Module)
	return !c.before.tasks[task] && !c.before.handlers[task] && !task.CallsRole() && !includesTasks(task) &&
		!rendersSrc(module) && !slices.Contains(copyingModules, module) &&
		!slices.Contains([]string{"script", "include_vars", "meta", "add_host"}, module)
}

// mayLeadToFile reports whether a value may open or render a file, or hold the path of a template.
func (c *editCheck) mayLeadToFile(n *yaml.Node) (may bool) {
	eachWord(n, func(word string) { may = may || c.before.pathHolders[word] })
	source.EachScalar(n, func(scalar *yaml.Node) {
		has := func(word string) bool { return strings.Contains(scalar.Value, word) }
		may = may || has("template") || has("(") && opensFile().MatchString(scalar.Value) ||
			has("{%") && mayNameFiles(scalar.Value) || slices.ContainsFunc(c.before.words, has)
	})
	return may
}

// isSameNode compares all but places and comments. It takes no alias for the same.
func isSameNode(a, b *yaml.Node) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Kind != yaml.AliasNode && a.Kind == b.Kind && a.Tag == b.Tag && a.Style == b.Style && a.Value == b.Value &&
		a.Anchor == b.Anchor && slices.EqualFunc(a.Content, b.Content, isSameNode)
}
