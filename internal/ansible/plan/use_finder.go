package plan

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/parallel"
	"github.com/varmigrate/varmigrate/internal/source"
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
	*stepIndex
	// searches holds a step without a task for each role, and for each folder of playbooks.
	searches   []*Step
	registered map[string][]*ansible.Task
	// setBy holds the task that assigns a variable with set_fact or set.
	setBy map[*varfile.Var]*ansible.Task
	// loaded holds the files of variables that a run reads.
	loaded map[*varfile.File]bool

	// localActions holds the project's action plugins, which are taken to render what they are given.
	localActions      map[string]bool
	pathHolders       map[string]bool
	hasModuleDefaults bool
	// repository gives the top of the project's, or "".
	repository func() string

	// wanted is the kind of use that is being looked for: raw, which covers perhapsRaw, or rendered.
	wanted reading
	fileUses
	workedOut
}

// fileUses is what a search has found, and what it has looked into for that.
type fileUses struct {
	asText, asJinja map[*varfile.File]strength
	evaluatedNames  map[string]bool
	evaluatedTasks  map[*ansible.Task]bool
}

func newFileUses() fileUses {
	return fileUses{
		asText:         map[*varfile.File]strength{},
		asJinja:        map[*varfile.File]strength{},
		evaluatedNames: map[string]bool{},
		evaluatedTasks: map[*ansible.Task]bool{},
	}
}

func (all fileUses) merge(more fileUses) {
	for f, known := range more.asText {
		all.asText[f] = max(all.asText[f], known)
	}
	for f, known := range more.asJinja {
		all.asJinja[f] = max(all.asJinja[f], known)
	}
	maps.Copy(all.evaluatedNames, more.evaluatedNames)
	maps.Copy(all.evaluatedTasks, more.evaluatedTasks)
}

// workedOut is what one part of a search remembers.
type workedOut struct {
	followed   map[followedTemplate]bool
	mentions   map[*yaml.Node]bool
	passesPath map[*Step]bool
	evaluators map[*Step]*evaluator
	assigned   map[*varfile.Var][]value
	matches    map[string][]*varfile.File
	joined     map[patternInFolder][]string
}

// newPart returns a finder that has found nothing yet, and may work while others do.
func (u *useFinder) newPart(wanted reading) *useFinder {
	part := *u
	part.wanted = wanted
	part.fileUses = newFileUses()
	part.workedOut = workedOut{
		followed:   map[followedTemplate]bool{},
		mentions:   map[*yaml.Node]bool{},
		passesPath: map[*Step]bool{},
		evaluators: map[*Step]*evaluator{},
		assigned:   map[*varfile.Var][]value{},
		matches:    map[string][]*varfile.File{},
		joined:     map[patternInFolder][]string{},
	}
	return &part
}

func newUseFinder(project *ansible.Project, runs []*Run) *useFinder {
	u := &useFinder{
		project:    project,
		repository: sync.OnceValue(func() string { return project.Loader.Files.Top(project.Root) }),
		fileUses:   newFileUses(),
		registered: map[string][]*ansible.Task{},
		setBy:      map[*varfile.Var]*ansible.Task{},
		loaded:     map[*varfile.File]bool{},
	}
	var readers wordReaders
	parallel.Do(func() {
		u.definitions = project.Definitions()
		readers = readersIn(u.definitions)
	}, func() {
		u.localActions = findLocalActions(project)
		u.stepIndex = newStepIndex(runs)
		u.indexTasks()
		u.indexPlays()
	})
	u.pathHolders = u.findPathHolders(readers)
	return u
}

func (u *useFinder) indexTasks() {
	for _, task := range u.tasks {
		if task.Keyword("module_defaults") != nil || source.Get(task.Apply(), "module_defaults") != nil {
			u.hasModuleDefaults = true
		}
		if task.Registered != nil {
			u.registered[task.Registered.Name] = append(u.registered[task.Registered.Name], task)
		}
		for _, assignment := range task.Assignments() {
			u.setBy[assignment.Var] = task
		}
	}
}

func (u *useFinder) indexPlays() {
	searched := map[[2]string]bool{}
	addSearch := func(step *Step, roleDir string) {
		if folders := [2]string{step.Play.Book.Dir, roleDir}; !searched[folders] {
			searched[folders] = true
			u.searches = append(u.searches, &Step{Play: step.Play, Parent: step, Use: step.Calls})
		}
	}
	for _, play := range u.plays {
		u.hasModuleDefaults = u.hasModuleDefaults || source.Get(play.Node, "module_defaults") != nil
		addSearch(play.Start, "")
		u.noteLoaded(play.Loads...)
		for _, step := range play.steps() {
			if step.Load != nil {
				u.noteLoaded(step.Load)
			}
			if step.Calls == nil {
				continue
			}
			addSearch(step, step.Calls.Role.Dir)
			u.noteFilesOf(step.Calls.Defaults)
			u.noteFilesOf(step.Calls.Vars)
		}
	}
}

func (u *useFinder) noteFilesOf(sets []*varfile.Set) {
	for _, set := range sets {
		if vars := set.All(); len(vars) > 0 {
			u.loaded[vars[0].File] = true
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
