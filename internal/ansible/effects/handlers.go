package effects

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
)

// notifiersOf lists the steps that may notify a handler on a host. asking holds the handlers that wait for the answer.
func (e *Evaluator) notifiersOf(world *vars.World, host string, step *plan.Step, asking []*plan.Step) []*plan.Step {
	handler := step
	for at := step.Parent; at != nil && at.Handler; at = at.Parent {
		if at.Task.Dynamic() { // which is notified as a whole
			handler = at
		}
	}
	if slices.Contains(asking, handler) {
		return nil
	}
	asking = append(slices.Clip(asking), handler)
	topics, topicsKnown := topicsOf(world.At(host, handler))
	answers := func(name string) bool { return !topicsKnown || slices.Contains(topics, name) }
	var found []*plan.Step
	for _, other := range e.notifyingSteps(step.Play) {
		names := ansible.Listed(other.Keyword("notify"))
		if !slices.ContainsFunc(names, func(n *yaml.Node) bool { return ansible.Templated(n.Value) || answers(n.Value) }) {
			continue
		}
		notifies := slices.ContainsFunc(world.At(host, other).Rounds(), func(round vars.Round) bool {
			notified, known := textsOf(round.Context, names)
			return !known || slices.ContainsFunc(notified, answers)
		})
		if notifies && (!other.Handler || len(e.notifiersOf(world, host, other, asking)) > 0) {
			found = append(found, other)
		}
	}
	return found
}

// topicsOf lists the names by which a handler is notified.
func topicsOf(at *vars.Context) (topics []string, known bool) {
	step := at.Step
	topics, known = textsOf(at, ansible.Listed(step.Task.Keyword("name")))
	if len(topics) > 0 && step.Use != nil {
		role := step.Use.Role.Name
		short := role[strings.LastIndexAny(role, "./")+1:]
		topics = append(topics, role+" : "+topics[0], short+" : "+topics[0])
	}
	for above := range step.Lineage() {
		for _, topic := range ansible.Listed(above.Task.Keyword("listen")) {
			topics = append(topics, topic.Value)
		}
	}
	return topics, known
}

// textsOf works out some names. known is false unless each is certainly one text.
func textsOf(at *vars.Context, nodes []*yaml.Node) (texts []string, known bool) {
	for _, n := range nodes {
		if !ansible.Templated(n.Value) {
			texts = append(texts, n.Value)
			continue
		}
		t := at.Value(n)
		text, isText := t.Value.(string)
		if !isText || !t.Certain() {
			return nil, false
		}
		texts = append(texts, text)
	}
	return texts, true
}

// notifyingSteps lists the steps of a play that notify, and may report a change.
func (e *Evaluator) notifyingSteps(play *plan.Play) []*plan.Step {
	if known, ok := e.notifiers.Load(play); ok {
		return known.([]*plan.Step)
	}
	var steps []*plan.Step
	for _, step := range play.Run.Steps[play.Start.Index:] {
		if step.Play != play {
			break
		}
		if step.Acts() && step.Keyword("notify") != nil && !neverChanges(step.Task) {
			steps = append(steps, step)
		}
	}
	e.notifiers.Store(play, steps)
	return steps
}

func neverChanges(task *ansible.Task) bool {
	return slices.ContainsFunc(ansible.Listed(task.Keyword("changed_when")), func(n *yaml.Node) bool {
		return strings.EqualFold(n.Value, "false") || n.Value == "no" && n.Style == 0
	})
}
