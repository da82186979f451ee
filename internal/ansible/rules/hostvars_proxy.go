package rules

import (
	"fmt"
	"slices"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/release"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/check"
)

var hostvarsProxy = &check.Rule{
	Name:     "hostvars-proxy",
	Severity: check.Warning,
	Fixes:    check.Repairs,
	Summary:  "`hostvars[h]` where a real mapping is needed",
	Doc: check.Doc(`
´hostvars[h]´ only stands in for a mapping. ´combine´, ´urlencode´, ´.copy()´ and ´.update()´ fail on it in every release, and ´to_yaml´ and
´to_nice_yaml´ before 2.12, which ´--ansible-version´ selects. The fix is ´dict(hostvars[h])´.

The old workaround, ´to_json | from_json´, is reported too: it decrypts vaulted values, which ´to_nice_yaml´ alone keeps encrypted.
Removing it changes the output, so that is left to you.`),
	Example: `-- site.yml --
- hosts: all
  tasks:
    - set_fact:
        settings: "{{ hostvars[inventory_hostname] | combine({'port': 80}) }}"
`,
	Harm: check.Doc(`The task fails on every release: ´combine´ accepts only real mappings.`),
	Run: check.On(func(p *check.Pass, project *ansibleProject) {
		project.eachNode(func(site *ansibleSite, e check.Expression, n ast.Node) {
			needsMapping := func(x ast.Node, user, release string, fixable bool) {
				if !site.isHostvarsOfHost(x) {
					return
				}
				d := check.Diagnostic{
					Place:   site.At(x.Range()),
					Message: fmt.Sprintf("`%s` is no real mapping, and %s fails on it%s", site.Brief(x), user, release),
					Advice:  "wrap it in dict()",
				}
				if fixable && !site.defines("dict") {
					d.Fix = e.Edit(check.Wrap(x, "dict(", ")")...)
				}
				p.Report(d)
			}
			if call, ok := n.(*ast.Call); ok {
				if method, ok := call.Func.(*ast.Member); ok && (method.Name == "copy" || method.Name == "update") {
					needsMapping(method.X, "."+method.Name+"()", "", method.Name == "copy")
				}
			}
			switch name, args, _ := types.Applied(n); {
			case len(args) == 0:
			case name == "combine" && len(args) > 1 || name == "urlencode":
				for _, arg := range args {
					needsMapping(arg, name, "", true)
				}
			case (name == "to_yaml" || name == "to_nice_yaml") && !site.project.Release.Has(release.HostvarsToYAML):
				needsMapping(args[0], name, " before ansible-core 2.12", true)
			case name == "from_json":
				dump, dumped, _ := types.Applied(ast.Unparen(args[0]))
				if slices.Contains([]string{"to_json", "to_nice_json"}, dump) && len(dumped) > 0 &&
					(site.isHostvarsOfHost(dumped[0]) || site.reads(dumped[0], "hostvars")) {
					p.Report(check.Diagnostic{
						Place: site.At(n.Range()),
						Message: "the round trip through JSON decrypts every vaulted value of the host, " +
							"which may then be written out in clear",
						Advice: "use dict(), or nothing from ansible-core 2.12 on",
					})
				}
			}
		}, "hostvars")
	}),
}
