package rules

import (
	"fmt"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/source"
)

var fromYAMLOfData = &check.Rule{
	Name:     "from-yaml-of-data",
	Severity: check.Warning,
	Summary:  "`from_yaml` of a mapping or list, which fails from ansible-core 2.23",
	Doc: check.Doc(
		`The filter passes such a value through, so the fix drops it. There is no fix for a name that users can set, or that takes its value from one,
as they may give a string.`,
	),
	Example: `-- site.yml --
- hosts: all
  vars: {limits: {files: 1024}}
  tasks:
    - debug: {msg: "{{ limits | from_yaml }}"}
`,
	Harm: check.Doc(`The filter does nothing but print a deprecation warning. From 2.23 the task fails.`),
	Run: check.On(func(p *check.Pass, project *ansibleProject) {
		project.eachNode(func(site *ansibleSite, e check.Expression, n ast.Node) {
			name, args, _ := types.Applied(n)
			if name != "from_yaml" || len(args) != 1 || !site.kindOf(args[0]).Only(types.Mapping|types.List) {
				return
			}
			x := args[0]
			d := check.Diagnostic{
				Place:   site.At(n.Range()),
				Advice:  "drop the filter",
				Related: site.definitionsOf(x, types.Mapping|types.List),
				Message: fmt.Sprintf(
					"`%s` is %s already, on which from_yaml fails from ansible-core 2.23",
					site.Brief(x),
					site.kindOf(x),
				),
			}
			if !mayBeGivenAsText(site, x) && (e.Dialect == check.Jinja || tree.IsPlain(x)) {
				d.Fix = e.Edit(
					source.Edit{Start: n.Range().Start, End: x.Range().Start},
					source.Edit{Start: x.Range().End, End: n.Range().End},
				)
			}
			p.Report(d)
		}, "from_yaml")
	}),
}

// mayBeGivenAsText reports whether a value may be, unchanged, that of a name which users can set.
func mayBeGivenAsText(site *ansibleSite, x ast.Node) bool {
	if !site.project.kinds.MayBeText(site.Site, x) {
		return false
	}
	for name := range site.project.kinds.SourcesOf(site.Site, x).Names {
		if site.project.Levels[name].Has(vars.RoleDefaults, vars.HostLine, vars.ExtraVars) {
			return true
		}
	}
	return false
}
