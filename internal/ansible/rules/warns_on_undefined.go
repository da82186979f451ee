package rules

import (
	"slices"
	"sort"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

var warnsOnUndefined = &check.Rule{
	Name:     "warns-on-undefined",
	Severity: check.Warning,
	Fixes:    check.Repairs,
	Summary:  "An undefined value in a task's name, `debug`'s `var` or `vars_files`, which 2.19 no longer passes over",
	Doc: check.Doc(`
A task's name is rendered before its loop, and whether or not its ´when´ holds. So it is reported if it reads the loop's item, a name
that the ´when´ guards, a name that may be missing and that other code guards, or the result of a task that is skipped along with it.

The fix writes an item's name without braces, and gives any other value ´default('')´. That changes the name only where it could not
be rendered. A handler keeps its name, by which it is notified.

´debug´'s ´var´ is reported for such a name too, and where braces give it a list or mapping, on which it now fails. ´vars_files´ is
reported for ´inventory_dir´ and the other names that only a host has. These have no fix.`),
	Example: `-- site.yml --
- hosts: all
  tasks:
    - name: Greet {{ item }}
      debug: {msg: hello}
      loop: [ann, bob]
`,
	Harm: check.Doc(
		`From 2.19 every run warns of a template error, and the task is called ´Greet << error 1 - 'item' is undefined >>´.`,
	),
	Run: check.On(func(p *check.Pass, project *ansibleProject) {
		for _, site := range project.wantedSites {
			switch {
			case site.Err != nil:
			case site.Task == nil:
				if site.Keyword == "vars_files" {
					checkVarsFileName(p, site)
				}
			case site.Keyword == "name" && site.Site.Scalar == site.Task.Keyword("name"):
				checkTaskName(p, site)
			case site.Task.Module == "debug" && site.Form == ansible.Condition && !site.IsConditional():
				checkDebugVar(p, site)
			}
		}
	}),
}

func checkTaskName(p *check.Pass, site *ansibleSite) {
	steps := site.project.Steps[site.Task]
	if len(steps) == 0 || !steps[0].Acts() || !site.isValue() {
		return
	}
	reads := site.project.ReadsIn(site.Site)
	for i := range reads {
		read := &reads[i]
		if read.Route != xref.Direct || isGuarded(read) || site.hasGuardOf(read.Name, nil) {
			continue
		}
		value := site.pathFrom(read.Node)
		d := check.Diagnostic{Place: site.At(value.Range()), Advice: "give it a default"}
		var why string
		if isOwnItem(steps, read.Name) {
			why = "the name is rendered before the loop"
			d.Advice = "take it out of the name; loop_control's label shows it for each item"
			d.Fix = site.withoutTagOf(value)
		} else if why = site.whyMissing(read, value, steps[0], "the name"); why != "" && site.mayDefaultToText(value) {
			d.Fix = site.Edit(site.piped(value, "default("+site.Quoted("")+")")...)
		}
		if why == "" {
			continue
		}
		d.Message = "ansible-core 2.19 and later warn when `" + site.Brief(value) + "` is undefined here: " + why
		if slices.ContainsFunc(steps, func(step *plan.Step) bool { return step.Handler }) {
			d.Fix = nil
		}
		p.Report(d)
	}
}

// pathFrom extends a read over the keys that follow it.
func (site *ansibleSite) pathFrom(n ast.Node) ast.Node {
	above := site.ancestors(n)
	for i, parent := range above {
		owner, _, isKeyed := tree.Keyed(parent)
		if index, isIndex := parent.(*ast.Index); isIndex {
			owner = index.X
			isKeyed = true
		}
		if i+1 < len(above) {
			if call, isCall := above[i+1].(*ast.Call); isCall && call.Func == parent {
				break
			}
		}
		if !isKeyed || owner != n {
			break
		}
		n = parent
	}
	return n
}

// mayDefaultToText reports whether all that is done with a value works on empty text.
func (site *ansibleSite) mayDefaultToText(n ast.Node) bool {
	return !slices.ContainsFunc(site.ancestors(n), func(parent ast.Node) bool {
		switch parent := parent.(type) {
		case *ast.Paren:
			return false
		case *ast.Binary:
			return parent.Op != ast.Concat && !isSumOfText(parent)
		case *ast.Filter:
			return !isDefault(parent) && needOfFilter[filterName(parent)]&(spells|needsText) == 0
		}
		return true
	})
}

// isOwnItem reports whether a name is set by the loop of some steps' task, and by no loop around it.
func isOwnItem(steps []*plan.Step, name string) bool {
	task := steps[0].Task
	if !task.Loops() || !slices.Contains(task.LoopVars(), name) {
		return false
	}
	for _, step := range steps {
		for outer := range step.Lineage() {
			if outer != step && outer.Task != nil && outer.Task.Loops() && slices.Contains(outer.Task.LoopVars(), name) {
				return false
			}
		}
	}
	return true
}

// withoutTagOf gives the fix that leaves a tag's expression as words, if it is only a name with keys.
func (site *ansibleSite) withoutTagOf(n ast.Node) *check.Fix {
	words := n.Range().In(site.Value)
	for _, tag := range ast.All[*ast.Output](site.Template) {
		if tag.X == n && tag.Marks == (ast.Marks{}) && !strings.ContainsAny(words, "[\n") {
			return site.Edit(check.Replace(tag, words))
		}
	}
	return nil
}

// whyMissing says when a value is undefined in a part of a task that is rendered before its when, or returns "".
func (site *ansibleSite) whyMissing(read *xref.Read, value ast.Node, step *plan.Step, part string) string {
	conditions := conditionsOver(step, true)
	if setters := site.settersOf(read.Name); len(setters) > 0 && site.isSkippedWith(setters, value, conditions) {
		return "the task that sets it may be skipped, and " + part + " is rendered all the same"
	}
	if !site.mayLack(read.Name) {
		return ""
	}
	mentionsIt := func(condition string) bool { return strings.Contains(condition, read.Name) }
	if slices.ContainsFunc(conditions, mentionsIt) {
		return part + " is rendered even if the task is skipped"
	}
	if len(conditions) == 0 || site.isUnderCondition(read.Name) {
		return "" // an include guards it, or else the task needs it too
	}
	return "other code takes it to be optional, and " + part + " is rendered even if the task is skipped"
}

// settersOf lists the definitions of a name that only tasks set. A result that is registered above in the same file
// hides all others, since a skipped task registers one too.
func (site *ansibleSite) settersOf(name string) []*varfile.Var {
	project := site.project
	levels := project.Levels[name]
	if !levels.Has(vars.Register, vars.SetFact) {
		return nil
	}
	var last *varfile.Var
	var above []*varfile.Var
	for _, v := range project.Definitions[name] {
		if v.File != site.Site.File || v.Line >= site.Task.Node.Line {
			continue
		}
		above = append(above, v)
		if last == nil || v.Line > last.Line {
			last = v
		}
	}
	if last != nil && last.Value == nil {
		return []*varfile.Var{last}
	}
	if levels&^xref.Of(vars.Register, vars.SetFact) != 0 {
		return nil
	}
	if len(above) > 0 && !slices.ContainsFunc(project.Definitions[name], func(v *varfile.Var) bool {
		return v.File != site.Site.File && project.RoleOf(v.File) == project.RoleOf(site.Site.File)
	}) {
		return above // a role that sets a name itself does not count on another to have done so
	}
	return project.Definitions[name]
}

// isSkippedWith reports whether every task that sets a value has one of some conditions, or else has a condition while
// one of those asks whether the value is defined.
func (site *ansibleSite) isSkippedWith(setters []*varfile.Var, value ast.Node, conditions []string) bool {
	project := site.project
	written := value.Range().In(site.Value)
	guards := []string{written + " is defined", written + " | default", "defined(" + written, "default(" + written}
	isAsked := slices.ContainsFunc(conditions, func(condition string) bool {
		return slices.ContainsFunc(guards, func(guard string) bool { return strings.Contains(condition, guard) })
	})
	matters := func(condition string) bool { return isAsked || slices.Contains(conditions, condition) }
	return !slices.ContainsFunc(setters, func(v *varfile.Var) bool {
		task := project.taskThatSets(v)
		if task == nil || len(project.Steps[task]) == 0 {
			return true
		}
		// A skipped task still registers a result, though without the module's keys.
		if _, key, isKeyed := tree.Keyed(value); task.Registers(v.Name) &&
			(!isKeyed || key == "changed" || key == "skipped" || key == "results") {
			return true
		}
		return !slices.ContainsFunc(conditionsOver(project.Steps[task][0], true), matters)
	})
}

// taskThatSets returns the task in which a result is registered or a fact is set: the last to start at or above it.
func (p *ansibleProject) taskThatSets(v *varfile.Var) *ansible.Task {
	tasks := p.setters()[assignedAt{v.File, v.Name}]
	below := sort.Search(len(tasks), func(i int) bool { return tasks[i].Node.Line > v.Line })
	if below == 0 {
		return nil
	}
	return tasks[below-1]
}

type assignedAt struct {
	file *varfile.File
	name string
}

// indexSetters gives the tasks that register or set each name in each file, from the top down.
func (p *ansibleProject) indexSetters() map[assignedAt][]*ansible.Task {
	setters := map[assignedAt][]*ansible.Task{}
	byLine := func(a, b *ansible.Task) int { return a.Node.Line - b.Node.Line }
	for _, f := range p.Files() {
		for _, task := range slices.SortedStableFunc(slices.Values(p.TasksIn(f)), byLine) {
			add := func(name string) { setters[assignedAt{f, name}] = append(setters[assignedAt{f, name}], task) }
			for _, registered := range task.RegisteredVars() {
				add(registered.Name)
			}
			for _, assignment := range task.Assignments() {
				add(assignment.Name)
			}
		}
	}
	return setters
}

func checkDebugVar(p *check.Pass, site *ansibleSite) {
	if tag, whole := scoped.WholeTag(site.Template); whole && !site.HasExpr() {
		if kind := site.kindOf(tag.X); kind.Only(types.List | types.Mapping | types.Result) {
			p.Report(check.Diagnostic{
				Place:   site.whole(),
				Message: "var wants an expression, and from ansible-core 2.19 fails when it is given " + kind.String(),
				Advice:  "drop the braces",
			})
		}
		return
	}
	reads := site.project.ReadsIn(site.Site)
	for i := range reads {
		read := &reads[i]
		if read.Route == xref.Direct && !isGuarded(read) && site.mayLack(read.Name) &&
			!site.isUnderCondition(read.Name) {
			p.Report(check.Diagnostic{
				Place:   site.At(read.Node.Range()),
				Message: read.Name + " is optional, and without it ansible-core 2.19 and later warn here",
				Advice:  "give it a default, or add when: " + read.Name + " is defined",
			})
		}
	}
}

func checkVarsFileName(p *check.Pass, site *ansibleSite) {
	reads := site.project.ReadsIn(site.Site)
	for i := range reads {
		read := &reads[i]
		if !isGuarded(read) && (hasAnyPrefix(read.Name, "inventory_dir", "inventory_file", "inventory_hostname") &&
			len(site.project.Definitions[read.Name]) == 0) {
			p.Report(check.Diagnostic{
				Place: site.At(read.Node.Range()),
				Message: read.Name + " is undefined when the play is read, " +
					"so ansible-core 2.19 and later warn that they skip this file",
				Advice: "load it with include_vars",
			})
		}
	}
}
