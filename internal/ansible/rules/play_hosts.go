package rules

import (
	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/source"
)

var playHosts = &check.Rule{
	Name:     "play-hosts",
	Severity: check.Warning,
	Summary:  "The variable `play_hosts`, which ends in ansible-core 2.23",
	Doc: check.Doc(`´ansible_play_batch´ has the same value. ´ansible_play_hosts´ differs under ´serial´.
There is no fix if the project gives either name a value of its own.`),
	Example: `-- site.yml --
- hosts: all
  tasks:
    - debug: {msg: "quorum is {{ play_hosts | default([]) | length // 2 + 1 }}"}
`,
	Harm: check.Doc(`
With five hosts the quorum is 3 today. From 2.23 the name is undefined, so it is 1; without ´default´ the task fails.`),
	Run: check.On(func(p *check.Pass, project *ansibleProject) {
		const name = "play_hosts"
		project.eachNode(func(site *ansibleSite, e check.Expression, n ast.Node) {
			if n != ast.Unparen(n) || !site.reads(n, name) {
				return
			}
			d := check.Diagnostic{
				Place:   site.At(n.Range()),
				Message: name + " is undefined from ansible-core 2.23",
				Advice:  "read ansible_play_batch",
			}
			d.Related = site.hiding(name)
			hidden := len(d.Related) > 0 || site.defines(name) || site.defines("ansible_play_batch")
			if end := n.Range().End; !hidden && e.Value[max(0, end-len(name)):end] == name {
				d.Fix = e.Edit(source.Edit{Start: end - len(name), End: end, Text: "ansible_play_batch"})
			}
			p.Report(d)
		}, name)
	}),
}
