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
	Fixes:    check.Restores,
	Summary:  "`range()` as a loop or a task's argument, on which ansible-core 2.19 and later fail",
	Doc: check.Doc(`
A range cannot be stored, also when it comes through a variable. The fix makes it a list. A range inside a list or mapping has no fix:
it used to turn all of that into text.`),
	Example: `-- site.yml --
- hosts: all
  tasks:
    - debug: {msg: "{{ item }}"}
      loop: "{{ range(3) }}"
`,
	Harm: check.Doc(`It prints 0, 1 and 2 before 2.19. From then on the task fails.`),
	Run: check.On(func(p *check.Pass, project *ansibleProject) {
		for site := range project.sitesMentioning("range") {
			if site.Form != ansible.Value {
				continue
			}
			tag, whole := scoped.WholeTag(site.Template)
			if whole && site.HasExpr() && isRange(tag.X) {
				reportRange(p, site, tag.X, site.Snippet.Edit(check.Wrap(ast.Unparen(tag.X), "list(", ")")...))
			} else if site.isValue() {
				site.eachResult(func(n ast.Node) { checkRange(p, site, n) })
			}
		}
	}),
}

func isRange(n ast.Node) bool {
	if slice, isSlice := ast.Unparen(n).(*ast.Slice); isSlice {
		return isRange(slice.X)
	}
	name, _ := tree.Called(ast.Unparen(n))
	return name == "range"
}

func checkRange(p *check.Pass, site *ansibleSite, n ast.Node) {
	if isRange(n) {
		reportRange(p, site, n, site.Edit(site.piped(n, "list")...))
		return
	}
	var members []ast.Node
	switch n := n.(type) {
	case *ast.List:
		members = n.Items
	case *ast.Map:
		for _, pair := range n.Pairs {
			members = append(members, pair.Value)
		}
	}
	for _, member := range members {
		if isRange(member) {
			reportRange(p, site, member, nil)
		}
	}
}

func reportRange(p *check.Pass, site *ansibleSite, n ast.Node, fix *check.Fix) {
	if uses := site.usesOfValue(); uses.has(stores) {
		p.Report(check.Diagnostic{
			Place:   site.At(ast.Unparen(n).Range()),
			Message: "ansible-core 2.19 and later cannot store a range, and fail here",
			Advice:  "make it a list",
			Related: uses.related(site, stores, "it is stored here"),
			Fix:     fix,
		})
	}
}
