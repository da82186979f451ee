package refactor_test

import (
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/internal/refactor"
)

func TestRefusalsBeyondTheIndex(t *testing.T) {
	const (
		cloud   = "-- inventory/aws_ec2.yml --\nplugin: amazon.aws.aws_ec2\n"
		script  = "-- inventory/cmdb.py --\n#!/usr/bin/python\n# --list\nopen('data.csv')\n"
		perHost = "-- host_vars/h1.yml --\nlvl: 2\n"
		looped  = `{command: x, loop: [1], register: r, loop_control: `
	)
	reads := printing("{{ lvl }}")
	// want is a part of the refusal of lvl to depth, and is empty if there must be none.
	for _, c := range []struct{ name, tasks, files, want string }{
		{"plugin and a fallback", reads, cloud, "no more than a fallback"},
		{"script and a fallback", reads, script, "no more than a fallback"},
		{"fallback in a task", `{set_fact: {lvl: "{{ lvl | d(1) }}"}}`, cloud, "no more than a fallback"},
		{"plugin and a host's value", reads, cloud + perHost, ""},
		{"plugin that says all", reads, "-- inventory/c.yml --\nplugin: constructed\n", ""},
		{"missing file", `{include_vars: /absent/app.yml}`, "", "no more than a fallback"},
		{
			"read out of reach", `{debug: {var: lvl}, vars: {lvl: 1}}, ` + reads,
			cloud + "-- group_vars/all.yml --\n", "no more than a fallback",
		},
		{"script's settings", reads, script + perHost + "-- inventory/cmdb.ini --\nkeys = lvl\n", "may read this file"},
		{"script's data", reads, script + perHost + "-- data.csv --\nhost,lvl\n", "may read this file"},
		{"script elsewhere", "", "-- bin/i.py --\n#!/usr/bin/python\nprint({'_meta': {'lvl': 1}})\n", "is not read"},
		{"TOML", "", "-- prod.toml --\n[web.vars]\nlvl = 2\n", "is not read"},
		{"other TOML", "", "-- pyproject.toml --\n[tool]\nlvl = 2\n", ""},
		{"Terraform's template", "", "-- tf/inventory.tpl --\n${ip} lvl=${x}\n", "made into one"},
		{"written by a template", `{template: {src: a.j2, dest: host_vars/h.yml}}`, template + "lvl: 2\n", "may write"},
		{"written elsewhere", renders, template + "lvl: 2\n", ""},
		{"written by copy", `{copy: {content: h1 lvl=2, dest: inventory/hosts}}`, "", "may write"},
		{"item in a result", looped + `{loop_var: lvl}}, {debug: var=r.results.0.lvl}`, "", "registered result"},
		{"index in a result", looped + `{index_var: lvl}}, {debug: var=r.results.0.lvl}`, "", "registered result"},
		{"state of that result", looped + `{loop_var: lvl}}, {debug: var=r.changed}`, "", ""},
		{"template of any type", "", "-- conf/a.conf --\n{{ lvl }}\n", "no playbook is seen"},
		{"comment in a script", "", "-- bin/i.py --\n#!/usr/bin/python\n# --list has no lvl\n", ""},
		{"page", `{template: {src: "{{ z }}", dest: /a}}`, "-- conf/a.html --\n{{ lvl }}\n", "no playbook is seen"},
		{"manual", "", "-- README.md --\n{{ lvl }}\n", ""},
		{"value's local", printing("{% set lvl = 1 %}{% include 'templates/a.j2' %}"), template + "{{ lvl }}\n", "may see"},
		{"name in a file for -e", `{debug: {msg: "{{ vars[k] }}"}, vars: {k: a}}`, "-- ci/x.yml --\nk: lvl\n", "computed"},
		{"tag on two lines", "", "-- conf/a.j2 --\n{{ f(1,\n lvl) }}\n", "no playbook is seen"},
		{"tag after a hash", "", "-- conf/a.j2 --\n# {{ lvl }}\n", "no playbook is seen"},
		{"tag with hostvars", "", "-- conf/a.j2 --\n{{ hostvars[h].lvl }}\n", "no playbook is seen"},
		{"tag with a key", "", "-- conf/a.tpl --\n{{ .Values.lvl }} ${{ lvl }}\n", ""},
		{"unused conditions", "", "-- x/t.yml --\n- ping:\n  when:\n    - lvl\n", "no playbook is seen"},
		{"unused set_fact", "", "-- x/t.yml --\n- set_fact:\n    lvl: 2\n", "no playbook is seen"},
		{"module_defaults", `{debug: {}, module_defaults: {debug: {var: lvl}}}`, "", "module_defaults"},
		{"args of an action", `{local_action: {module: set_fact, args: {lvl: 2}}}`, "", "the action has"},
		{"line of an action", `{action: {module: set_fact lvl=2}}`, "", "the action has"},
		{"sort by two", printing("{{ (hostvars.values() | sort(attribute='a,lvl'))[0].a }}"), "", "all variables"},
		{"sort by position", printing("{{ (hostvars.values() | sort(0, 0, 'lvl'))[0].a }}"), "", "all variables"},
		{"continued command", "", "-- run.sh --\nansible-playbook site.yml -e \"a=1 \\\n  lvl=2\"\n", "from outside"},
		{"arguments in a variable", "", "-- Makefile --\nA = lvl=2\nx:\n\tansible-playbook -e $(A)\n", "from outside"},
		{"shell's variable", "", "-- run.sh --\nexport lvl=2\nansible-playbook site.yml -e a=$lvl\n", ""},
	} {
		t.Run(c.name, func(t *testing.T) { checkRefusal(t, c.tasks, c.files, c.want) })
	}
}

func TestInventoriesThatNoRunNames(t *testing.T) {
	for path, text := range map[string]string{
		"prod.json":                     `{"all": {"hosts": {"h1": {"lvl": 2}}}}`,
		"molecule/flow/molecule.yml":    "provisioner: {inventory: {group_vars: {all: {lvl: 2}}}}",
		"molecule/of_host/molecule.yml": "provisioner: {inventory: {host_vars: {h1: {lvl: 2}}}}",
		"molecule/hosts/molecule.yml":   "provisioner: {inventory: {hosts: {all: {vars: {lvl: 2}}}}}",
	} {
		t.Run(path, func(t *testing.T) {
			x, options := open(t, printing("{{ lvl }}"), "-- hosts --\nh1\n-- "+path+" --\n"+text+"\n")
			renaming, err := refactor.Rename(x, "lvl", "depth", options)
			if err != nil || len(renaming.Refusals) > 0 {
				t.Fatal(err, renaming)
			}
			for _, change := range renaming.Changes {
				if change.Text == strings.Replace(text, "lvl", "depth", 1)+"\n" {
					return
				}
			}
			t.Error("the inventory keeps the old name")
		})
	}
}
