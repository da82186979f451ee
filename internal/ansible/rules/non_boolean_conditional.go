package rules

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/release"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/source"
)

var nonBooleanConditional = &check.Rule{
	Name:     "non-boolean-conditional",
	Severity: check.Error,
	Summary:  "A condition whose value is no boolean, on which ansible-core 2.19 and later fail",
	Doc: check.Doc(`
Checks ´when´, ´until´, ´changed_when´, ´failed_when´, ´break_when´ and ´assert´. A name counts if none of its definitions is a boolean.
The fix is ´is truthy´; ´| bool´ would turn ´'abc'´ false. ´when: 1´ becomes ´true´, and ´when: ""´ is removed.

There is no fix where the old result was probably not meant: a string such as ´"false"´, which is true; a number from a template,
which before 2.19 is text and true even if it is 0; a condition that is quoted twice; or one that YAML reads as a mapping. Nor is there
one for a release before 2.10, which lacks the test.`),
	Example: `-- site.yml --
- hosts: all
  vars: {extra_packages: [git]}
  tasks:
    - package: {name: "{{ extra_packages }}"}
      when: extra_packages
`,
	Run: check.On(func(p *check.Pass, project *ansibleProject) {
		for _, site := range project.sites {
			_, whole := scoped.WholeTag(site.Template)
			if site.IsConditional() && len(site.expressions) == 1 &&
				(site.Expression != nil || whole && site.HasExpr()) {
				checkCondition(p, site, site.expressions[0], site.expressions[0].Root)
			}
		}
		project.eachTask(func(task *ansible.Task) {
			for _, conditional := range task.Conditionals() {
				for _, item := range ansible.Listed(conditional.Value) {
					checkConstantCondition(p, task, conditional, item)
				}
			}
		})
	}),
}

const nonBooleanFails = "ansible-core 2.19 and later fail on a condition that is no boolean"

func checkCondition(p *check.Pass, site *ansibleSite, e check.Expression, n ast.Node) {
	if pair, ok := ast.Unparen(n).(*ast.Binary); ok && tree.IsLogical(pair.Op) {
		checkCondition(p, site, e, pair.Left)
		checkCondition(p, site, e, pair.Right)
		return
	}
	culprit, kind := nonBoolean(site, n)
	if culprit == nil {
		return
	}
	d := check.Diagnostic{
		Place:   site.At(n.Range()),
		Message: fmt.Sprintf("`%s` is %s, and %s", site.Brief(culprit), kind, nonBooleanFails),
		Related: site.definitionsOf(culprit, kind),
	}
	_, quoted := ast.Unparen(n).(*ast.String)
	switch {
	case quoted && ansible.Templated(site.Value):
		return // the rule for templates has it
	case quoted:
		d.Message = "this is quoted twice, so it is a string and was always true; " + nonBooleanFails
		d.Advice = "remove the inner quotes, and review what then runs"
	case kind.May(types.Spelt):
		d.Message = fmt.Sprintf(
			"`%s` is a string that spells a boolean, which counts as true even if it is \"false\"; %s",
			site.Brief(culprit),
			nonBooleanFails,
		)
		d.Advice = "add | bool, and review what then runs"
	case site.project.kinds.IsTemplatedNumber(site.Site, culprit):
		d.Advice = "write `" + site.Brief(culprit) +
			" | int != 0`, and review what then runs: before 2.19 the value is text, and true even if it is 0"
	case !site.project.Release.Has(release.TruthyTests):
		d.Advice = "compare it, or add is truthy once every run is on 2.10 or later"
	case e.Dialect == check.Expr:
		d.Advice = "wrap it in truthy()"
		d.Fix = e.Edit(check.Wrap(n, "truthy(", ")")...)
	case n != ast.Unparen(n) || tree.IsPlain(n) && tree.SubjectOf(n) == n:
		d.Advice = "add is truthy"
		d.Fix = e.Edit(check.Wrap(n, "", " is truthy")...)
	default:
		d.Advice = "bracket it, and add is truthy"
		d.Fix = e.Edit(check.Wrap(n, "(", ") is truthy")...)
	}
	p.Report(d)
}

// nonBoolean finds a part that may become the value of an expression, and that is no boolean.
func nonBoolean(site *ansibleSite, n ast.Node) (ast.Node, types.Kind) {
	n = ast.Unparen(n)
	var branches []ast.Node
	if name, args, _ := types.Applied(n); (name == "default" || name == "d") && len(args) == 2 {
		branches = args
	} else if choice, ok := n.(*ast.Conditional); ok && choice.Then != nil && choice.Else != nil {
		branches = []ast.Node{choice.Then, choice.Else}
	}
	for _, branch := range branches {
		if culprit, kind := nonBoolean(site, branch); culprit != nil {
			return culprit, kind
		}
	}
	kind := site.kindOf(n)
	if !kind.May(types.Boolean | types.Unknown) {
		return n, kind
	}
	// An INI inventory and -e give the string "false" where a default has the boolean.
	read := site.project.ReadAt(site.Site, n)
	if read != nil && kind.May(types.Spelt) &&
		site.project.Levels[read.Name].Has(vars.HostLine, vars.ExtraVars) &&
		!site.project.Levels[read.Name].Has(vars.SetFact, vars.Register) {
		return n, types.Spelt
	}
	return nil, 0
}

func checkConstantCondition(p *check.Pass, task *ansible.Task, conditional ansible.Conditional, item *yaml.Node) {
	item = source.Resolve(item)
	var d check.Diagnostic
	number, isNumber := jinja.ResolvePlain(item.Value).(int)
	switch {
	case item.Kind == yaml.MappingNode && (len(item.Content) == 0 || item.Content[0].Kind != yaml.MappingNode):
		d.Message = "YAML reads this condition as a mapping, which was always true; " + nonBooleanFails
		d.Advice = "put it in quotes, and review what then runs"
	case item.Kind != yaml.ScalarNode:
		return
	case isNumber && item.Style == 0:
		d.Message = "this is a number, and " + nonBooleanFails
		d.Advice = fmt.Sprint("write ", number != 0)
		if item.Anchor == "" {
			d.Fix = &check.Fix{Restructure: func(e *source.Editor) { e.Replace(item, fmt.Sprint(number != 0)) }}
		}
	case item.Tag == "!!str" && strings.TrimSpace(item.Value) == "":
		d.Message = "ansible-core 2.19 and later fail on an empty condition"
		d.Advice = "remove it"
		isWholeWhen := conditional.Key.Value == "when" && conditional.Value == item && task.Keyword("when") == item
		if isWholeWhen && item.Anchor == "" && task.Node.Anchor == "" && !mergesKeys(task.Node) {
			d.Fix = &check.Fix{Restructure: func(e *source.Editor) { e.Remove(conditional.Key) }}
		}
	default:
		return
	}
	d.Place = check.AtNode(task.File, item)
	p.Report(d)
}

// mergesKeys reports whether a mapping has <<, so that removing one of its keys may uncover another.
func mergesKeys(mapping *yaml.Node) bool {
	key, _ := source.Key(mapping, "<<")
	return key != nil
}
