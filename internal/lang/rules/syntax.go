package rules

import "github.com/varmigrate/varmigrate/internal/check"

var syntaxRule = &check.Rule{
	Name:     "syntax",
	Severity: check.Error,
	Summary:  "A file or expression that its engine would reject",
	Doc: check.Doc(`
Covers YAML, INI inventories, ´ansible.cfg´, Jinja, expr, govaluate and pongo2. It also finds a value that starts with ´{{´ and has no
quotes, a test that is used as a filter, and in scoped source a function that ´compile´ does not know. In Salt it finds
[a state that is never YAML](salt.md#states-that-are-never-yaml) once it is rendered.`),
	Example: `-- site.yml --
- hosts: all
  tasks:
    - debug:
        msg: "{{ ports[{{ name }}] }}"
`,
	Harm: check.Doc(`
The play runs up to this task, and then fails on every host. ´ansible-playbook --syntax-check´ does not look inside the braces.`),
	Unparsed: true,
	Run: check.All(
		check.On(func(p *check.Pass, fault check.Malformed) { p.Report(check.Diagnostic(fault)) }),
		check.On(func(p *check.Pass, subject check.SyntaxChecker) { subject.CheckSyntax(p) }),
	),
}
