package vars

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/source"
)

// runsOnce reports whether one host carries a step out for all.
func (w *World) runsOnce(step *plan.Step) bool {
	return ansible.IsTrue(w.runOnceOf(step)) || endsForAll(step)
}

// runOnceOf keeps the keyword, since every later step that reads what this one sets asks for it.
func (w *World) runOnceOf(step *plan.Step) *yaml.Node {
	keyword, known := w.runOnce[step]
	if !known {
		if w.runOnce == nil {
			w.runOnce = map[*plan.Step]*yaml.Node{}
		}
		keyword = step.Keyword("run_once")
		w.runOnce[step] = keyword
	}
	return keyword
}

func endsForAll(step *plan.Step) bool {
	task := step.Task
	return task != nil && task.Module == "meta" && (task.Free == "end_play" || task.Free == "end_batch")
}

// goesInStep reports whether each task of a play ends on all of its hosts before the next begins.
func (w *World) goesInStep(play *plan.Play) bool {
	strategy := cmp.Or(source.Text(source.Get(play.Node, "strategy")), w.Config.Strategy, "linear")
	return source.Get(play.Node, "serial") == nil &&
		slices.Contains([]string{"linear", "debug", "mitogen_linear"}, ansible.ShortModule(strategy))
}

// firstHostLeads reports whether the first host of a play is the first to come to a step, and comes for all the others.
func (w *World) firstHostLeads(step *plan.Step) bool {
	hosts := w.hostsOf(step.Play)
	if len(hosts.names) < 2 {
		return true
	}
	order := cmp.Or(source.Text(source.Get(step.Play.Node, "order")), "inventory")
	if order != "inventory" || !w.goesInStep(step.Play) {
		return false
	}
	for _, end := range w.writers.ends {
		if end.Play == step.Play && end.Index < step.Index && !endsForAll(end) {
			return false
		}
	}
	// Only the hosts that enter an include take part in its tasks.
	comes := func(host string) bool {
		return !slices.ContainsFunc(w.At(host, step).gates(), func(g gate) bool { return !g.condition && g.Never() })
	}
	return comes(hosts.names[0]) || !slices.ContainsFunc(hosts.names[1:], comes)
}

// performerKnown reports whether [Context.performer] is sure to be right.
func (c *Context) performerKnown(step *plan.Step) bool {
	if c.abstract() {
		return true
	}
	if c.world.runsOnce(step) {
		return c.world.firstHostLeads(step)
	}
	return !ansible.MayBeTrue(c.world.runOnceOf(step))
}
