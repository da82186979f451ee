package rules

import (
	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

var rangeAsValue = &check.Rule{
	Name:     "range-as-value",
	Severity: check.Error,
	Summary:  "`range()` as a loop or a task's argument, on which ansible-core 2.19 and later fail",
	Doc:      check.Doc(`A range cannot be stored. The fix makes it a list.`),
	Example: `-- site.yml --
- hosts: all
  tasks:
    - debug: {msg: "{{ item }}"}
      loop: "{{ range(3) }}"
`,
	Run: check.On(func(p *check.Pass, project *ansibleProject) {
		project.eachNode(func(site *ansibleSite, e check.Expression, n ast.Node) {
			tag, whole := scoped.WholeTag(site.Template)
			name, _ := tree.Called(n)
			if name != "range" || !whole || ast.Unparen(tag.X) != n || site.Form != ansible.Value || site.Variable != "" {
				return
			}
			d := check.Diagnostic{
				Place:   site.At(n.Range()),
				Message: "ansible-core 2.19 and later cannot store a range, and fail here",
				Advice:  "make it a list",
			}
			d.Fix = e.Edit(check.Wrap(n, "", " | list")...)
			if e.Dialect == check.Expr {
				d.Fix = e.Edit(check.Wrap(n, "list(", ")")...)
			}
			p.Report(d)
		}, "range")
	}),
}
