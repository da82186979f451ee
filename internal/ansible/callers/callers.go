// Package callers finds the files of an Ansible project that other projects in its repository reach.
package callers

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// A Caller is a playbook, role or link outside a project that reaches one of the project's files.
type Caller struct {
	// Path is the caller, and Folder the nearest that holds both it and the project, as they are shown to the user.
	Path, Folder string
}

// Outside returns the files of a project, by real path, that the rest of its repository reaches.
// An edit is checked for the project's own playbooks alone, so one that depends on the caller is not made in these.
func Outside(w *workspace.Workspace, root string) (map[string]Caller, error) {
	top, entries := w.Surroundings(root)
	search := callerSearch{Workspace: w, root: root, callers: map[string]Caller{}, runs: map[string][]*plan.Run{}}
	hasOutside := false
	for _, entry := range entries {
		abs := entry.Abs
		hasOutside = hasOutside || !ansible.Inside(abs, root) && search.mayCall(abs)
		for _, alias := range entry.Aliases {
			if !ansible.Inside(alias.Abs, root) {
				search.note(abs, alias.Abs)
			}
		}
	}
	if !hasOutside {
		return search.callers, nil
	}
	var err error
	if search.all, err = ansible.Open(
		top,
		ansible.Options{Loader: w.Loader, Entries: entries, ExtraVars: []string{}},
	); err != nil {
		return nil, err
	}
	search.followOutside()
	search.noteRawUses()
	return search.callers, nil
}

type callerSearch struct {
	*workspace.Workspace
	root string
	// all is the project and its surroundings, read as one.
	all     *ansible.Project
	callers map[string]Caller
	// runs holds those that have been followed, by their callers.
	runs map[string][]*plan.Run
}

// mayCall tells quickly whether a file may be a playbook or a part of a role.
func (s *callerSearch) mayCall(abs string) bool {
	folder := filepath.Base(filepath.Dir(abs))
	return workspace.IsData(abs) &&
		(folder == "tasks" || folder == "meta" || ansible.MayBePlaybook(s.Loader.Load(abs).Text))
}

func (s *callerSearch) note(abs, caller string) {
	if _, known := s.callers[abs]; !known && ansible.Inside(abs, s.root) {
		s.callers[abs] = Caller{Path: s.Loader.Show(caller), Folder: s.Loader.Show(workspace.CommonFolder(s.root, caller))}
	}
}

// followOutside follows each playbook outside the project, and then each role there that no playbook calls.
func (s *callerSearch) followOutside() {
	called := map[*ansible.Role]bool{}
	for _, book := range slices.Clone(s.all.Playbooks) {
		if !ansible.Inside(book.File.Abs, s.root) {
			s.follow(book, book.File.Abs, called)
		}
	}
	for _, book := range slices.Clone(s.all.Playbooks) {
		if ansible.Inside(book.File.Abs, s.root) {
			for _, use := range plan.Of(s.all, book).Uses {
				called[use.Role] = true
			}
		}
	}
	for _, role := range s.all.Roles() {
		if !called[role] && !ansible.Inside(role.Dir, s.root) {
			s.follow(s.all.PlaybookFor(role, nil), role.Dir, called)
		}
	}
}

// follow notes all that a run of a playbook may read, and adds its roles to those that are called.
func (s *callerSearch) follow(book *ansible.Playbook, caller string, called map[*ansible.Role]bool) {
	run := plan.Of(s.all, book)
	s.runs[caller] = append(s.runs[caller], run)
	for f := range filesOf(run) {
		s.note(f.Abs, caller)
	}
	for _, use := range run.Uses {
		called[use.Role] = true
	}
	// Where a role is not found, ANSIBLE_ROLES_PATH or the project's own ansible.cfg may supply it.
	for _, step := range run.Steps {
		if step.Task == nil || !step.Task.CallsRole() || step.Calls != nil {
			continue
		}
		name := source.Text(step.Task.Arg("name", "role"))
		for _, role := range s.all.Roles() {
			if role.Name == name && !called[role] && ansible.Inside(role.Dir, s.root) {
				called[role] = true
				s.follow(s.all.PlaybookFor(role, nil), caller, called)
			}
		}
	}
}

// noteRawUses notes the files that the callers copy or read as they are. Most have none, so all are asked together
// first.
func (s *callerSearch) noteRawUses() {
	ofProject := plan.VerbatimIn(s.all, nil)
	find := func(runs []*plan.Run) (found []string) {
		for f := range plan.VerbatimIn(s.all, runs) {
			if _, known := s.callers[f.Abs]; !known && ofProject[f] == 0 && ansible.Inside(f.Abs, s.root) {
				found = append(found, f.Abs)
			}
		}
		return found
	}
	left := len(find(slices.Concat(slices.Collect(maps.Values(s.runs))...)))
	for _, caller := range slices.Sorted(maps.Keys(s.runs)) {
		if left <= 0 {
			return
		}
		for _, abs := range find(s.runs[caller]) {
			s.note(abs, caller)
			left--
		}
	}
}
