package refactor

import (
	"slices"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// within works a name out, unless that is under way already.
func (e *evaluator) within(name string, work func() []value) []value {
	if len(e.open) == 0 {
		e.steps = 0
	}
	e.steps++
	if e.open[name] || e.steps > maxSteps {
		return anything
	}
	e.open[name] = true
	defer delete(e.open, name)
	if values := work(); len(values) <= maxValues {
		return values
	}
	return anything
}

// ofLocal gives what the set and for statements of a site may bind a name to.
func (e *evaluator) ofLocal(site *ansible.Site, name string) []value {
	statements := statementsBinding(site, name)
	// A method may change a local list or mapping in place.
	if len(statements) == 0 || changesInPlace().MatchString(site.Text) {
		return anything
	}
	return e.within("local "+name, func() (all []value) {
		for _, statement := range statements {
			switch {
			case soleTarget(statement) != name:
				return anything
			case statement.Keyword == "for":
				all = append(all, itemsOf(e.of(site, statement.Exprs[0]))...)
			default:
				all = append(all, e.of(site, statement.Exprs[0])...)
			}
		}
		return all
	})
}

var changesInPlace = lazy.Regexp(`\.(append|extend|insert|update|setdefault)\(`)

// soleTarget gives the x of "for x in ..." and "set x = ...", and "" for any other statement.
func soleTarget(statement *ast.Statement) string {
	if len(statement.Binds) != 1 || len(statement.Exprs) == 0 ||
		statement.Keyword != "for" && statement.Keyword != "set" {
		return ""
	}
	if target, ok := statement.Binds[0].(*ast.Name); ok {
		return target.Name
	}
	return ""
}

func (e *evaluator) ofVariable(site *ansible.Site, name string) []value {
	return e.within(name, func() (all []value) {
		if loops := e.loopsAround(site, name); loops != nil {
			for _, task := range loops {
				all = append(all, e.ofLoop(task, name)...)
			}
			return all
		}
		if len(e.Definitions[name]) == 0 || vars.MayBeBuiltIn(name) || e.mayBeSetUnseen(name) {
			return anything
		}
		for _, v := range e.Definitions[name] {
			all = append(all, e.ofDefinition(v)...)
		}
		return all
	})
}

// mayBeSetUnseen reports whether a name may get a value that is not among its definitions.
func (e *evaluator) mayBeSetUnseen(name string) bool {
	if slices.ContainsFunc(e.unindexed(), func(f *varfile.File) bool { return len(keysIn(f.Text, name)) > 0 }) {
		return true
	}
	return e.PluginMayGive(name) || e.Incomplete && slices.ContainsFunc(e.Files(), func(f *varfile.File) bool {
		return e.Kind(f) == ansible.VarsFile && f.Vars().Sealed != nil && e.MayHide(f, name)
	})
}

func (e *evaluator) ofDefinition(v *varfile.Var) []value {
	for _, task := range e.TasksIn(v.File) {
		switch {
		case v.Value == nil && task.Node.Line == v.Line && slices.Contains(task.LoopVars(), v.Name):
			return e.ofLoop(task, v.Name)
		case task.Vars.Get(v.Name) == v || task.Args.Get(v.Name) == v:
			return e.ofNode(v.File, task, v.Value)
		}
	}
	return e.ofNode(v.File, nil, v.Value)
}

// loopsAround lists the loops that give a name its value wherever a site is evaluated, or returns nil if some other
// definition may.
func (e *evaluator) loopsAround(site *ansible.Site, name string) (loops []*ansible.Task) {
	own := site.Task
	if own != nil && slices.Contains(own.LoopVars(), name) {
		return []*ansible.Task{own}
	}
	steps := e.Steps[own]
	if site.Form == ansible.WholeFile && e.Levels[name].Has(vars.LoopVar) {
		for _, run := range e.Runs {
			for _, step := range run.Steps {
				if slices.Contains(step.Renders, site.File) {
					steps = append(slices.Clip(steps), step)
				}
			}
		}
	}
	for _, step := range steps {
		var loop *ansible.Task
		for at := range step.Lineage() {
			if loop == nil && at.Task != nil && slices.Contains(at.Task.LoopVars(), name) {
				loop = at.Task
			}
		}
		if loop == nil {
			return nil
		}
		if !slices.Contains(loops, loop) {
			loops = append(loops, loop)
		}
	}
	return loops
}

func (e *evaluator) ofLoop(task *ansible.Task, name string) []value {
	kind, over := task.Loop()
	if name != task.LoopVars()[0] {
		return anything
	}
	values := e.ofNode(task.File, nil, over)
	switch kind {
	case "", "list":
		return itemsOf(values)
	case "dict":
		return pairsOf(values)
	case "items":
		var flat []value
		for _, item := range itemsOf(values) {
			if item.items == nil {
				flat = append(flat, item)
			}
			flat = append(flat, slices.Concat(item.items...)...)
		}
		return flat
	}
	return anything
}
