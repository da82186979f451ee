package plan

import (
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A reading is what a task or lookup does with a file.
type reading int

const (
	rendered reading = iota
	raw
	perhapsRaw
)

// A strength says how well a use of a file is known.
type strength int

const (
	// possible is for a file that fits a computed name.
	possible strength = iota + 1
	certain
)

// A useFinder finds what the tasks and lookups of a project do with its files.
type useFinder struct {
	project     *ansible.Project
	definitions map[string][]*varfile.Var
	tasks       []*ansible.Task
	steps       map[*ansible.Task][]*Step
	starts      map[*ansible.Play][]*Step
	// searches holds a step without a task for each role, and for each folder of playbooks.
	searches   []*Step
	registered map[string][]*ansible.Task
	// setBy holds the task that assigns a variable with set_fact or set.
	setBy      map[*varfile.Var]*ansible.Task
	renderedAt map[*varfile.File][]*Step
	// loaded holds the files of variables that a run reads.
	loaded map[*varfile.File]bool

	// localActions holds the project's action plugins, which are taken to render what they are given.
	localActions map[string]bool
	pathHolders  map[string]bool

	// wanted is the kind of use that is being looked for: raw, which covers perhapsRaw, or rendered.
	wanted  reading
	asText  map[*varfile.File]strength
	asJinja map[*varfile.File]strength

	// These remember what has been worked out.
	followed   map[followedTemplate]bool
	mentions   map[*yaml.Node]bool
	evaluators map[*Step]*evaluator
	assigned   map[*varfile.Var][]value
	matches    map[string][]*varfile.File
}

func newUseFinder(project *ansible.Project, runs []*Run, definitions map[string][]*varfile.Var) *useFinder {
	u := &useFinder{
		project:      project,
		definitions:  definitions,
		steps:        map[*ansible.Task][]*Step{},
		starts:       map[*ansible.Play][]*Step{},
		registered:   map[string][]*ansible.Task{},
		setBy:        map[*varfile.Var]*ansible.Task{},
		renderedAt:   map[*varfile.File][]*Step{},
		loaded:       map[*varfile.File]bool{},
		asText:       map[*varfile.File]strength{},
		asJinja:      map[*varfile.File]strength{},
		mentions:     map[*yaml.Node]bool{},
		localActions: findLocalActions(project),
		evaluators:   map[*Step]*evaluator{},
		assigned:     map[*varfile.Var][]value{},
		matches:      map[string][]*varfile.File{},
	}
	u.indexRuns(runs)
	u.pathHolders = u.findPathHolders()
	return u
}

// A callChain is the tasks that lead to a step, up to its play. Steps with the same chain find the same files.
type callChain struct {
	parent *Step
	task   *ansible.Task
	role   *ansible.Role
	play   *ansible.Play
}

func (u *useFinder) indexRuns(runs []*Run) {
	first := map[callChain]*Step{}
	searched := map[[2]string]bool{}
	for _, run := range runs {
		firstLike := make([]*Step, len(run.Steps))
		for _, step := range run.Steps {
			chain := callChain{task: step.Task, play: step.Play.Play}
			if step.Parent != nil {
				chain.parent = firstLike[step.Parent.Index]
			}
			if step.Use != nil {
				chain.role = step.Use.Role
			}
			firstLike[step.Index] = first[chain]
			if first[chain] != nil {
				continue
			}
			first[chain] = step
			firstLike[step.Index] = step
			u.indexStep(step)
			folders := [2]string{step.Play.Book.Dir, ""}
			if step.Calls != nil {
				folders[1] = step.Calls.Role.Dir
			}
			if !searched[folders] {
				searched[folders] = true
				u.searches = append(u.searches, &Step{Play: step.Play, Parent: step, Use: step.Calls})
			}
		}
	}
}

func (u *useFinder) indexStep(step *Step) {
	task := step.Task
	if task == nil {
		u.starts[step.Play.Play] = append(u.starts[step.Play.Play], step)
		u.noteLoaded(step.Play.Loads...)
		return
	}
	if u.steps[task] == nil {
		u.tasks = append(u.tasks, task)
	}
	if task.Registered != nil && u.steps[task] == nil {
		u.registered[task.Registered.Name] = append(u.registered[task.Registered.Name], task)
	}
	for _, assignment := range task.Assignments() {
		u.setBy[assignment.Var] = task
	}
	u.steps[task] = append(u.steps[task], step)
	for _, f := range step.Renders {
		u.renderedAt[f] = append(u.renderedAt[f], step)
	}
	if step.Load != nil {
		u.noteLoaded(step.Load)
	}
	if step.Calls != nil {
		for _, set := range slices.Concat(step.Calls.Defaults, step.Calls.Vars) {
			if vars := set.All(); len(vars) > 0 {
				u.loaded[vars[0].File] = true
			}
		}
	}
}

func (u *useFinder) noteLoaded(loads ...*Load) {
	for _, load := range loads {
		for _, f := range load.Files {
			u.loaded[f] = true
		}
	}
}

// evaluated reports whether Ansible is known to read a file as Jinja.
func (u *useFinder) evaluated(f *varfile.File) bool {
	switch u.project.Kind(f) {
	case 0, ansible.TemplateFile:
		return u.asJinja[f] == certain
	case ansible.VarsFile:
		inRole := slices.ContainsFunc(u.searches, func(step *Step) bool {
			return step.Use != nil && (ansible.Inside(f.Abs, filepath.Join(step.Use.Role.Dir, "vars")) ||
				ansible.Inside(f.Abs, filepath.Join(step.Use.Role.Dir, "defaults")))
		})
		return u.loaded[f] || !inRole
	}
	return true
}

// note records a use of a file.
func (u *useFinder) note(f *varfile.File, how reading, known strength) {
	switch how {
	case rendered:
		u.asJinja[f] = max(u.asJinja[f], known)
	case raw:
		u.asText[f] = max(u.asText[f], known)
	case perhapsRaw:
		u.asText[f] = max(u.asText[f], possible)
	}
}

func findLocalActions(project *ansible.Project) map[string]bool {
	actions := map[string]bool{}
	for _, path := range project.Paths {
		if folder := filepath.Base(filepath.Dir(path)); folder == "action_plugins" || folder == "action" {
			actions[strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))] = true
		}
	}
	return actions
}
