package plan

import (
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// All lays out every playbook that no other imports, and invents a run for each role and task file that those do not
// reach.
func All(project *ansible.Project) []*Run {
	return layOut(project, func(*ansible.Playbook) bool { return true })
}

// Distinct is [All] without the playbooks that are only another name for one beside them.
func Distinct(project *ansible.Project) []*Run {
	type alias struct {
		dir    string
		target *ansible.Playbook
	}
	first := map[alias]*ansible.Playbook{}
	return layOut(project, func(book *ansible.Playbook) bool {
		key := alias{book.Dir, forwardsTo(project, book)}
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

func layOut(project *ansible.Project, wanted func(*ansible.Playbook) bool) []*Run {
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
	add := func(book *ansible.Playbook) {
		run := Of(project, book)
		runs = append(runs, run)
		run.Invented = book.File.Abs == ""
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
				add(book)
			}
		}
	}
	for _, role := range project.Roles() {
		if !called[role] {
			add(project.PlaybookFor(role, nil))
		}
	}
	for _, f := range project.Files() {
		if project.Kind(f) == ansible.TasksFile && !reached[f] && len(project.Tasks(f)) > 0 {
			add(project.PlaybookFor(project.RoleOf(f), f))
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
