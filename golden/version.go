package golden

import (
	"cmp"
	"slices"
	"sync"

	"github.com/varmigrate/varmigrate/internal/golden/store"
)

// A version indexes one side of a comparison, by the names that snapshots give files.
type version struct {
	// taken holds each variable that has a value, alone and with the home of its definition.
	taken func() map[[2]string]bool
	// tasks holds those that run on some host. Those of a snapshot have no places.
	tasks func() map[store.Place]runningTask
}

type runningTask struct {
	label string
	// plays holds the names of those that it runs in, and unknown the expressions in it that only a run can evaluate.
	plays, unknown []string
}

func newVersion(state *store.State) *version {
	return &version{
		taken: sync.OnceValue(func() map[[2]string]bool { return takenIn(state) }),
		tasks: sync.OnceValue(func() map[store.Place]runningTask { return runningIn(state) }),
	}
}

// takes reports whether a host takes a variable from a home or, if that is empty, from anywhere.
func (v *version) takes(variable, home string) bool { return v.taken()[[2]string{variable, home}] }

func takenIn(state *store.State) map[[2]string]bool {
	taken := map[[2]string]bool{}
	for _, target := range state.Targets {
		for _, value := range target.Values {
			taken[[2]string{variableOf(value.Name), ""}] = true
			taken[[2]string{variableOf(value.Name), value.From}] = true
		}
	}
	return taken
}

func playName(play store.Play) string {
	return withoutTags(playNumber().ReplaceAllString(play.Name, ""))
}

func runningIn(state *store.State) map[store.Place]runningTask {
	tasks := map[store.Place]runningTask{}
	for _, target := range state.Targets {
		for i, play := range target.Plays {
			name := playName(play)
			for _, part := range play.Parts {
				for _, task := range part.Tasks {
					for _, row := range task.Rows {
						if row.Plays.Has(i) {
							tasks[task.Place] = tasks[task.Place].with(task, name, row.Text)
						}
					}
				}
			}
		}
	}
	return tasks
}

func (t runningTask) with(task *store.Task, play, text string) runningTask {
	t.label = cmp.Or(task.Name, task.Module)
	if !slices.Contains(t.plays, play) {
		t.plays = append(t.plays, play)
	}
	store.ReplaceUnknown(text, func(expression string) string {
		t.unknown = append(t.unknown, expression)
		return expression
	})
	return t
}
