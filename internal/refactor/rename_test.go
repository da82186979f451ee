package refactor_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/refactor"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// open indexes a project that defines lvl for all hosts, and has some tasks and the files of an archive.
func open(t *testing.T, tasks, files string) (*xref.Index, refactor.Options) {
	t.Helper()
	t.Chdir(t.TempDir())
	archive := "-- ansible.cfg --\n-- group_vars/all.yml --\nlvl: 1\n" +
		"-- site.yml --\n- hosts: all\n  tasks: [" + tasks + "]\n" + files
	for _, file := range txtar.Parse([]byte(archive)).Files {
		if err := cmp.Or(
			os.MkdirAll(filepath.Dir(file.Name), 0o755),
			os.WriteFile(file.Name, file.Data, 0o644),
		); err != nil {
			t.Fatal(err)
		}
	}
	found, err := workspace.Load(t.Context(), []string{"."}, workspace.Options{})
	if err != nil {
		t.Fatal(err)
	}
	options := refactor.Options{Workspace: found, Root: found.AnsibleRoots()[0]}
	project, err := found.Open(options.Root, options.Ansible)
	if err != nil {
		t.Fatal(err)
	}
	return xref.New(project), options
}

func printing(text string) string { return `{debug: {msg: "` + text + `"}}` }

const (
	vault    = "-- group_vars/web.yml --\n$ANSIBLE_VAULT;1.1;AES256\n00\n"
	renders  = `{template: {src: a.j2, dest: /a}}`
	template = "-- templates/a.j2 --\n"
)

func TestRefusals(t *testing.T) {
	// want is a part of the refusal of lvl to depth, and is empty if there must be none.
	for _, c := range []struct{ name, tasks, files, want string }{
		{"new is read", printing("{{ depth | d(1) }}"), "", "depth is read already"},
		{"new is defined", `{set_fact: depth=1}`, "", "depth is defined already"},
		{"new fits a computed name", printing("{{ vars['dep' ~ z] }}"), "", "as depth: a computed name"},
		{"unknown name", printing("{{ vars[z] }}"), "", "a computed name may be it"},
		{"name in a loop", `{debug: {msg: "{{ vars[item] }}"}, loop: [a, lvl]}`, "", "a computed name may be it"},
		{"other names in a loop", `{debug: {msg: "{{ vars[item.n] }}"}, loop: [{n: a, m: lvl}]}`, "", ""},
		{"name in a local", printing("{% for n in ['lvl'] %}{{ vars[n] }}{% endfor %}"), "", "a computed name"},
		{"other names in a local", printing("{% for n in ['a'] %}{{ vars[n] }}{% endfor %}"), "", ""},
		{"name in parts", printing("{{ vars['l' ~ 'vl'] }}"), "", "written in parts"},
		{"varnames", printing("{{ q('varnames', '^l') }}"), "", "pattern of varnames"},
		{"with_vars", `{debug: {}, with_vars: [lvl]}`, "", "with_vars"},
		{"var of debug", `{debug: {var: "{{ item }}"}, loop: [lvl]}`, "", "a computed name"},
		{"condition as data", `{assert: {that: "{{ item }}"}, loop: ["lvl > 0"]}`, "", "built from text"},
		{"condition around a tag", `{debug: {}, when: "{{ 1 }} == lvl"}`, "", "built from text"},
		{"computed key", `{set_fact: {"{{ item }}": 1}, loop: [lvl]}`, "", "may define it"},
		{"other computed keys", `{set_fact: {"{{ item }}": 1}, loop: [a]}`, "", ""},
		{"dump", printing("{{ hostvars.h1 | to_json }}"), "", "all variables"},
		{"dump by debug", `{debug: var=vars}`, "", "all variables"},
		{"names of hosts", printing("{% for h in hostvars %}{{ h in hostvars }}{% endfor %}"), "", ""},
		{"local holds a host", printing("{% set h = hostvars.h1 %}{{ h.lvl }}"), "", "through h"},
		{"other keys of that", printing("{% set h = hostvars.h1 %}{{ h.a }}"), "", ""},
		{"variable holds a host", `{debug: {var: h.lvl}, vars: {h: "{{ hostvars.h1 }}"}}`, "", "through h"},
		{"item holds a host", `{debug: {var: item.lvl}, loop: "{{ hostvars.values() }}"}`, "", "through item"},
		{"query", printing("{{ hostvars.values() | json_query('[0].lvl') }}"), "", "json_query"},
		{"anchor", `{debug: {}, vars: &a {lvl: 1}}, {uri: {body: *a}}`, "", "an anchor shares"},
		{"merge key", `{debug: {}, vars: &a {lvl: 1}}, {uri: {body: {<<: *a, lvl: 2}}}`, "", "an anchor shares"},
		{"anchored condition", `{debug: {}, when: &c lvl}, {debug: {msg: *c}}`, "", "an anchor shares"},
		{"read as data", printing("{{ lookup('file', 'group_vars/all.yml') | from_yaml }}"), "", "as text or data"},
		{
			"loaded into a name",
			`{include_vars: {file: group_vars/all.yml, name: all}}, ` + printing("{{ all.lvl }}"), "", "loaded into all",
		},
		{"cacheable", `{set_fact: lvl=1 cacheable=true}, ` + printing("{{ ansible_facts.lvl }}"), "", "ansible_facts"},
		{"result", `{set_fact: lvl=1, register: r}, {debug: var=r.ansible_facts.lvl}`, "", "registered result"},
		{"other keys of a result", `{set_fact: lvl=1, register: r}, {debug: var=r.changed}`, "", ""},
		{"encrypted file for -e", "", "-- secrets.yml --\n$ANSIBLE_VAULT;1.1;AES256\n00\n", "is encrypted"},
		{"set_stats", `{set_stats: {data: {lvl: 1}}}`, "", "set_stats"},
		{"macro's parameter", renders, template + "{% macro m(depth) %}{{ lvl }}{% endmacro %}\n", "a local depth"},
		{"set in a branch", renders, template + "{% if z %}{% set lvl = 1 %}{% endif %}{{ lvl }}\n", "may have set"},
		{"set from itself", renders, template + "{% set lvl = lvl + 1 %}{{ lvl }}\n", ""},
		{"set later", renders, template + "{% macro m() %}{{ lvl }}{% endmacro %}{% set lvl = 1 %}\n", "template's own"},
		{
			"includer's local",
			renders, template + "{% for lvl in [1] %}{% include 'b.j2' %}{% endfor %}\n-- templates/b.j2 --\n{{ lvl }}\n",
			"which this template may see",
		},
		{
			"other delimiters",
			`{template: {src: a.j2, dest: /a, variable_start_string: "[[", variable_end_string: "]]"}}`,
			template + "[[ lvl ]]\n", "other delimiters",
		},
		{"handed over", printing("{{ lookup('template', 'a.j2', template_vars=z) }}"), template + "{{ lvl }}\n", "template_vars"},
		{"not handed over", printing("{{ lookup('template', 'a.j2', template_vars=z) }}"), template + "{{ a }}\n", ""},
		{"broken template", renders, template + "{{ lvl }\n", "does not parse"},
		{"broken file", "", "-- group_vars/web.yml --\nlvl: [\n", "does not parse"},
		{"encrypted", "", vault, "is encrypted"},
		{"vault-names", "", vault + "-- .varmigrate.yaml --\nvault-names: [vault_*]\n", ""},
		{"vault-names has new", "", vault + "-- .varmigrate.yaml --\nvault-names: [dep*]\n", "may define depth"},
		{"absent role", `{include_role: {name: gone}}`, "", "was not found"},
		{
			"installed role", `{include_role: {name: r}}`,
			"-- roles/r/meta/.galaxy_install_info --\n-- roles/r/tasks/main.yml --\n- debug: var=lvl\n", "installed",
		},
		{"plugin", "", "-- action_plugins/a.py --\nprint(task_vars['lvl'])\n", "a plugin"},
		{"plugin has new", "", "-- action_plugins/a.py --\nprint(task_vars['depth'])\n", "as depth"},
		{"constructed", "", "-- inventory/c.yml --\nplugin: constructed\ngroups: {big: lvl > 1}\n", "inventory"},
		{"script", "", "-- run.sh --\nansible-playbook site.yml -e lvl=2\n", "run.sh:1:30"},
		{"document", "", "-- README.md --\nansible-playbook site.yml -e lvl=2\n", ""},
		{"file for -e", "", "-- ci/big.yml --\nlvl: 2\n", "-e @ci/big.yml"},
	} {
		t.Run(c.name, func(t *testing.T) { checkRefusal(t, c.tasks, c.files, c.want) })
	}
}

// checkRefusal renames lvl to depth, and wants a refusal with some text, or none if that is empty.
func checkRefusal(t *testing.T, tasks, files, want string) {
	t.Helper()
	x, options := open(t, tasks, files)
	renaming, err := refactor.Rename(x, "lvl", "depth", options)
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(renaming.Refusals)
	if !strings.Contains(got, want) || want == "" && got != "[]" {
		t.Errorf("the refusals are %s, want %q", got, want)
	}
}

func TestNamesThatAreNotFree(t *testing.T) {
	x, options := open(t, printing("{{ given }} {{ ansible_port }}")+", {package_facts: {}}", "")
	pairs := [][2]string{{"given", "depth"}, {"ansible_port", "depth"}}
	for _, name := range strings.Fields("lvl a-b no None class when range items item groups ansible_x packages") {
		pairs = append(pairs, [2]string{"lvl", name})
	}
	for _, pair := range pairs {
		if renaming, err := refactor.Rename(x, pair[0], pair[1], options); err != nil || len(renaming.Refusals) == 0 {
			t.Errorf("%s to %s is not refused (%v)", pair[0], pair[1], err)
		}
	}
}

func TestNameAt(t *testing.T) {
	x, _ := open(t, printing("{{ a.lvl }} {{ vars['lvl'] }}"), "")
	f := x.Loader.Load("site.yml")
	if name, _, ok := refactor.NameAt(x, f, strings.Index(f.Text, "lvl")); ok {
		t.Errorf("a mapping's key is taken for the variable %s", name)
	}
	start := strings.LastIndex(f.Text, "lvl")
	if name, at, _ := refactor.NameAt(x, f, start+len("lvl")); name != "lvl" || at.Start != start {
		t.Errorf("got %q at %d, want lvl at %d", name, at.Start, start)
	}
}
