package plan

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A taskMemo holds what has been found out about tasks. Most have many steps, in several runs, which share that work.
type taskMemo struct {
	chains   chains
	files    map[taskInFolders]*taskFiles
	includes map[includeInFolders]includedFiles
	// plain says of each task that has been met whether its steps have nothing but their place.
	plain map[*ansible.Task]bool
	// arguments holds those that Ansible tells the calls of a role apart by.
	arguments map[*ansible.Task]string
	// mainVariables holds what a role loads from a folder unless it is told otherwise.
	mainVariables map[roleFolder][]*varfile.Set
}

type roleFolder struct {
	role   *ansible.Role
	folder string
}

func newTaskMemo() *taskMemo {
	return &taskMemo{
		chains:        chains{},
		files:         map[taskInFolders]*taskFiles{},
		includes:      map[includeInFolders]includedFiles{},
		plain:         map[*ansible.Task]bool{},
		arguments:     map[*ansible.Task]string{},
		mainVariables: map[roleFolder][]*varfile.Set{},
	}
}

type taskInFolders struct {
	task    *ansible.Task
	folders *folderChain
}

type includeInFolders struct {
	taskInFolders
	handler bool
}

type includedFiles struct {
	files    []*varfile.File
	computed bool
}

// taskFiles is what a task loads and renders.
type taskFiles struct {
	load    *Load
	renders []*varfile.File
	// knownFiles counts those whose use was known. What a computed name may stand for depends on them.
	knownFiles int
}

// findTaskFiles gives the step of a module its load and its templates.
func (b *builder) findTaskFiles(step *Step) {
	if !mayUseFiles(step.Task) {
		return
	}
	key := taskInFolders{step.Task, step.folders()}
	if known := b.files[key]; known != nil && known.knownFiles == b.Project.KnownFiles() {
		step.Renders = known.renders
		if known.load != nil {
			step.Load = new(*known.load)
		}
		return
	}
	knownFiles := b.Project.KnownFiles()
	b.taskLoad(step)
	b.findTemplates(step)
	b.files[key] = &taskFiles{step.Load, step.Renders, knownFiles}
}

func mayUseFiles(task *ansible.Task) bool {
	module := ansible.LastPart(task.Module)
	loop, _ := task.Loop()
	return rendersSrc(module) || module == "k8s" || loop == "template" || module == "include_vars" ||
		slices.ContainsFunc(task.Assignments(), func(assignment ansible.Assignment) bool {
			return strings.Contains(source.Text(assignment.Value), scoped.VarsFileLookup)
		})
}
