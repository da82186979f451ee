package rules

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/release"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/source"
)

var nonBooleanConditional = &check.Rule{
	Name:     "non-boolean-conditional",
	Severity: check.Error,
	Fixes:    check.Restores,
	Summary:  "A condition whose value is no boolean, on which ansible-core 2.19 and later fail",
	Doc: check.Doc(`
Checks ´when´, ´until´, ´changed_when´, ´failed_when´, ´break_when´ and ´assert´. In ´a and b´ or ´a or b´, it checks each operand that
can become the result.

A value is reported if it is no boolean on some path. Its type comes from its definitions, a filter, a fallback such as ´d()´, a fact,
a module's documented result, a loop's items or an argument spec. A value of unknown type, such as the result of a plugin's filter, counts
only if the project elsewhere measures it, loops over it, compares it with text, or prints it under a name that is not a flag's.

| Condition | Fix |
|---|---|
| Certainly a list or text | ´\| length > 0´ |
| Certainly a number | ´> 0´ or ´!= 0´ |
| A variable, which ´-e´ can set to anything | ´is truthy´, since ´\| bool´ would turn ´'abc'´ false |
| Text that became a boolean before 2.19, such as a template's ´True´ | ´\| bool´ |
| ´when: 1´ | ´when: true´ |
| ´when: ""´ | It is removed |

There is no fix where the old result was probably not meant:

- a string such as ´"false"´, which is true;
- a number from a template, which before 2.19 is text, and true even if it is 0;
- the position from ´find()´;
- a condition that is quoted twice, or that YAML reads as a mapping or a list.

Nor is there one for text that may have become data before 2.19, or for a release before 2.10, which lacks ´truthy´.`),
	Example: `-- site.yml --
- hosts: all
  vars:
    users: [{name: ann, shell: /bin/zsh}, {name: bob}]
  tasks:
    - user: {name: "{{ item.name }}", shell: "{{ item.shell }}"}
      loop: "{{ users }}"
      when: item.shell | d()
`,
	Harm: "Up to 2.18 this sets ann's shell and skips bob. From 2.19 it fails for both, and the play stops.",
	Run: check.On(func(p *check.Pass, project *ansibleProject) {
		for _, site := range project.wantedSites {
			_, whole := scoped.WholeTag(site.Template)
			if e, isOne := site.onlyExpression(); isOne && site.IsConditional() &&
				(site.Expression != nil || whole && site.HasExpr()) {
				checkCondition(p, site, e)
			}
		}
		project.eachWantedTask(func(task *ansible.Task) {
			for _, conditional := range task.Conditionals() {
				for _, item := range ansible.Listed(conditional.Value) {
					checkConstantCondition(p, task, conditional, item)
				}
			}
		})
	}),
}

const nonBooleanFails = "ansible-core 2.19 and later fail on a condition that is no boolean"

func checkCondition(p *check.Pass, site *ansibleSite, e check.Expression) {
	var found []check.Diagnostic
	// An operand that never becomes the result is no fault. It is fixed along with one that is, so that they read alike.
	var alongside []source.Edit
	var firstFixed []source.Edit
	firstAt := -1
	for _, o := range operandsOf(site, e.Root) {
		fault, ok := o.fault()
		if !ok {
			continue
		}
		d, edits := describeCondition(o, fault, e.Dialect)
		switch {
		case !o.whenTrue && !o.whenFalse:
			alongside = append(alongside, edits...)
		case d.Message != "":
			if d.Fix = e.Edit(slices.Clone(edits)...); d.Fix != nil && firstAt < 0 {
				firstAt = len(found)
				firstFixed = edits
			}
			found = append(found, d)
		}
	}
	if firstAt >= 0 && len(alongside) > 0 {
		edits := slices.Concat(alongside, firstFixed)
		slices.SortStableFunc(edits, func(a, b source.Edit) int { return a.Start - b.Start })
		found[firstAt].Fix = e.Edit(edits...)
	}
	for _, d := range found {
		p.Report(d)
	}
}

// describeCondition words a fault, and gives the edits that mend it. It gives no message if another rule has it.
func describeCondition(o operand, fault conditionFault, dialect check.Dialect) (check.Diagnostic, []source.Edit) {
	site := o.site
	t := fault.of
	brief := site.Brief(ast.Unparen(o.node))
	d := check.Diagnostic{
		Place:   site.At(o.node.Range()),
		Message: fault.reason + ", and " + nonBooleanFails,
		Related: fault.related,
	}
	_, quoted := ast.Unparen(o.node).(*ast.String)
	switch {
	case quoted && ansible.Templated(site.Value) && !site.HasExpr():
		d.Message = "" // the rule for templates has it
	case quoted && o.whenTrue && o.whenFalse && ast.Unparen(o.node) == ast.Unparen(site.Tags()[0].Exprs[0]):
		d.Message = "this is quoted twice, so it is a string and was always true; " + nonBooleanFails
		d.Advice = "remove the inner quotes, and review what then runs"
	case quoted:
		d.Advice = "remove its quotes or compare something with it, and review what then runs"
	case t.WasAlwaysBoolean():
		d.Message = fmt.Sprintf("`%s` is text that became a boolean before 2.19; %s", brief, nonBooleanFails)
		d.Advice = "add | bool"
		if !t.Has(types.Overridable) && dialect == check.Jinja {
			return d, suffixed(o.node, " | bool")
		}
	case t.Has(types.SpellsFalse) || fault.kind.May(types.Spelt) && !fault.kind.May(types.Text):
		d.Message = fmt.Sprintf(
			"`%s` is a string that spells a boolean, which counts as true even if it is \"false\"; %s",
			brief,
			nonBooleanFails,
		)
		d.Advice = "add | bool, and review what then runs"
	case t.Has(types.WasText):
		d.Advice = "write `" + brief +
			" | int != 0`, and review what then runs: before 2.19 the value is text, and true even if it is 0"
	case t.Has(types.WasData):
		d.Advice = "make the template give data, and add is truthy: text such as [] was false before 2.19, and is true now"
	case t.Has(types.MayHaveBeenBoolean) && fault.kind.May(types.Text) && o.use().AsFlag:
		d.Advice = "add | bool if it spells a boolean, or else is truthy: before 2.19 a template's False became a boolean"
	case isPosition(o.node):
		d.Advice = "use in, and review what then runs: find gives -1, which is true, for what it does not find"
	case !site.project.Release.Has(release.TruthyTests):
		d.Advice = "compare it, or add is truthy once every run is on 2.10 or later"
	case dialect == check.Expr:
		d.Advice = "wrap it in truthy()"
		return d, check.Wrap(o.node, "truthy(", ")")
	default:
		test := truthTest(o.node, t)
		d.Advice = "add" + test
		return d, suffixed(o.node, test)
	}
	return d, nil
}

// truthTest gives the plainest test that is true exactly where a value is.
func truthTest(n ast.Node, t types.Type) string {
	name, _, _ := types.Applied(ast.Unparen(n))
	_, key, _ := tree.Keyed(ast.Unparen(n))
	switch {
	case t.Exactly(types.Number) && (name == "length" || name == "count" || key == "matched"):
		return " > 0"
	case t.Exactly(types.Number):
		return " != 0"
	case t.Exactly(types.AnyText | types.List | types.Mapping):
		return " | length > 0"
	}
	return " is truthy"
}

// suffixed puts a filter, test or comparison after a node, with brackets if it would take only the node's last part.
func suffixed(n ast.Node, suffix string) []source.Edit {
	switch n.(type) {
	case *ast.Binary, *ast.Unary, *ast.Conditional, *ast.Tuple:
		return check.Wrap(n, "(", ")"+suffix)
	}
	return check.Wrap(n, "", suffix)
}

func isPosition(n ast.Node) bool {
	call, ok := ast.Unparen(n).(*ast.Call)
	if !ok {
		return false
	}
	method, ok := call.Func.(*ast.Member)
	return ok && (method.Name == "find" || method.Name == "rfind")
}

func checkConstantCondition(p *check.Pass, task *ansible.Task, conditional ansible.Conditional, item *yaml.Node) {
	item = source.Resolve(item)
	var d check.Diagnostic
	number, isNumber := jinja.ResolvePlain(item.Value).(int)
	switch {
	case item.Kind == yaml.MappingNode && (len(item.Content) == 0 || item.Content[0].Kind != yaml.MappingNode):
		d.Message = "YAML reads this condition as a mapping, which was always true; " + nonBooleanFails
		d.Advice = "put it in quotes, and review what then runs"
	case item.Kind == yaml.SequenceNode && len(item.Content) > 0:
		d.Message = "this is a list within the list of conditions, which was always true; " + nonBooleanFails
		d.Advice = "remove the second dash, and review what then runs"
	case item.Kind != yaml.ScalarNode:
		return
	case item.Tag == "!!float":
		d.Message = "this is a number, and " + nonBooleanFails
		d.Advice = "write true or false"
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
