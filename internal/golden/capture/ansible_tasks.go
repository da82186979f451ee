package capture

import (
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/eval"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/golden/store"
	"github.com/varmigrate/varmigrate/internal/source"
)

// A storedTask is a task of a part. Its cells share a table with the values, under names that start with its prefix.
type storedTask struct {
	*store.Task
	prefix, home string
	last         atomic.Pointer[lastEffect]
}

// A taskStep is a step of a play, with where its cells go.
type taskStep struct {
	step *plan.Step
	task *storedTask
}

// prefixEnd is in the name of no variable's cell, since those are printable.
const prefixEnd = "\x01"

// A layout divides the plays of a target into parts.
type layout struct {
	*ansibleProject
	parts map[partKey]*storedPart
	// numbers holds that of the last part in each home.
	numbers map[string]int
	// tasks holds those of all parts, by their prefixes.
	tasks map[string]*storedTask
}

// A partKey tells parts apart. A play that runs the same tasks again gets another part for each time.
type partKey struct {
	tasks eval.Digest
	time  int
}

type storedPart struct {
	*store.Part
	tasks []*storedTask
}

// layOutTasks gives the plays of a target their parts, whose tasks have no rows yet.
func (p *ansibleProject) layOutTasks(target *store.Target, runs []*storedRun) *layout {
	l := &layout{p, map[partKey]*storedPart{}, map[string]int{}, map[string]*storedTask{}}
	target.HasTasks = true
	for _, run := range runs {
		for _, play := range run.plays {
			target.Plays[play.index].Parts = l.addPlay(play)
		}
	}
	return l
}

func (l *layout) addPlay(play *storedPlay) (parts []*store.Part) {
	var steps []*plan.Step
	for _, step := range play.Run.Steps[play.Start.Index:] {
		if step.Play != play.Play {
			break
		}
		if l.impact.ReachesStep(step) && isCompared(step) {
			steps = append(steps, step)
		}
	}
	times := map[eval.Digest]int{}
	for len(steps) > 0 {
		home := l.taskHome(steps[0])
		var tasks eval.Digest
		length := 0
		for ; length < len(steps) && l.taskHome(steps[length]) == home; length++ {
			tasks = tasks.Then(eval.Of(steps[length].Task)).Then(eval.Of(steps[length].Handler))
		}
		times[tasks]++
		key := partKey{tasks, times[tasks]}
		if l.parts[key] == nil {
			l.parts[key] = l.newPart(home, steps[:length])
		}
		for i, task := range l.parts[key].tasks {
			play.tasks = append(play.tasks, taskStep{steps[i], task})
		}
		parts = append(parts, l.parts[key].Part)
		steps = steps[length:]
	}
	return parts
}

// isCompared reports whether a step is a public task that acts on a host. One that only sets or loads variables, or
// includes other tasks, shows in what those and later tasks do. A migration spells such tasks otherwise.
func isCompared(step *plan.Step) bool {
	if step.Task == nil || !step.Acts() {
		return false
	}
	task := step.Task
	if task.IsSet() || task.Module == "set_fact" || step.Load != nil || task.Dynamic() && step.Unread == "" {
		return false
	}
	for at := range step.Lineage() {
		if at.Task.File.Private() {
			return false
		}
	}
	return true
}

func (l *layout) taskHome(step *plan.Step) string { return store.Home(l.publicName(step.Task.File)) }

func (l *layout) newPart(home string, steps []*plan.Step) *storedPart {
	l.numbers[home]++
	part := &storedPart{Part: &store.Part{Home: home, Number: l.numbers[home]}}
	for _, step := range steps {
		task := &storedTask{prefix: strconv.Itoa(len(l.tasks)) + prefixEnd, home: home}
		task.Task = &store.Task{
			Name:    l.taskName(step.Task),
			Module:  l.mask.MaskText(withoutTags(step.Task.Module)),
			Handler: step.Handler,
			Place:   store.Place{File: l.publicName(step.Task.File), Line: step.Task.Node.Line},
		}
		l.tasks[task.prefix] = task
		part.tasks = append(part.tasks, task)
		part.Tasks = append(part.Tasks, task.Task)
	}
	return part
}

func (l *layout) taskName(task *ansible.Task) string {
	return l.mask.MaskText(withoutTags(source.Text(task.Keyword("name"))))
}

// withoutTags gives a name on one line, in a form that a migration keeps.
func withoutTags(name string) string {
	return strings.Join(strings.Fields(anyTag().ReplaceAllString(name, "…")), " ")
}

// takeRows moves the rows of tasks from a target's values to their tasks.
func (l *layout) takeRows(target *store.Target) *store.Target {
	target.Values = slices.DeleteFunc(target.Values, func(row store.Value) bool {
		number, name, ofTask := strings.Cut(row.Name, prefixEnd)
		if ofTask {
			task := l.tasks[number+prefixEnd]
			row.Name = name
			task.Rows = append(task.Rows, row)
		}
		return ofTask
	})
	return target
}
