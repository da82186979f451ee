package golden

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/varmigrate/varmigrate/internal/golden/store"
)

// What [TaskRuns] says of a task that has no cells.
const (
	neverRuns  = "no"
	noSuchTask = "(no such task)"
)

// noSuchRound stands where only the other side of a loop has rounds.
const noSuchRound = "(no such round)"

// A playedTask is a task in one play, with its rows there. Their hosts are in the later side's indexes.
type playedTask struct {
	*store.Task
	home string
	rows []store.Value
}

func (t *playedTask) label() string { return cmp.Or(t.Name, t.Module) }

func (t *playedTask) doesTheSame(other *playedTask) bool {
	return t.home == other.home && t.Module == other.Module && t.Handler == other.Handler &&
		slices.EqualFunc(t.rows, other.rows, func(a, b store.Value) bool {
			return a.Name == b.Name && a.Text == b.Text && a.Hosts.Equal(b.Hosts)
		})
}

// A taskComparison collects what the plays of a target do differently, so that each change is reported once.
type taskComparison struct {
	*pair
	tasks map[taskStep]store.Set
	files map[fileStep]*fileSighting
	diffs map[[2]string]fileDiff
	// newOwn holds the hosts on which a placeholder stands for another text than it did.
	newOwn store.Set
	// renumber turns a set of earlier hosts into one of later hosts.
	renumber func(store.Set) store.Set
}

// A taskStep is a change without its hosts.
type taskStep struct {
	store.Place
	name, argument, before, after string
	handler                       bool
}

func (p *pair) compareTasks() {
	if !p.before.HasTasks || !p.now.HasTasks {
		return
	}
	c := &taskComparison{
		pair:     p,
		tasks:    map[taskStep]store.Set{},
		files:    map[fileStep]*fileSighting{},
		diffs:    map[[2]string]fileDiff{},
		newOwn:   p.hostsWithNewOwn(),
		renumber: renumbering(p.oldHost),
	}
	for _, play := range slices.Sorted(maps.Keys(p.shared)) {
		c.comparePlay(play)
	}
	c.reportTasks()
	c.reportFiles()
}

func (p *pair) hostsWithNewOwn() store.Set {
	var hosts []int
	for host, old := range p.oldHost {
		for name, text := range p.now.Own[host] {
			if was, had := p.before.Own[old][name]; had && was != text {
				hosts = append(hosts, host)
			}
		}
	}
	return store.SetOf(hosts...)
}

func (p *pair) tasksOf(target *store.Target, play int, hostsOf func(store.Set) store.Set) (tasks []*playedTask) {
	for _, part := range target.Plays[play].Parts {
		for _, task := range part.Tasks {
			played := &playedTask{Task: task, home: part.Home}
			for _, row := range task.Rows {
				if !row.Plays.Has(play) {
					continue
				}
				row.Hosts = hostsOf(row.Hosts)
				if !row.Hosts.Empty() {
					row.Text = p.respelt.unquote(row.Text)
					played.rows = append(played.rows, row)
				}
			}
			slices.SortFunc(played.rows, func(a, b store.Value) int {
				return cmp.Or(store.CompareNames(a.Name, b.Name), cmp.Compare(a.Text, b.Text))
			})
			tasks = append(tasks, played)
		}
	}
	return tasks
}

// comparePlay compares what each host is given to do. So it does not count how that is spread over tasks and files.
func (c *taskComparison) comparePlay(play int) {
	hosts := c.shared[play]
	before := c.tasksOf(c.before, c.oldPlay[play], func(old store.Set) store.Set { return c.renumber(old).And(hosts) })
	now := c.tasksOf(c.now, play, hosts.And)
	start, end := 0, 0
	if c.newOwn.And(hosts).Empty() {
		shortest := min(len(before), len(now))
		for start < shortest && before[start].doesTheSame(now[start]) {
			start++
		}
		for start+end < shortest && before[len(before)-1-end].doesTheSame(now[len(now)-1-end]) {
			end++
		}
	}
	old := newTaskList(before, start, end)
	current := newTaskList(now, start, end)
	for _, alike := range alikeIn(slices.Concat(old.differing, current.differing), hosts) {
		c.compareHosts(old, current, alike)
	}
}

// alikeIn divides hosts into the sets that have the same rows in some tasks.
func alikeIn(tasks []*playedTask, hosts store.Set) []store.Set {
	if len(tasks) == 0 || hosts.Empty() {
		return nil
	}
	sets := []store.Set{hosts}
	seen := map[string]bool{}
	for _, task := range tasks {
		for _, row := range task.rows {
			if seen[row.Hosts.Key()] {
				continue
			}
			seen[row.Hosts.Key()] = true
			for i, set := range sets {
				if inside := set.And(row.Hosts); !inside.Empty() && !inside.Equal(set) {
					sets[i] = inside
					sets = append(sets, set.Minus(inside))
				}
			}
		}
	}
	return sets
}

func firstOf(hosts store.Set) int {
	for host := range hosts.All() {
		return host
	}
	return 0
}

func (c *taskComparison) compareHosts(old, current *taskList, hosts store.Set) {
	host := firstOf(hosts)
	before := old.actions(host, func(text string) string { return c.before.Fill(text, c.oldHost[host]) })
	now := current.actions(host, func(text string) string { return c.now.Fill(text, host) })
	gone, added := matchActions(before, now, old, current, host)
	for _, action := range gone {
		if namesake := current.idleNamesake(action, host); namesake != nil {
			c.add(namesake, TaskRuns, action.runs(), neverRuns, hosts)
		} else {
			removed := &store.Task{Name: action.Name, Module: action.Module, Handler: action.Handler}
			removed.File = action.File
			c.add(&playedTask{Task: removed, home: action.home}, TaskRuns, action.runs(), noSuchTask, hosts)
		}
	}
	for _, action := range added {
		was := noSuchTask
		if old.idleNamesake(action, host) != nil {
			was = neverRuns
		}
		c.add(action.playedTask, TaskRuns, was, action.runs(), hosts)
		if was == noSuchTask {
			c.addArguments(action, hosts)
		}
	}
	for _, action := range now {
		if action.other != nil {
			c.compareAction(action.other, action, hosts)
		}
	}
	for _, m := range moves(before, now) {
		was, is := "before ", "after "
		if m.earlier {
			was, is = is, was
		}
		past := strconv.Quote(m.past.label())
		c.add(m.playedTask, TaskOrder, was+past, is+past, hosts)
	}
	c.compareFiles(before, now, hosts)
}

func (c *taskComparison) compareAction(before, now *action, hosts store.Set) {
	if before.Module != now.Module {
		c.add(now.playedTask, TaskModule, before.Module, now.Module, hosts)
	}
	var names []string
	for _, row := range slices.Concat(before.cells, now.cells) {
		if !row.IsFile() && !slices.Contains(names, row.Name) {
			names = append(names, row.Name)
		}
	}
	changes := 0
	// The number of rounds comes last, and is told only if no argument shows it.
	if i := slices.Index(names, store.Rounds); i >= 0 {
		names = append(slices.Delete(names, i, i+1), store.Rounds)
	}
	for _, name := range names {
		if name == store.Rounds && changes > 0 {
			break
		}
		for texts, where := range c.differences(before.cell(name), now.cell(name), hosts) {
			if store.SameButForMasks(name, texts[0], texts[1]) || hiddenByOne(before.noLog(), now.noLog(), texts) {
				continue
			}
			if name == "(notify)" && sameNotice(texts) || name == "src" && c.noteRenamed(before, now) {
				continue
			}
			old, current := shownRounds(name, texts[0], texts[1])
			c.add(now.playedTask, name, old, current, where)
			changes++
		}
	}
}

const noLogKeyword = "(no_log)"

func (a *action) noLog() string { return a.cell(noLogKeyword).Text }

// hiddenByOne reports whether no_log has come or gone, and masks one of two texts whole. They cannot be compared then.
// An edit that comes with it shows in the values, or as a file that is not compared.
func hiddenByOne(oldNoLog, noLog string, texts [2]string) bool {
	isSet := !slices.Contains(texts[:], notSet) && !slices.Contains(texts[:], "")
	return oldNoLog != noLog && isSet && (store.IsMasked(texts[0]) || store.IsMasked(texts[1]))
}

// addArguments says what a new task is given.
func (c *taskComparison) addArguments(added *action, hosts store.Set) {
	for _, row := range added.cells {
		if row.IsFile() || row.Name == TaskRuns || row.Name == store.Rounds {
			continue
		}
		for texts, where := range c.differences(store.Value{Cell: store.Cell{Text: notSet}}, row, hosts) {
			_, shown := shownRounds(row.Name, notSet, texts[1])
			c.add(added.playedTask, row.Name, noSuchTask, shown, where)
		}
	}
}

// differences gives the texts that differ on some hosts. They keep their placeholders where one pair then tells the
// change for many hosts.
func (c *taskComparison) differences(before, now store.Value, hosts store.Set) map[[2]string]store.Set {
	stored := [2]string{before.Text, now.Text}
	if before.Text == now.Text {
		hosts = hosts.And(c.newOwn)
	}
	if !store.HasPlaceholder(before.Text) && !store.HasPlaceholder(now.Text) {
		if before.Text == now.Text {
			return nil
		}
		return map[[2]string]store.Set{stored: hosts}
	}
	isGeneral := func(row store.Value) bool { return store.HasPlaceholder(row.Text) || row.Hosts.Len() != 1 }
	general := isGeneral(before) && isGeneral(now)
	members := map[[2]string][]int{}
	for host := range hosts.All() {
		texts := [2]string{c.before.Fill(before.Text, c.oldHost[host]), c.now.Fill(now.Text, host)}
		if texts[0] == texts[1] {
			continue
		}
		if general && !c.newOwn.Has(host) {
			texts = stored
		}
		members[texts] = append(members[texts], host)
	}
	found := map[[2]string]store.Set{}
	for texts, indexes := range members {
		found[texts] = store.SetOf(indexes...)
	}
	return found
}

// shownRounds prepares two texts of a cell for a report. Of a loop it leaves out the rounds that both start and end
// with.
func shownRounds(name, before, after string) (string, string) {
	old := strings.Split(before, store.RoundSeparator)
	current := strings.Split(after, store.RoundSeparator)
	var opening, closing []string
	for len(old) > 0 && len(current) > 0 && old[0] == current[0] {
		old = old[1:]
		current = current[1:]
		opening = []string{"…"}
	}
	for len(old) > 0 && len(current) > 0 && old[len(old)-1] == current[len(current)-1] {
		old = old[:len(old)-1]
		current = current[:len(current)-1]
		closing = []string{"…"}
	}
	if name != TaskRuns {
		old, current = maskAlike(old, current), maskAlike(current, old)
	}
	spell := func(rounds []string) string {
		if len(rounds) == 0 {
			rounds = []string{noSuchRound}
		}
		return store.WithoutDigests(strings.Join(slices.Concat(opening, rounds, closing), ", "))
	}
	return spell(old), spell(current)
}

func (c *taskComparison) add(task *playedTask, argument, before, after string, hosts store.Set) {
	if argument == TaskRuns {
		before = store.WithBareUnknown(before)
		after = store.WithBareUnknown(after)
	}
	step := taskStep{
		Place:    store.Place{File: cmp.Or(task.File, task.home), Line: task.Line},
		name:     task.label(),
		argument: argument,
		before:   store.WithoutDigests(before),
		after:    store.WithoutDigests(after),
		handler:  task.Handler,
	}
	c.tasks[step] = c.tasks[step].Or(hosts)
}

// placeOf gives the place that a report shows.
func (c *taskComparison) placeOf(task *playedTask) store.Place {
	return store.Place{File: c.show(cmp.Or(task.File, task.home)), Line: task.Line}
}

func (c *taskComparison) reportTasks() {
	first := len(c.Tasks)
	for step, hosts := range c.tasks {
		c.Tasks = append(c.Tasks, TaskChange{
			Name:     step.name,
			File:     c.show(step.File),
			Line:     step.Line,
			Handler:  step.handler,
			Argument: step.argument,
			Before:   step.before,
			After:    step.after,
			Where:    c.where(hosts),
		})
	}
	slices.SortFunc(c.Tasks[first:], func(a, b TaskChange) int {
		return cmp.Or(
			cmp.Compare(a.File, b.File),
			a.Line-b.Line,
			cmp.Compare(a.Name, b.Name),
			cmp.Compare(a.Argument, b.Argument),
			slices.CompareFunc(a.Hosts, b.Hosts, store.CompareNames),
			cmp.Compare(a.Before, b.Before),
			cmp.Compare(a.After, b.After),
		)
	})
}
