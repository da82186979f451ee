package rules

import (
	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/check"
)

var unstorableValue = &check.Rule{
	Name:     "unstorable-value",
	Severity: check.Warning,
	Fixes:    check.Restores,
	Summary:  "A Python object that ansible-core 2.19 and later do not keep as it is",
	Doc: check.Doc(`
| Value | From 2.19 | Fix |
|---|---|---|
| The difference of two dates, as a fact or a task's argument | Fails | ´\| string´ |
| ´groupby´, there or as a loop | A warning | ´\| map('list') \| list´ |
| ´d.keys() - names´ | Fails, since the keys are a list and no longer a set | None: ´difference´ may give another order |

Generators, tuples and the views of a mapping become lists, and are not reported. For ranges see ´range-as-value´.`),
	Example: `-- site.yml --
- hosts: all
  tasks:
    - set_fact:
        age: "{{ now() - '2020-01-01 00:00:00' | to_datetime }}"
`,
	Harm: check.Doc(`Before 2.19 the fact is text such as ´400 days, 2:00:00´. From then on the task fails.`),
	Run: check.On(func(p *check.Pass, project *ansibleProject) {
		project.eachNode(func(site *ansibleSite, _ check.Expression, n ast.Node) {
			switch n := asJinja(n).(type) {
			case *ast.Filter:
				if filterName(n) == "groupby" {
					const message = "ansible-core 2.19 and later warn when they store the groups of groupby"
					reportUnstorable(p, site, n, message, "map("+site.Quoted("list")+") | list")
				}
			case *ast.Binary:
				checkDifference(p, site, n)
			}
		}, "groupby", "to_datetime", ".keys()")
	}),
}

func checkDifference(p *check.Pass, site *ansibleSite, n *ast.Binary) {
	switch {
	case n.Op != ast.Subtract:
	case isDate(n.Left) && isDate(n.Right):
		const message = "ansible-core 2.19 and later cannot store the difference of two dates, and fail here"
		reportUnstorable(p, site, n, message, "string")
	case isKeysCall(n.Left):
		p.Report(check.Diagnostic{
			Place:   site.At(n.Span),
			Message: "from ansible-core 2.19 keys() gives a list, on which - fails",
			Advice:  "use the filter difference",
		})
	}
}

func isKeysCall(n ast.Node) bool {
	call, isCall := ast.Unparen(n).(*ast.Call)
	if !isCall {
		return false
	}
	method, isMethod := call.Func.(*ast.Member)
	return isMethod && method.Name == "keys"
}

func reportUnstorable(p *check.Pass, site *ansibleSite, n ast.Node, message, filters string) {
	if !site.isResult(n) {
		return
	}
	uses := site.usesOfValue()
	if !uses.has(stores) {
		return
	}
	d := check.Diagnostic{
		Place:   site.At(n.Range()),
		Message: message,
		Advice:  "add | " + filters,
		Related: uses.related(site, stores, "it is stored here"),
	}
	// A variable that is evaluated where it is read keeps the object, whose members its other readers may need.
	if site.Variable == "" && !site.wasNative() {
		d.Fix = site.Edit(site.piped(n, filters)...)
	}
	p.Report(d)
}
