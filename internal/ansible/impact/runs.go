package impact

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/eval"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// addProject builds the graph.
func (s *side) addProject() {
	for name, definitions := range s.index.Definitions {
		for _, definition := range definitions {
			s.addValue(definition.File, definition.Value, s.written(name))
		}
	}
	// A src that is computed may name any of them.
	for _, f := range s.Files() {
		if s.Kind(f) == ansible.TemplateFile {
			s.addTemplate(f)
		}
	}
	for _, run := range s.runs {
		for _, play := range run.Plays {
			s.addPlay(play)
		}
		for _, step := range run.Steps {
			if step.Task != nil {
				s.addStep(step)
			}
		}
		for _, use := range run.Uses {
			s.addRole(use)
		}
		for _, doubt := range run.Doubts {
			if task := doubt.Step.Task; task != nil && s.gate(task).place == edited {
				s.link(anyChange, everything)
			}
			s.outline = append(s.outline, eval.OfTexts(doubt.Names))
		}
	}
}

func header(play *ansible.Play) node { return node{kind: playHeader, name: play.Book.File.Abs} }

func listsTasks(key string) bool {
	return slices.Contains([]string{"pre_tasks", "roles", "tasks", "post_tasks", "handlers"}, key)
}

func (s *side) addPlay(play *plan.Play) {
	own := header(play.Play)
	s.outline = append(s.outline, eval.Of(own))
	if f := play.Book.File; f.Path != "" && !play.Run.Invented && s.Kind(f) != ansible.PlaybookFile {
		s.link(anyChange, everything)
	}
	for _, entry := range append([]*ansible.Play{play.Play}, play.Imports...) {
		for key, value := range source.Pairs(entry.Node) {
			switch {
			case key.Value == "vars" || listsTasks(key.Value):
			case key.Value == "hosts":
				s.addValue(entry.Book.File, value, everything)
			case key.Value == "name":
				s.addValue(entry.Book.File, value, variable("ansible_play_name"))
			case key.Value == "when":
				s.addConditions(entry.Book.File, value, own)
			default:
				s.addValue(entry.Book.File, value, own)
			}
		}
	}
	for _, prompt := range play.Prompts.All() {
		s.link(own, variable(prompt.Name))
	}
	for _, load := range play.Loads {
		s.addLoad(load, node{kind: playHeader, name: own.name, place: load.Node.Line})
	}
}

// addLoad links what chooses the files of a load to the variables in them.
func (s *side) addLoad(load *plan.Load, chooser node) {
	s.addValue(load.File, load.Node, chooser)
	if load.Computed {
		s.link(listing, chooser)
	}
	if load.Computed && len(load.Files) == 0 { // it may define anything
		s.link(chooser, everything)
	}
	var wholes []node
	for _, name := range []string{load.Into, load.Namespace} {
		if name != "" {
			wholes = append(wholes, s.written(name))
			s.link(chooser, s.written(name))
		}
	}
	for _, f := range load.Files {
		s.outline = append(s.outline, eval.Of(f.Abs))
		written := node{kind: fileBytes, name: s.Loader.Real(f.Abs)}
		if f.Vars().Sealed != nil {
			s.link(chooser, everything)
		}
		s.addUnlisted(f.Vars())
		for _, whole := range wholes {
			s.link(written, whole)
		}
		for _, v := range f.Vars().All() {
			s.link(chooser, variable(v.Name))
			for _, whole := range wholes {
				s.link(variable(v.Name), whole)
			}
		}
	}
}

// addUnlisted adds the variables of a file that the project takes for something else, and so has not among its
// definitions.
func (s *side) addUnlisted(set *varfile.Set) {
	all := set.All()
	if len(all) == 0 || s.Kind(all[0].File) == ansible.VarsFile {
		return
	}
	for _, v := range all {
		s.link(node{kind: fileBytes, name: s.Loader.Real(v.File.Abs)}, variable(v.Name))
		s.addValue(v.File, v.Value, variable(v.Name))
	}
}

func (s *side) addStep(step *plan.Step) {
	task := step.Task
	gate := s.gate(task)
	work := s.work(task)
	s.addTask(task)
	s.addSource(step)
	if gate.place != edited {
		s.outline = append(s.outline, eval.Of(gate).Then(eval.Of(step.Branch)).Then(eval.Of(step.Unread)))
	}
	s.addParent(step)
	s.addNotices(step)
	if step.Handler {
		s.addHandler(step)
	}
	if step.Load != nil {
		s.addLoad(step.Load, work)
	}
	for _, assignment := range step.Defaulted() {
		s.link(work, s.written(assignment.Name))
	}
	// What an unread include sets is not known, and a task that ends a play decides about all that follow it.
	if step.Unread != "" || task.Module == "meta" && strings.HasPrefix(task.Free, "end_") {
		s.link(gate, everything)
	}
}

func (s *side) addParent(step *plan.Step) {
	gate := s.gate(step.Task)
	if step.Parent == nil {
		s.link(header(step.Play.Play), gate)
		return
	}
	parent := step.Parent.Task
	s.link(s.gate(parent), gate)
	s.link(s.work(parent), s.work(step.Task))
	if step.Branch != "" || parent.Apply() != nil {
		s.link(s.work(parent), gate)
	}
	if gate.place != edited {
		return
	}
	// Whether a task of such a block is sure to run depends on those before it.
	for at := range step.Lineage() {
		if len(at.Task.Rescue)+len(at.Task.Always) > 0 {
			s.link(gate, s.gate(at.Task))
		}
	}
}

func (s *side) addRole(use *plan.Use) {
	s.outline = append(s.outline, eval.Of(use.Role.Dir))
	for _, set := range slices.Concat(use.Defaults, use.Vars) {
		s.addUnlisted(set)
	}
	if use.Public && use.LoadedBy != nil {
		s.addPublicVariables(use, s.work(use.LoadedBy.Task))
	}
	// A role runs again only if none of its tasks has run.
	for _, earlier := range use.Repeats {
		for _, step := range earlier.Call.Play.Run.Steps[earlier.Call.Index : earlier.Call.Last+1] {
			if step.Use == earlier && step.Acts() {
				s.link(s.gate(step.Task), s.gate(use.Call.Task))
			}
		}
	}
}

// addPublicVariables links an include to the variables that it shows to the play if it runs.
func (s *side) addPublicVariables(use *plan.Use, include node) {
	for _, set := range slices.Concat(use.Defaults, use.Vars, []*varfile.Set{use.Keyword}) {
		if set != nil && set.Sealed != nil {
			s.link(include, everything)
		}
		for _, v := range set.All() {
			s.link(include, variable(v.Name))
		}
	}
	for _, dependency := range use.Dependencies {
		s.addPublicVariables(dependency, include)
	}
}
