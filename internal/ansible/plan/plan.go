// Package plan lays a playbook out as the steps that Ansible would take, for any host.
//
// An include whose name is computed has the steps of every file that it may stand for.
package plan

import (
	"fmt"
	"iter"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/ansiblecfg"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A Run is one playbook, from its first play to its last.
type Run struct {
	Project *ansible.Project
	Book    *ansible.Playbook
	Config  ansiblecfg.Config
	Plays   []*Play
	Steps   []*Step
	Uses    []*Use
	// Doubts holds what the steps may do that the model does not follow.
	Doubts []*Doubt
	// Invented is set for the run of a role or task file that no playbook reaches.
	Invented bool
	start    entryPoint
	// overflowed is the place at which the run went past the limit of steps, if it did.
	overflowed *source.Error
	// defaulted holds the answers of [Step.Defaulted] by index. Few steps have one.
	defaulted map[int][]ansible.Assignment
}

// A Play is a play where a run meets it.
type Play struct {
	*ansible.Play
	Run *Run
	// Imports holds the import_playbook entries that lead to it, from the innermost out.
	Imports []*ansible.Play
	// Roles holds the roles whose variables may reach the whole play, weakest first.
	Roles   []*Use
	Loads   []*Load
	Prompts *varfile.Set
	// PassesOn holds those of its vars that only pass a name on from a namespace.
	PassesOn map[string]bool
	// Start and End are steps without a task.
	Start, End *Step
	// FirstHandler is the index at which its handlers start.
	FirstHandler int
	// GivingImports holds those of its imports that have vars or a when.
	GivingImports []*ansible.Play

	folders *folderChain
}

// A Step is a task where a run meets it. Blocks, includes and role entries are steps too, and parents of those that
// they hold.
type Step struct {
	// Index is its place in the run, and Last that of the last step below it.
	Index, Last int
	Play        *Play
	Parent      *Step
	Task        *ansible.Task
	// Use is the role that the task belongs to, and Calls the one that it calls.
	Use, Calls *Use

	// Branch is set below an include with a computed name: the file or the role's folder that the name must give.
	Branch string
	// Earliest and Latest are the indexes at which the step may first and last run. They are below Index for a handler.
	Earliest, Latest int
	Handler, Rescue  bool

	// Recursive is set if what the step includes includes itself. Only the first round has steps.
	Recursive bool

	Load *Load
	// Unread says why what the step includes is not known.
	Unread string
	// Renders holds the templates that the task may render.
	Renders []*varfile.File
}

// Defaulted returns what module_defaults adds to the assignments of a set_fact.
func (s *Step) Defaulted() []ansible.Assignment { return s.Play.Run.defaulted[s.Index] }

// Lineage yields the step and then its parents.
func (s *Step) Lineage() iter.Seq[*Step] {
	return func(yield func(*Step) bool) {
		for at := s; at != nil && yield(at); at = at.Parent {
		}
	}
}

// Holds reports whether other is the step itself or below it.
func (s *Step) Holds(other *Step) bool { return s.Index <= other.Index && other.Index <= s.Last }

// Acts reports whether Ansible runs the step as a task, unlike a block, an import or a role's entry.
func (s *Step) Acts() bool {
	if s.Task == nil {
		return false
	}
	switch s.Task.Module {
	case ansible.BlockModule, ansible.RoleModule, "import_tasks", "import_role":
		return false
	}
	return true
}

// Keyword returns a keyword of the task, or else the one that it inherits.
func (s *Step) Keyword(key string) *yaml.Node {
	if s.Task != nil {
		if own := s.Task.Keyword(key); own != nil {
			return own
		}
	}
	return s.inherited(key)
}

// inherited is the same for all the steps of one parent in a play.
func (s *Step) inherited(key string) *yaml.Node {
	for at := range s.Parent.Lineage() {
		if at.Task == nil {
			continue
		}
		value := at.Task.Keyword(key)
		if at.Task.Dynamic() {
			value = source.Get(at.Task.Apply(), key)
		}
		if value != nil {
			return value
		}
	}
	return source.Get(s.Play.Node, key)
}

// Search returns where the step looks for files.
func (s *Step) Search() ansible.Search {
	search := ansible.Search{PlaybookDir: s.Play.Book.Dir, Dirs: make([]string, 0, 4)}
	for use := s.Use; use != nil; use = use.Parent {
		search.Dirs = append(search.Dirs, use.Role.Dir)
	}
	if s.Use != nil {
		search.RoleDir = s.Use.Role.Dir
	}
	if s.Task != nil && s.Task.File.Abs != "" {
		search.Dirs = append(search.Dirs, s.Task.File.Dir())
	}
	search.Dirs = append(search.Dirs, s.Play.Book.Dir)
	return search
}

// A Use is a role where a play meets it.
type Use struct {
	Role *ansible.Role
	Call *Step
	// Parent is the role that depends on it or includes it.
	Parent       *Use
	Dependencies []*Use

	Defaults, Vars []*varfile.Set
	// Keyword holds the vars of its entry, and Params the other keys.
	Keyword, Params *varfile.Set

	// Public is set if its variables reach the whole play, and Declared if the call says so.
	Public, Declared bool
	// LoadedBy is the dynamic include before which the role is unknown to the play, or nil.
	LoadedBy *Step
	// Repeats holds the earlier uses after which Ansible does not run the role again.
	Repeats []*Use

	folders *folderChain
}

// A Load is a reading of files of variables: vars_files, include_vars, or the lookup that replaces them.
type Load struct {
	// Node is where it is written, in File.
	File *varfile.File
	Node *yaml.Node
	// Names holds the alternatives of a vars_files entry.
	Names []*yaml.Node
	// Files are all that may be read.
	Files []*varfile.File
	// Unmeant holds those that fit a computed name, but that another entry of the play names outright.
	Unmeant []*varfile.File
	// Computed is set if the name depends on variables.
	Computed bool
	// Into is the name option of include_vars.
	Into string
	// Merges is set if the task asks for its mappings to be merged with those that it finds, and the settings do not.
	Merges bool
	// Namespace is the variable that the vars_file lookup is assigned to.
	Namespace string
	// Passed holds the names that the play passes on from the namespace, as x: "{{= Play.common.x }}" does. They are seen
	// without it too.
	Passed map[string]bool
}

// PlaceOf gives the file and line of a step's task, for a message.
func PlaceOf(step *Step) string {
	return fmt.Sprintf("%s:%d", step.Task.File.Path, step.Task.Node.Line)
}
