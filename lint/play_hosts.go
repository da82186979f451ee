package lint

import (
	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/source"
)

var playHosts = Rule{
	Name: "play-hosts", Severity: Warning, Summary: "The variable `play_hosts`, which ends in ansible-core 2.23",
	Doc: doc(`´ansible_play_batch´ has the same value. ´ansible_play_hosts´ differs under ´serial´.
There is no fix if the project gives either name a value of its own.`),
	Example: `-- site.yml --
- hosts: all
  tasks:
    - debug: {msg: "{{ play_hosts | length }}"}
`,
	run: func(p *pass) {
		const name = "play_hosts"
		p.eachNode(func(site *ansibleSite, e expression, n ast.Node) {
			if n != ast.Unparen(n) || !site.reads(n, name) {
				return
			}
			d := diagnostic{
				place:   site.at(n.Range()),
				message: name + " is undefined from ansible-core 2.23",
				advice:  "read ansible_play_batch",
			}
			d.related = site.hiding(name)
			hidden := len(d.related) > 0 || site.defines(name) || site.defines("ansible_play_batch")
			if end := n.Range().End; !hidden && e.value[max(0, end-len(name)):end] == name {
				d.fix = e.edit(source.Edit{Start: end - len(name), End: end, Text: "ansible_play_batch"})
			}
			p.report(d)
		}, name)
	},
}
