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
		default:
			b.taskLoad(step)
		}
		b.findTemplates(step)
		step.Last = len(b.Steps) - 1
		b.findDoubts(step)
	}
}

func includesTasks(task *ansible.Task) bool {
	return task.Module == "include_tasks" || task.Module == "import_tasks" || task.Module == "include"
}

// TaskSearch returns where an include looks for a file of tasks: beside the files that lead to it, and then in its
// role.
func (s *Step) TaskSearch() ansible.Search {
	search := s.Search()
	var dirs []string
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
	target := step.Task.Target()
	if target == nil {
		return
	}
	search := step.TaskSearch()
	pattern := b.Project.Pattern(search, target.Value)
	computed := strings.Contains(pattern, ansible.Wildcard)
	files := b.Project.Candidates(search, "tasks", task, pattern)
	switch {
	case len(files) == 0 && computed:
		step.Unread = "no file in the project matches " + target.Value
	case len(files) == 0:
		step.Unread = b.report(task.File, task.ModuleValue, "the file %s was not found", target.Value)
	}
	if computed {
		files = b.narrow(step, files, target.Value)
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
			if f.Vars().Sealed != nil {
				step.Unread = f.Path + " cannot be read"
			}
		}
	}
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
