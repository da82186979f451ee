package rules

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/source"
)

var omitAsText = &check.Rule{
	Name:     "omit-as-text",
	Severity: check.Warning,
	Fixes:    check.Restores,
	Summary:  "`omit` handled as a string, which it no longer is from 2.19",
	Doc: check.Doc(`
´omit´ used to be the text ´__omit_place_holder__´ and some digits, which many filters left as it was.

| Expression | From ansible-core 2.19 | Fix |
|---|---|---|
| ´x \| default(omit) \| lower´, ´trim´, ´string´, ´quote´ | The text ´<<Omit>>´ | ´x \| lower if x is defined else omit´ |
| The same with ´basename´ or ´expanduser´ | Fails | The same |
| The same with ´replace´, ´join´, ´length´ and others | Either | None |
| A search for ´omit_place_holder´ | Never matches, or fails | None: compare with ´omit´ |
| ´x is string and x == omit´ | False | None: drop the test |`),
	Example: `-- site.yml --
- hosts: all
  tasks:
    - user:
        name: deploy
        group: "{{ deploy_group | default(omit) | lower }}"
`,
	Harm: check.Doc(
		`Before 2.19 the user gets the default group. From then on the task fails, as there is no group ´<<omit>>´.`,
	),
	Run: check.On(func(p *check.Pass, project *ansibleProject) {
		project.eachNode(func(site *ansibleSite, e check.Expression, n ast.Node) {
			switch n := asJinja(n).(type) {
			case *ast.Filter:
				checkFilteredOmit(p, site, e, n)
			case *ast.String:
				checkPlaceholder(p, site, n)
			case *ast.Binary:
				checkStringTestOfOmit(p, site, n)
			}
		}, "omit")
	}),
}

var (
	// keptPlaceholder are the filters that gave omit back as it was, and takeOmitForText the others that took it.
	keptPlaceholder = strings.Fields("lower trim string quote basename expanduser")
	takeOmitForText = strings.Fields("replace regex_replace upper join length count list split dirname b64encode")
)

// checkFilteredOmit looks at a filter whose subject may be default(omit).
func checkFilteredOmit(p *check.Pass, site *ansibleSite, e check.Expression, filter *ast.Filter) {
	name := filterName(filter)
	if filter.X == nil || !slices.Contains(keptPlaceholder, name) && !slices.Contains(takeOmitForText, name) {
		return
	}
	fallback, isFilter := asJinja(ast.Unparen(filter.X)).(*ast.Filter)
	if !isFilter || !isDefault(fallback) || len(fallback.Args) == 0 || !isOmit(fallback.Args[0]) {
		return
	}
	d := check.Diagnostic{
		Place:   site.At(filter.Span),
		Message: "from ansible-core 2.19 omit is no text, so " + name + " fails on it or gives <<Omit>>",
		Advice:  "apply the filter only if the value is defined, and otherwise give omit",
	}
	tag, whole := scoped.WholeTag(site.Template)
	if whole && e.Dialect == check.Jinja && len(fallback.Args) == 1 && tree.IsPlain(fallback.X) &&
		leadsThroughKeepingFilters(tag.X, fallback) {
		subject := fallback.X.Range()
		d.Fix = e.Edit(
			source.Edit{Start: subject.End, End: fallback.End},
			insertion(tag.X.Range().End, " if "+subject.In(site.Value)+" is defined else omit"),
		)
	}
	p.Report(d)
}

func leadsThroughKeepingFilters(root ast.Node, to *ast.Filter) bool {
	for root != ast.Node(to) {
		filter, isFilter := root.(*ast.Filter)
		if !isFilter || len(filter.Args) > 0 || !slices.Contains(keptPlaceholder, filterName(filter)) {
			return false
		}
		root = filter.X
	}
	return true
}

// checkPlaceholder passes over a filter that drops omit from a list or mapping, as Ansible now does itself.
func checkPlaceholder(p *check.Pass, site *ansibleSite, text *ast.String) {
	selects := func(n ast.Node) bool {
		name, _, _ := types.Applied(n)
		return name == "filter" || hasAnyPrefix(name, "select", "reject")
	}
	if !strings.Contains(text.Value, "omit_place") || slices.ContainsFunc(site.ancestors(text), selects) {
		return
	}
	p.Report(check.Diagnostic{
		Place:   site.At(text.Span),
		Message: "from ansible-core 2.19 omit is no text, and does not hold this",
		Advice:  "compare the value with omit",
	})
}

func checkStringTestOfOmit(p *check.Pass, site *ansibleSite, both *ast.Binary) {
	test, isTest := asJinja(ast.Unparen(both.Left)).(*ast.Test)
	pair, isPair := ast.Unparen(both.Right).(*ast.Binary)
	if both.Op != ast.And || !isTest || !isPair || test.Name != "string" || test.Negated {
		return
	}
	if pair.Op == ast.Equal && isOmit(pair.Right) && pair.Left.Range().In(site.Value) == test.X.Range().In(site.Value) {
		p.Report(check.Diagnostic{
			Place:   site.At(both.Span),
			Message: "from ansible-core 2.19 omit is no string, so this is never true",
			Advice:  "drop the test of its type",
		})
	}
}
