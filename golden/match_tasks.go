package golden

import (
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/varmigrate/varmigrate/internal/golden/store"
)

// A taskList is the tasks of a play on one side.
type taskList struct {
	// differing leaves out the tasks that both sides start and end with.
	differing []*playedTask
	byName    map[taskName][]*playedTask
}

type taskName struct {
	label   string
	handler bool
}

func (t *playedTask) name() taskName { return taskName{t.label(), t.Handler} }

func newTaskList(tasks []*playedTask, start, end int) *taskList {
	list := &taskList{differing: tasks[start : len(tasks)-end]}
	list.byName = map[taskName][]*playedTask{}
	for _, task := range list.differing {
		list.byName[task.name()] = append(list.byName[task.name()], task)
	}
	return list
}

func (t *playedTask) runsOn(host int) bool {
	return slices.ContainsFunc(t.rows, func(row store.Value) bool { return row.Hosts.Has(host) })
}

// idleNamesake finds the task of the other side's action among those that do not run on a host, or returns nil.
func (l *taskList) idleNamesake(of *action, host int) (found *playedTask) {
	for _, task := range l.byName[of.name()] {
		if !task.runsOn(host) && (found == nil || found.home != of.home && task.home == of.home) {
			found = task
		}
	}
	return found
}

// An action is a task that runs on a host, or may.
type action struct {
	*playedTask
	cells []store.Value
	// texts holds those of the cells with the host's own values, and content is the same for actions that do the same.
	texts   []string
	content string
	// other is the same action on the other side.
	other *action
}

func (l *taskList) actions(host int, fill func(string) string) (actions []*action) {
	for _, task := range l.differing {
		a := &action{playedTask: task}
		for _, row := range task.rows {
			if row.Hosts.Has(host) {
				a.cells = append(a.cells, row)
				a.texts = append(a.texts, row.Name+"\x00"+fill(row.Text))
			}
		}
		if a.cells != nil {
			a.content = task.Module + "\x00" + strconv.FormatBool(task.Handler) + "\x00" + strings.Join(a.texts, "\x00")
			actions = append(actions, a)
		}
	}
	return actions
}

// cell returns the one with a name, or one that says that there is none.
func (a *action) cell(name string) store.Value {
	for _, cell := range a.cells {
		if cell.Name == name {
			return cell
		}
	}
	if name == store.Rounds {
		return store.Value{Cell: store.Cell{Name: name, Text: "1"}}
	}
	return store.Value{Cell: store.Cell{Name: name, Text: notSet}}
}

// runs says how sure the action is to run. Of a loop it gives each distinct answer once.
func (a *action) runs() string {
	cell := a.cell(store.Runs)
	if cell.Text == store.Always && cell.Kind == store.Likely {
		return "probably"
	}
	return strings.Join(slices.Compact(strings.Split(cell.Text, store.RoundSeparator)), ", ")
}

func join(before, now *action) {
	before.other = now
	now.other = before
}

func unmatched(actions []*action) []*action {
	return slices.DeleteFunc(slices.Clone(actions), func(a *action) bool { return a.other != nil })
}

// matchActions joins the actions that are the same task, and returns the others. What they do counts before their
// names, and their files hardly count, so a task may be renamed and moved.
func matchActions(before, now []*action, old, current *taskList, host int) (gone, added []*action) {
	pairsBy := func(key func(*action) string) (pairs [][2]int) {
		keys := func(actions []*action) (all []string) {
			for _, a := range actions {
				all = append(all, key(a))
			}
			return all
		}
		inCommon(keys(before), keys(now), func(i, j int) { pairs = append(pairs, [2]int{i, j}) })
		return pairs
	}
	pairs := pairsBy(func(a *action) string { return a.content })
	// Of two that do the same, the one that stays in its file is kept, if that costs no other match.
	if atHome := pairsBy(func(a *action) string { return a.home + "\x00" + a.content }); len(atHome) >= len(pairs) {
		pairs = atHome
	}
	for _, pair := range pairs {
		join(before[pair[0]], now[pair[1]])
	}
	gone, added = pairOff(unmatched(before), unmatched(now), func(a *action) string { return a.content }, join)

	type key struct {
		taskName
		module, home string
	}
	// Without a name or a common argument, one may as well have stopped running and another have started.
	isSameTask := func(a, b *action, common int) bool {
		return a.Name != "" || common > 0 || current.idleNamesake(a, host) == nil && old.idleNamesake(b, host) == nil
	}
	for _, keyOf := range []func(*action) key{
		func(a *action) key { return key{a.name(), a.Module, a.home} },
		func(a *action) key { return key{a.name(), a.Module, ""} },
		func(a *action) key { return key{a.name(), "", a.home} },
	} {
		joinMostAlike(gone, added, keyOf, isSameTask)
		gone = unmatched(gone)
		added = unmatched(added)
	}
	// One that was both renamed and changed keeps at least half of its arguments.
	joinMostAlike(
		gone,
		added,
		func(a *action) key { return key{taskName{handler: a.Handler}, a.Module, ""} },
		func(a, b *action, common int) bool {
			renamed := current.byName[a.name()] == nil && old.byName[b.name()] == nil
			return renamed && common > 0 && 2*common >= len(b.cells)-1
		},
	)
	return unmatched(gone), unmatched(added)
}

// inCommon calls found with the places of each item of a longest common subsequence.
func inCommon(before, now []string, found func(i, j int)) {
	i, j := 0, 0
	last := lcs.Diff{Start: len(before)}
	for _, edit := range append(lcs.DiffLines(before, now), last) {
		for ; i < edit.Start; i++ {
			found(i, j)
			j++
		}
		i = edit.End
		j = edit.ReplEnd
	}
}

// joinMostAlike joins each later action to the earlier one with its key that has most arguments in common with it.
func joinMostAlike[K comparable](
	before, now []*action,
	keyOf func(*action) K,
	allowed func(before, now *action, common int) bool,
) {
	// Further ones are not looked at, so that time grows with the tasks and not with their square.
	const mostCandidates = 64
	candidates := map[K][]*action{}
	for _, a := range before {
		candidates[keyOf(a)] = append(candidates[keyOf(a)], a)
	}
	type option struct {
		before, now *action
		common      int
	}
	var options []option
	seen := map[K]int{}
	for _, b := range now {
		all := candidates[keyOf(b)]
		from := max(0, min(seen[keyOf(b)]-mostCandidates/2, len(all)-mostCandidates))
		seen[keyOf(b)]++
		for _, a := range all[from:min(len(all), from+mostCandidates)] {
			if common := commonArguments(a, b); allowed(a, b, common) {
				options = append(options, option{a, b, common})
			}
		}
	}
	slices.SortStableFunc(options, func(a, b option) int { return b.common - a.common })
	for _, o := range options {
		if o.before.other == nil && o.now.other == nil {
			join(o.before, o.now)
		}
	}
}

func commonArguments(a, b *action) (common int) {
	for i, text := range a.texts {
		if a.cells[i].Name != store.Runs && slices.Contains(b.texts, text) {
			common++
		}
	}
	return common
}

// A move is the first of some later actions that have changed places with others. past is the furthest of those.
type move struct {
	*action
	past    *action
	earlier bool
}

// moves explains the new order by as few moves as it can.
func moves(before, now []*action) (found []move) {
	isUnmatched := func(a *action) bool { return a.other == nil }
	before = slices.DeleteFunc(slices.Clone(before), isUnmatched)
	now = slices.DeleteFunc(slices.Clone(now), isUnmatched)
	was := map[*action]int{}
	var oldOrder, newOrder []string
	for i, a := range before {
		was[a.other] = i
		oldOrder = append(oldOrder, strconv.Itoa(i))
	}
	for _, a := range now {
		newOrder = append(newOrder, strconv.Itoa(was[a]))
	}
	stays := map[*action]bool{}
	inCommon(oldOrder, newOrder, func(_, j int) { stays[now[j]] = true })
	staying := slices.DeleteFunc(slices.Clone(now), func(a *action) bool { return !stays[a] })
	passed := 0
	for i, a := range now {
		switch {
		case stays[a]:
			passed++
		case i > 0 && !stays[now[i-1]] && was[now[i-1]] == was[a]-1: // it moved along with that one
		case passed < len(staying) && was[staying[passed]] < was[a]:
			found = append(found, move{a, staying[passed], true})
		case passed > 0:
			found = append(found, move{a, staying[passed-1], false})
		}
	}
	return found
}
