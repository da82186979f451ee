package lint

import (
	"fmt"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/source"
)

var fromYAMLOfData = Rule{
	Name:     "from-yaml-of-data",
	Severity: Warning,
	Summary:  "`from_yaml` of a mapping or list, which fails from ansible-core 2.23",
	Doc: doc(
		`The filter passes such a value through, so the fix drops it. There is no fix for a name that users can set, or that takes its value from one,
as they may give a string.`,
	),
	Example: `-- site.yml --
- hosts: all
  vars: {limits: {files: 1024}}
  tasks:
    - debug: {msg: "{{ limits | from_yaml }}"}
`,
	run: func(p *pass) {
		p.eachNode(func(site *ansibleSite, e expression, n ast.Node) {
			name, args, _ := types.Applied(n)
			if name != "from_yaml" || len(args) != 1 || !site.kindOf(args[0]).Only(types.Mapping|types.List) {
				return
			}
			x := args[0]
			d := diagnostic{
				place:   site.at(n.Range()),
				advice:  "drop the filter",
				related: site.definitionsOf(x, types.Mapping|types.List),
				message: fmt.Sprintf(
					"`%s` is %s already, on which from_yaml fails from ansible-core 2.23",
					site.brief(x),
					site.kindOf(x),
				),
			}
			if !mayBeGivenAsText(site, x) && (e.dialect == inJinja || isPlain(x)) {
				d.fix = e.edit(
					source.Edit{Start: n.Range().Start, End: x.Range().Start},
					source.Edit{Start: x.Range().End, End: n.Range().End},
				)
			}
			p.report(d)
		}, "from_yaml")
	},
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
