package types

import (
	"slices"
	"strconv"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/source"
)

// A nameAt is a name as a task sees it.
type nameAt struct {
	name string
	task *ansible.Task
}

// ofLoopVariable gives a name that the task's loop sets, or that a loop sets around each include of it.
func (p place) ofLoopVariable(name string) (Type, bool) {
	if p.task == nil {
		return Type{}, false
	}
	if slices.Contains(p.task.LoopVars(), name) {
		return p.ofOwnLoopVariable(p.task, name), true
	}
	if !p.index.Levels[name].Has(vars.LoopVar) {
		return Type{}, false
	}
	found := once(p.enclosing, nameAt{name, p.task}, func() Type {
		loops := p.loopsAround(name)
		t := unionOf(loops, func(task *ansible.Task) Type { return p.ofOwnLoopVariable(task, name) })
		if len(loops) > 0 && p.index.Levels[name] != xref.Of(vars.LoopVar) {
			return union(t, unknown) // an include's own variables may hide it
		}
		return t
	})
	return found, found.kind != 0
}

// loopsAround lists the innermost loop that sets a name on each way to the task, or none if one way lacks it.
func (p place) loopsAround(name string) (loops []*ansible.Task) {
	for _, step := range p.index.Steps[p.task] {
		for step != nil && (step.Task == nil || !slices.Contains(step.Task.LoopVars(), name)) {
			step = step.Parent
		}
		if step == nil {
			return nil
		}
		if !slices.Contains(loops, step.Task) {
			loops = append(loops, step.Task)
		}
	}
	return loops
}

func (in *Inferrer) ofOwnLoopVariable(task *ansible.Task, name string) Type {
	if slices.Index(task.LoopVars(), name) > 0 {
		return number
	}
	return once(in.items, task, func() Type {
		plugin, over := task.Loop()
		terms := place{Inferrer: in, file: task.File, task: task}.ofValue(over)
		item := terms.Field(anyElement)
		if plugin != "" {
			item = ofWithItem(jinjanames.Short(plugin), terms, source.Items(over))
		}
		if item.kind&^Undefined == 0 {
			return unknown
		}
		return item.without(Undefined)
	})
}

func ofWithItem(plugin string, terms Type, written []*yaml.Node) Type {
	// What is no list is the only term.
	if alone := terms.without(List | Undefined); alone.kind != 0 {
		if alone.kind.May(Mapping|Result) && plugin != "dict" {
			alone = union(alone.without(Mapping|Result), unknown)
		}
		terms = union(terms.without(^List), listOf(alone))
	}
	path := ""
	if len(written) > 1 && !ansible.Templated(written[1].Value) {
		path = written[1].Value
	}
	if plugin == "nested" || plugin == "cartesian" || plugin == "together" {
		if len(written) == 0 {
			return just(List)
		}
		columns := make([]Type, len(written))
		for i := range written {
			columns[i] = ofColumn(plugin, terms.Field(strconv.Itoa(i)))
		}
		// A list among the elements is spliced in, and moves those after it.
		if union(columns...).kind.May(List) {
			return just(List)
		}
		return tuple(columns...).with(Presumed)
	}
	return ofPluginItem(plugin, terms, path)
}

func ofColumn(plugin string, term Type) Type {
	column := term.Element()
	if plugin == "together" {
		return union(column, null.unlikely()) // for the end of a shorter list
	}
	return column
}

// ofPluginItem gives one result of a lookup plugin. path is its second term, if that is written out.
func ofPluginItem(plugin string, terms Type, path string) Type {
	term := func() Type { return terms.Field(anyElement) }
	switch plugin {
	case "list", "random_choice":
		return term()
	case "items":
		return flattened(term(), 1)
	case "flattened", "community.general.flattened":
		return fullyFlattened(term())
	case "indexed_items":
		return tuple(number, flattened(term(), 1))
	case "dict":
		return entryOf(flattened(term(), 1), "key", "value")
	case "subelements":
		return withSubelements(terms.Field("0"), path)
	case "nested", "cartesian", "together":
		return just(List)
	}
	return lookupResults().get(plugin)
}

// loopState is Jinja's loop, and ansible_loop.
var loopState = sync.OnceValue(func() Type {
	return named(map[Kind]string{
		Boolean: "first last",
		Number:  "index index0 revindex revindex0 length depth depth0",
		List:    "allitems",
	}).mapping()
})
