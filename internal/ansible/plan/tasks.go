package plan

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// tasks adds a step for each task. They take from like what they do not have of their own.
func (b *builder) tasks(tasks []*ansible.Task, like Step) {
	for _, task := range tasks {
		like.Task = task
		step := b.add(like)
		plain, met := b.plain[task]
		if plain {
			continue
		}
		below := Step{Parent: step, Use: step.Use, Handler: step.Handler}
		switch {
		case task.Module == ansible.BlockModule:
			b.tasks(task.Block, below)
			rescue := below
			rescue.Rescue = true
			b.tasks(task.Rescue, rescue)
			b.tasks(task.Always, below)
		case len(b.Steps) > maxSteps && (task.CallsRole() || includesTasks(task)):
			step.Unread = b.overflow(task.File, task.Node)
		case task.CallsRole():
			b.callRole(step, below)
		case includesTasks(task):
			b.include(step, below)
		}
		b.findTaskFiles(step)
		step.Last = len(b.Steps) - 1
		doubts := len(b.Doubts)
		b.findDoubts(step)
		if !met {
			b.plain[task] = len(b.Doubts) == doubts && isAlikeEverywhere(task)
		}
	}
}

// isAlikeEverywhere reports whether a task holds no steps, uses no files, and has the same doubts wherever it is.
func isAlikeEverywhere(task *ansible.Task) bool {
	return task.Module != ansible.BlockModule && !task.CallsRole() && !includesTasks(task) && !mayUseFiles(task) &&
		!slices.Contains(readsItsOptions, task.Module)
}

func includesTasks(task *ansible.Task) bool {
	return task.Module == "include_tasks" || task.Module == "import_tasks" || task.Module == "include"
}

// TaskSearch returns where an include looks for a file of tasks: beside the files that lead to it, and then in its
// role.
func (s *Step) TaskSearch() ansible.Search {
	search := s.Search()
	dirs := make([]string, 0, len(search.Dirs)+2)
	for at := range s.Lineage() {
		if dir := at.Task.File.Dir(); at.Use == s.Use && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	if s.Use != nil && s.Handler {
		dirs = append(dirs, filepath.Join(s.Use.Role.Dir, "handlers"))
	}
	search.Dirs = append(dirs, search.Dirs...)
	search.OwnFolderFirst = true
	return search
}

func (b *builder) include(step *Step, below Step) {
	task := step.Task
	target, named := task.TargetName()
	if !named {
		return
	}
	files, computed := b.included(step, target)
	switch {
	case len(files) == 0 && computed:
		step.Unread = "no file in the project matches " + target
	case len(files) == 0:
		step.Unread = b.report(task.File, task.ModuleValue, "the file %s was not found", target)
	}
	if computed {
		files = b.narrow(step, files, target)
	}
	for _, f := range files {
		if computed {
			below.Branch = f.Abs
		}
		switch {
		case computed && (isOpen(step, f) || !b.Project.MayBe(f, ansible.TasksFile)):
		case isOpen(step, f):
			b.report(task.File, task.ModuleValue, "%s includes itself; only the first round is followed", f.Path)
			for at := range step.Lineage() {
				if at.Task.File == f && at.Parent != nil {
					at.Parent.Recursive = true
				}
			}
		default:
			b.tasks(b.Project.Tasks(f), below)
			if f.Sealed() {
				step.Unread = f.Path + " cannot be read"
			}
		}
	}
}

// included returns the files that the target of an include may stand for. The caller must not change them.
func (b *builder) included(step *Step, target string) (files []*varfile.File, computed bool) {
	key := includeInFolders{taskInFolders{step.Task, step.folders()}, step.Handler}
	usual := searchesBesideItself(step)
	if known, met := b.includes[key]; met && usual {
		return known.files, known.computed
	}
	search := step.TaskSearch()
	pattern := b.Project.Pattern(search, target)
	computed = strings.Contains(pattern, ansible.Wildcard)
	files = b.Project.Candidates(search, "tasks", step.Task, pattern)
	if usual {
		b.includes[key] = includedFiles{files, computed}
	}
	return files, computed
}

// searchesBesideItself reports whether [Step.TaskSearch] has no folder from the tasks that lead to the step.
func searchesBesideItself(step *Step) bool {
	for at := range step.Lineage() {
		if at.Use == step.Use && at.Task.File.Dir() != step.Task.File.Dir() {
			return false
		}
	}
	return true
}

// narrow leaves out the files that a computed include above has laid out already. Files that may each include all the
// others would otherwise be laid out in every order.
func (b *builder) narrow(s *Step, files []*varfile.File, name string) []*varfile.File {
	b.alternatives[s] = slices.DeleteFunc(slices.Clone(files), func(f *varfile.File) bool {
		for at := range s.Parent.Lineage() {
			if slices.Contains(b.alternatives[at], f) {
				return true
			}
		}
		return false
	})
	if slices.ContainsFunc(
		files,
		func(f *varfile.File) bool { return !slices.Contains(b.alternatives[s], f) && !isOpen(s, f) },
	) {
		s.Unread = "one computed include inside another may stand for too many files: " + name
	}
	return b.alternatives[s]
}

// isOpen reports whether a step was reached through a file.
func isOpen(step *Step, f *varfile.File) bool {
	for at := range step.Lineage() {
		if at.Task.File == f {
			return true
		}
	}
	return false
}
