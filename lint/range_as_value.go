package lint

import (
	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

var rangeAsValue = Rule{
	Name:     "range-as-value",
	Severity: Error,
	Summary:  "`range()` as a loop or a task's argument, on which ansible-core 2.19 and later fail",
	Doc:      doc(`A range cannot be stored. The fix makes it a list.`),
	Example: `-- site.yml --
- hosts: all
  tasks:
    - debug: {msg: "{{ item }}"}
      loop: "{{ range(3) }}"
`,
	run: func(p *pass) {
		p.eachNode(func(site *ansibleSite, e expression, n ast.Node) {
			tag, whole := scoped.WholeTag(site.Template)
			if name, _ := tree.Called(
				n,
			); name != "range" || !whole || ast.Unparen(tag.X) != n || site.Form != ansible.Value ||
				site.Variable != "" {
				return
			}
			d := diagnostic{
				place:   site.at(n.Range()),
				message: "ansible-core 2.19 and later cannot store a range, and fail here",
				advice:  "make it a list",
			}
			d.fix = e.edit(wrap(n, "", " | list")...)
			if e.dialect == inExpr {
				d.fix = e.edit(wrap(n, "list(", ")")...)
			}
			p.report(d)
		}, "range")
	},
}
