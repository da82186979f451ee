package rules

import (
	"cmp"
	"slices"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/release"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A cycle is some definitions that all win at one use, each of which needs the next.
type cycle struct {
	links []cycleLink
	use   xref.Use
	// hidden is set for a single definition that names itself, if it wins over another.
	hidden *vars.Candidate
	// leftToCaller is set if defaults are on it, in a role that no playbook of the project calls.
	leftToCaller bool
}

type cycleLink struct {
	vars.Candidate
	// read is where its value reads the next.
	read *xref.Read
}

type cycleFinder struct {
	project *ansibleProject
	cursor  *xref.Cursor
	// needs holds, for each name that may be on a cycle, the reads of such names in its values.
	needs    map[string][]*xref.Read
	reported map[*varfile.Var]bool
	found    []cycle
	// inventories is read when it is first needed.
	inventories *inventories

	// followed holds the names that have been followed at a step, and onPath their places while they are on the path.
	followed map[nameAtStep]bool
	path     []cycleLink
	onPath   map[string]int
}

type nameAtStep struct {
	name string
	step *plan.Step
}

// isByName reports whether a read is sure to ask for the winner of its name.
func isByName(read *xref.Read) bool {
	return read.Route == xref.Direct && read.Chain == nil && !read.MaybeLocal
}

// findCycles finds those that are made of some names.
func findCycles(project *ansibleProject, names []string) []cycle {
	f := &cycleFinder{
		project:  project,
		cursor:   project.NewCursor(),
		needs:    map[string][]*xref.Read{},
		reported: map[*varfile.Var]bool{},
		followed: map[nameAtStep]bool{},
		onPath:   map[string]int{},
	}
	var reads []*xref.Read
	for _, name := range names {
		for _, read := range project.Reads[name] {
			if _, among := slices.BinarySearch(names, read.Site.Variable); among && isNeededByValue(project, read) {
				reads = append(reads, read)
			}
		}
	}
	holder := func(read *xref.Read) string { return read.Site.Variable }
	for _, read := range withoutDeadEnds(reads, holder, func(read *xref.Read) string { return read.Name }) {
		f.needs[holder(read)] = append(f.needs[holder(read)], read)
	}
	for _, name := range names {
		if f.needs[name] != nil {
			f.followUses(name)
		}
	}
	return f.found
}

// isNeededByValue reports whether a read is in a whole value, which cannot be had without it. One of the value's own
// name counts in any branch, since that branch can only fail.
func isNeededByValue(project *ansibleProject, read *xref.Read) bool {
	site := read.Site
	isValue := func(v *varfile.Var) bool { return v.Value == site.Scalar }
	if !isByName(read) || site.Template == nil || !slices.ContainsFunc(project.Definitions[site.Variable], isValue) {
		return false
	}
	return read.Name == site.Variable || isAlwaysEvaluated(site, read)
}

// sparingFilters may leave an argument unused.
var sparingFilters = []string{"default", "d", "ternary", "mandatory"}

func isAlwaysEvaluated(site *ansible.Site, read *xref.Read) bool {
	printsIt := func(part ast.Node) bool {
		output, ok := part.(*ast.Output)
		return ok && output.X == read.Root
	}
	if !slices.ContainsFunc(site.Template.Parts, printsIt) {
		return false
	}
	parents := tree.Parents(read.Root)
	for n := read.Node; n != read.Root; n = parents[n] {
		evaluated := false
		switch parent := parents[n].(type) {
		case *ast.Paren, *ast.Unary, *ast.Member, *ast.Index, *ast.Slice, *ast.Test:
			evaluated = true
		case *ast.Binary:
			evaluated = !tree.IsLogical(parent.Op) || parent.Left == n
		case *ast.Conditional:
			evaluated = parent.Cond == n
		case *ast.Call:
			evaluated = parent.Func == n
		case *ast.Filter:
			evaluated = parent.X == n || !slices.Contains(sparingFilters, jinjanames.Short(parent.Name))
		}
		if !evaluated {
			return false
		}
	}
	return true
}

// followUses starts from the uses of a name that are no part of a cycle themselves.
func (f *cycleFinder) followUses(name string) {
	isOnCycle := func(read *xref.Read) bool { return slices.Contains(f.needs[read.Site.Variable], read) }
	// What a role that is not in the project is given, it is taken to read.
	isStart := func(read *xref.Read) bool { return !isOnCycle(read) || f.isForUnknownRole(read.Site) }
	isOpen := func(v *varfile.Var) bool { return !f.reported[v] }
	if !slices.ContainsFunc(f.project.Reads[name], isStart) || !slices.ContainsFunc(f.project.Definitions[name], isOpen) {
		return
	}
	for use := range f.project.UsesOf(name) {
		// A value that belongs to no task has uses only through its readers, while a task's own has the task.
		isRead := use.Site.Task == nil || isStart(use.Read)
		if isRead && isByName(use.Read) && !f.followed[nameAtStep{name, use.Step}] && f.cursor.Sees(use) {
			f.follow(name, use)
		}
	}
}

func (f *cycleFinder) isForUnknownRole(site *ansible.Site) bool {
	return slices.ContainsFunc(f.project.Steps[site.Task], func(step *plan.Step) bool {
		return step.Unread != "" && step.Task.CallsRole()
	})
}

func (f *cycleFinder) follow(name string, use xref.Use) {
	if start, closes := f.onPath[name]; closes {
		f.add(f.path[start:], use)
		return
	}
	if f.followed[nameAtStep{name, use.Step}] {
		return
	}
	f.followed[nameAtStep{name, use.Step}] = true
	all := f.candidates(name, use.Step)
	if len(all) == 0 || !isEvaluatedOnRead(all[0]) {
		return
	}
	ofInventory := func(d vars.Candidate) bool { return d.Level.OfInventory() && d.Var != all[0].Var }
	if all[0].Level.OfInventory() && slices.ContainsFunc(all, ofInventory) { // which of them wins depends on the host
		return
	}
	f.onPath[name] = len(f.path)
	for _, read := range f.needs[name] {
		if read.Site.Scalar == all[0].Value {
			f.path = append(f.path, cycleLink{all[0], read})
			f.follow(read.Name, use)
			f.path = f.path[:len(f.path)-1]
		}
	}
	delete(f.onPath, name)
}

func isEvaluatedOnRead(d vars.Candidate) bool {
	return !d.Guess && d.Value != nil && d.Level != vars.SetFact && d.Level != vars.Prompt && d.Level != vars.LoopVar
}

// candidates lists the definitions that may be in force at a step, strongest first.
func (f *cycleFinder) candidates(name string, step *plan.Step) []vars.Candidate {
	at := f.cursor.At(step, !f.project.Release.Has(release.RoleEntryVarsStay))
	return slices.DeleteFunc(at.AppendCandidates(nil, name), func(d vars.Candidate) bool {
		if d.Never() || d.Enclosed() {
			return true
		}
		if !d.Level.OfInventory() || d.Guess {
			return false
		}
		if f.inventories == nil {
			f.inventories = readInventories(f.project)
		}
		return !f.inventories.hostsOf(step.Play).has(&d)
	})
}

func (f *cycleFinder) add(links []cycleLink, use xref.Use) {
	if !areInForceTogether(links) ||
		!slices.ContainsFunc(links, func(link cycleLink) bool { return !f.reported[link.Var] }) {
		return
	}
	// It is reported at its first definition, from wherever it was entered.
	first := slices.MinFunc(links, func(a, b cycleLink) int {
		return cmp.Or(cmp.Compare(a.File.Path, b.File.Path), cmp.Compare(a.Line, b.Line))
	})
	start := slices.IndexFunc(links, func(link cycleLink) bool { return link.Var == first.Var })
	found := cycle{links: slices.Concat(links[start:], links[:start]), use: use}
	for _, link := range links {
		f.reported[link.Var] = true
		found.leftToCaller = found.leftToCaller || link.Level == vars.RoleDefaults && use.Step.Play.Run.Invented
	}
	if len(links) == 1 {
		for _, d := range f.candidates(first.Name, use.Step) {
			if found.hidden == nil && d.Var != first.Var && !d.Guess && d.File.Path != "" {
				found.hidden = &d
			}
		}
	}
	f.found = append(f.found, found)
}

// areInForceTogether reports whether a host that has one of the definitions has all: those that depend on the host or on
// a condition come from one place.
func areInForceTogether(links []cycleLink) bool {
	var unsure *cycleLink
	for i, link := range links {
		switch {
		case link.Always() && !link.Level.OfInventory():
		case unsure == nil || unsure.Owner == "all" && link.Level.OfInventory() && sameInventory(*unsure, link):
			unsure = &links[i]
		case link.Owner == "all" && unsure.Level.OfInventory() && sameInventory(*unsure, link):
		case link.Owner != unsure.Owner || link.File != unsure.File && (!link.Level.OfInventory() || !sameInventory(*unsure, link)):
			return false
		}
	}
	return true
}

// failsAt marks the task or play that reads a cycle.
func (found cycle) failsAt() check.Related {
	if task := found.use.Step.Task; task != nil {
		return check.OnLine(task.File, task.Node.Line, "").Labeled("this task fails")
	}
	play := found.use.Step.Play
	return check.OnLine(play.Book.File, play.Node.Line, "").Labeled("this play fails")
}

func sameInventory(a, b cycleLink) bool { return a.InventoryDir() == b.InventoryDir() }
