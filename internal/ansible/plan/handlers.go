package plan

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/source"
)

// scheduleHandlers finds, for the steps from first on, the flushes that follow the tasks which notify them.
func (b *builder) scheduleHandlers(first int, flushes []int) {
	if first == len(b.Steps) {
		return
	}
	notified := map[string][]int{} // "" stands for a computed name
	parent := b.play.Start
	var inherited *yaml.Node
	for _, step := range b.Steps[b.play.Start.Index:first] {
		if !step.Acts() {
			continue
		}
		if step.Task.Module == "meta" && source.Text(step.Task.ModuleValue) == "flush_handlers" {
			flushes = append(flushes, step.Index)
		}
		if step.Parent != parent {
			parent = step.Parent
			inherited = step.inherited("notify")
		}
		for _, name := range ansible.Listed(cmp.Or(step.Task.Keyword("notify"), inherited)) {
			key := name.Value
			if ansible.Templated(key) {
				key = ""
			}
			notified[key] = append(notified[key], step.Index)
		}
	}
	slices.Sort(flushes)
	flushAfter := func(index int) int {
		at, _ := slices.BinarySearch(flushes, index+1)
		return flushes[min(at, len(flushes)-1)]
	}
	earliest := first
	chained := false
	for _, step := range b.Steps[first:] {
		if step.Parent != nil && step.Parent.Handler && step.Parent.Task.Dynamic() {
			step.Earliest = step.Parent.Earliest
			step.Latest = step.Parent.Latest
			continue
		}
		by := slices.Concat(notified[""], notified[source.Text(step.Task.Keyword("name"))])
		for _, topic := range ansible.Listed(step.Task.Keyword("listen")) {
			by = append(by, notified[topic.Value]...)
		}
		if len(by) == 0 || chained { // another handler may notify it
			by = append(by, earliest-1, first)
		}
		step.Earliest = flushAfter(slices.Min(by))
		step.Latest = flushAfter(slices.Max(by))
		earliest = min(earliest, step.Earliest)
		chained = chained || step.Task.Keyword("notify") != nil
	}
}
