package vars

import (
	"maps"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/eval"
	"github.com/varmigrate/varmigrate/internal/ansible/release"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/source"
)

// items works out what the task loops over. loop says how sure it is that there are just these items, each of which may
// still be unknown, or have members that are.
func (c *Context) items() (items []*Trace, loop *Trace) {
	w := c.world
	w.budget = 0
	kind, over := c.Step.Task.Loop()
	if kind == "first_found" && !w.Release.Has(release.FirstFoundKnowsModule) {
		c = c.at(c.Step) // the lookup knows itself for a loop by the lack of a round
	} else {
		c = c.WithOmit()
	}
	plain := kind == "" || kind == "list" || kind == "items"
	over = source.Resolve(over)
	if plain && over.Kind == yaml.SequenceNode {
		return c.writtenItems(over, kind == "items")
	}
	loop = w.trace("", func() any {
		if !plain {
			return c.loopItems()
		}
		value := c.valueOf(over, nil)
		if _, isList := value.(*jinja.List); !isList {
			return c.loopItems()
		}
		if kind == "items" {
			return c.lookup(kind, jinja.Items(value), &jinja.Mapping{})
		}
		return value
	})
	if loop.Err != nil {
		return nil, loop
	}
	if len(jinja.Items(loop.Value)) > maxRounds {
		return nil, w.trace("", func() any { return unknown("the loop has more than %d items", maxRounds) })
	}
	if loop.Value.(*jinja.List).Unordered {
		loop.doubt("the order of the loop's items is that of a set")
	}
	for _, value := range jinja.Items(loop.Value) {
		items = append(items, w.item(value, loop))
	}
	return items, loop
}

// writtenItems works out the items of a list one by one, so that each has only its own doubts and inputs.
func (c *Context) writtenItems(over *yaml.Node, flatten bool) (items []*Trace, loop *Trace) {
	w := c.world
	loop = &Trace{}
	for _, n := range source.Items(over) {
		t := w.trace("", func() any { return c.valueOf(n, nil) })
		if flatten && !t.Certain() {
			loop.doubt("an item may be a list")
		}
		switch {
		case t.Err != nil:
			items = append(items, t)
		case flatten && jinja.TypeName(t.Value) == "list":
			for _, value := range jinja.Items(t.Value) {
				items = append(items, w.item(value, t))
			}
		default:
			items = append(items, w.item(t.Value, t))
		}
	}
	return items, loop
}

// item makes an item of a value that was found in another. A mapping's members count only for those who read them.
func (w *World) item(value any, from *Trace) *Trace {
	mapping, isMapping := value.(*jinja.Mapping)
	item := w.trace("", func() any {
		w.useInputsOf(from)
		w.adopt(from)
		if isMapping {
			return mapping.Clone()
		}
		return jinja.Snapshot(value)
	})
	if !isMapping || item.Err != nil {
		return item
	}
	members := &jinja.Mapping{}
	digest := item.digestOfInputs()
	for _, key := range mapping.Keys() {
		member := w.trace("", func() any {
			found, _ := mapping.Get(key)
			return jinja.Snapshot(found)
		})
		read := func() any {
			w.useInputsOf(member)
			return copied(w.adopt(member))
		}
		members.Set(key, jinja.Live(read))
		// The digest of a value ends at its first member that fails, so this one stands for all of them.
		digest = digest.Then(eval.Of(jinja.Repr(key))).Then(w.digestOfResult(read)).Then(eval.Of(member.Private))
	}
	item.Value = members
	item.byMember = true
	item.inputsDigest = digest
	return item
}

func (w *World) useInputsOf(t *Trace) {
	for _, input := range t.Inputs {
		if !w.tracing.reads(input.Name) {
			w.tracing.Inputs = append(w.tracing.Inputs, input)
		}
	}
}

func (c *Context) namesSoFar() map[string]*Trace {
	if c.round == nil {
		return map[string]*Trace{}
	}
	return maps.Clone(c.round.names)
}

func (c *Context) unknownItem(loop *Trace) map[string]*Trace {
	names := c.namesSoFar()
	for _, name := range append(slices.Clone(c.Step.Task.LoopVars()), "ansible_loop") {
		names[name] = c.world.trace(name, func() any { return unknown("the items of the loop are not known") })
		names[name].Provenance = loop.Provenance
	}
	return names
}

// loopNames gives the variables of one round of the task's own loop, over those of the loops around it.
func (c *Context) loopNames(items []*Trace, index int) map[string]*Trace {
	names := c.namesSoFar()
	give := func(name string, value any) { names[name] = &Trace{Name: name, Value: value} }
	loopVars := c.Step.Task.LoopVars()
	items[index].Name = loopVars[0]
	names[loopVars[0]] = items[index]
	give("ansible_loop_var", loopVars[0])
	if len(loopVars) > 1 {
		give(loopVars[1], index)
		give("ansible_index_var", loopVars[1])
	}
	control := c.Step.Task.Keyword("loop_control")
	if ansible.MayBeTrue(source.Get(control, "extended")) {
		allItems := source.Get(control, "extended_allitems")
		loop := c.world.extendedLoop(items, index, allItems == nil || ansible.MayBeTrue(allItems))
		names["ansible_loop"] = c.world.item(loop, &Trace{})
		names["ansible_loop"].Name = "ansible_loop"
	}
	return names
}

func (w *World) extendedLoop(items []*Trace, index int, withAllItems bool) *jinja.Mapping {
	loop := jinja.NewMapping(
		"index", index+1,
		"index0", index,
		"first", index == 0,
		"last", index == len(items)-1,
		"length", len(items),
		"revindex", len(items)-index,
		"revindex0", len(items)-index-1,
	)
	read := func(at int) any {
		w.useInputsOf(items[at])
		return w.adopt(items[at])
	}
	if withAllItems {
		loop.Set("allitems", jinja.Lazy(func() any {
			// Each round would hold a copy of them all.
			if len(items)*len(items) > maxRounds {
				return unknown("the loop has too many items for ansible_loop.allitems")
			}
			all := jinja.NewList()
			for at := range items {
				all.Items = append(all.Items, read(at))
			}
			return all
		}))
	}
	if index+1 < len(items) {
		loop.Set("nextitem", jinja.Lazy(func() any { return read(index + 1) }))
	}
	if index > 0 {
		loop.Set("previtem", jinja.Lazy(func() any { return read(index - 1) }))
	}
	return loop
}
