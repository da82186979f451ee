package plan

import (
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A planner lays out each run of a project once.
type planner struct {
	project *ansible.Project
	runs    map[entryPoint]*Run
	known   *taskMemo
}

func newPlanner(project *ansible.Project) *planner {
	return &planner{project: project, runs: map[entryPoint]*Run{}, known: newTaskMemo()}
}

// An entryPoint is what a run starts from: a playbook, or else a role, a file of tasks, or both.
type entryPoint struct {
	book  *ansible.Playbook
	role  *ansible.Role
	tasks *varfile.File
}

func (p *planner) runFrom(start entryPoint) *Run {
	if p.runs[start] == nil {
		book := start.book
		if book == nil {
			book = p.project.PlaybookFor(start.role, start.tasks)
		}
		p.runs[start] = layOut(p.project, book, p.known)
		p.runs[start].Invented = start.book == nil
		p.runs[start].start = start
	}
	return p.runs[start]
}

func (p *planner) all() []*Run {
	return p.layOut(func(*ansible.Playbook) bool { return true })
}

func (p *planner) distinct() []*Run {
	type alias struct {
		dir    string
		target *ansible.Playbook
	}
	first := map[alias]*ansible.Playbook{}
	return p.layOut(func(book *ansible.Playbook) bool {
		key := alias{book.Dir, forwardsTo(p.project, book)}
		if key.target == nil || first[key] == nil {
			first[key] = book
		}
		return first[key] == book
	})
}

// forwardsTo returns the playbook that a playbook only imports, or nil.
func forwardsTo(project *ansible.Project, book *ansible.Playbook) *ansible.Playbook {
	if len(book.Plays) != 1 || book.Plays[0].Import == nil {
		return nil
	}
	for key, value := range source.Pairs(book.Plays[0].Node) {
		if value != book.Plays[0].Import && (key.Value != "name" || ansible.Templated(value.Value)) {
			return nil
		}
	}
	return project.Imported(book.Plays[0])
}

func (p *planner) layOut(wanted func(*ansible.Playbook) bool) []*Run {
	project := p.project
	imported := map[*ansible.Playbook]bool{}
	for i := 0; i < len(project.Playbooks); i++ {
		for _, play := range project.Playbooks[i].Plays {
			if play.Import != nil {
				imported[project.Imported(play)] = true
			}
		}
	}
	var runs []*Run
	reached := map[*varfile.File]bool{}
	called := map[*ansible.Role]bool{}
	add := func(start entryPoint) {
		run := p.runFrom(start)
		runs = append(runs, run)
		for _, play := range run.Plays {
			reached[play.Book.File] = true
		}
		var last *varfile.File
		for _, step := range run.Steps {
			if step.Task != nil && step.Task.File != last {
				last = step.Task.File
				reached[last] = true
			}
			if step.Calls != nil {
				called[step.Calls.Role] = true
			}
		}
	}
	for _, isImported := range []bool{false, true} { // the second round is for a cycle of imports
		for _, book := range slices.Clone(project.Playbooks) {
			if imported[book] == isImported && !reached[book.File] && wanted(book) {
				add(entryPoint{book: book})
			}
		}
	}
	for _, role := range project.Roles() {
		if !called[role] {
			add(entryPoint{role: role})
		}
	}
	for _, f := range project.Files() {
		if project.Kind(f) == ansible.TasksFile && !reached[f] && len(project.Tasks(f)) > 0 {
			add(entryPoint{role: project.RoleOf(f), tasks: f})
		}
	}
	return runs
}

// Overflow returns the place at which the first of some runs went past the limit of steps, or nil.
func Overflow(runs []*Run) *source.Error {
	for _, run := range runs {
		if run.overflowed != nil {
			return run.overflowed
		}
	}
	return nil
}
