package impact

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
)

func holdsTasks(key string) bool {
	return slices.Contains([]string{"block", "rescue", "always"}, key)
}

func decidesWhetherItRuns(key string) bool {
	return slices.Contains([]string{"when", "loop", "loop_control", "run_once", "tags"}, key) ||
		strings.HasPrefix(key, "with_")
}

// addTask links what a task reads to it, and it to what it sets. That is the same wherever it runs.
func (s *side) addTask(task *ansible.Task) {
	if s.tasksRead[task] {
		return
	}
	s.tasksRead[task] = true
	gate := s.gate(task)
	work := s.work(task)
	s.link(gate, work)
	if task.File.Path != "" && len(s.TasksIn(task.File)) == 0 { // so its variables are not among the definitions
		s.link(anyChange, everything)
	}
	s.addKeywords(task)
	for _, assignment := range task.Assignments() {
		s.link(work, s.written(assignment.Name))
		if task.Cacheable(assignment) != nil {
			s.link(work, variable(scoped.Facts))
		}
	}
	for _, registered := range task.RegisteredVars() {
		s.link(gate, variable(registered.Name)) // only a run can tell more than that the task was skipped
		if task.RegistersMapping() || task.CallsRole() {
			s.link(anyChange, variable(registered.Name))
		}
	}
	if task.Dynamic() {
		for _, name := range task.LoopVars() {
			s.link(gate, node{kind: loopItem, name: name})
		}
	}
	if task.Module == "group_by" || task.Module == "add_host" || s.FactModules()[task.Module] != nil {
		s.link(work, everything)
	}
}

func (s *side) addKeywords(task *ansible.Task) {
	f := task.File
	gate := s.gate(task)
	work := s.work(task)
	if task.Node == nil || task.Node.Kind == yaml.ScalarNode {
		s.addValue(f, task.Node, work)
	}
	for key, value := range source.Pairs(task.Node) {
		switch name := key.Value; {
		case holdsTasks(name) && task.Module == ansible.BlockModule:
		case name == "when":
			s.addConditions(f, value, gate)
		case decidesWhetherItRuns(name):
			s.addValue(f, value, gate)
			s.addConditions(f, source.Get(value, "break_when"), gate)
		case name == "until" || name == "changed_when" || name == "failed_when":
			s.addQuoted(f, value, work)
		default:
			s.addValue(f, value, work)
		}
	}
	for _, arg := range task.Args.All() {
		s.addValue(f, arg.Value, work)
		if choosesDelimiter(arg.Name) || arg.Name == "_variable_params" {
			s.link(anyChange, work)
		}
	}
	if bare := task.BareOption(); bare != "" {
		s.addQuoted(f, task.Arg(bare), work)
	}
	s.addConditions(f, source.Get(task.Apply(), "when"), work)
	switch lookup, _ := task.Loop(); {
	case listsFiles(lookup):
		s.link(listing, gate)
	case lookup == "vars" || lookup == "varnames" || lookup != "" && !isPureLookup(lookup):
		s.link(anyChange, gate)
	}
}

// addSource links the file that a template or copy task reads to it.
func (s *side) addSource(step *plan.Step) {
	task := step.Task
	reader := s.work(task)
	as := fileBytes
	folder := "files"
	switch module := ansible.LastPart(task.Module); {
	case strings.HasSuffix(module, "template"):
		as = fileRendered
		folder = "templates"
		reader = s.templates(task)
	case !strings.HasSuffix(module, "copy") || task.Arg("content") != nil:
		return
	case task.Arg("remote_src") != nil && ansible.IsTrue(task.Arg("remote_src")): // src is a file on the host
		return
	}
	for _, name := range sourceNames(task) {
		search := step.Search()
		pattern := s.Pattern(search, name)
		if strings.Contains(pattern, ansible.Wildcard) && as == fileRendered {
			s.addNamedFile(pattern, as, reader)
		} else if f := s.Find(search, folder, pattern); f != nil && !strings.Contains(pattern, ansible.Wildcard) {
			s.addFile(f, as, reader)
		} else {
			s.link(anyChange, reader)
		}
	}
}

var itemTag = lazy.Regexp(`\{\{\s*item(?:\.(\w+))?\s*\}\}`)

// sourceNames gives a task's src, once for each item if its loop is written out and src takes parts of those.
func sourceNames(task *ansible.Task) (names []string) {
	src := source.Text(task.Arg("src"))
	lookup, over := task.Loop()
	items := source.Items(over)
	if len(items) == 0 || lookup != "" && lookup != "items" || task.LoopVars()[0] != "item" {
		return []string{src}
	}
	for _, item := range items {
		names = append(names, itemTag().ReplaceAllStringFunc(src, func(tag string) string {
			part := source.Resolve(item)
			if key := itemTag().FindStringSubmatch(tag)[1]; key != "" {
				part = source.Get(item, key)
			}
			if part == nil || part.Kind != yaml.ScalarNode {
				return tag
			}
			return part.Value
		}))
	}
	return names
}
