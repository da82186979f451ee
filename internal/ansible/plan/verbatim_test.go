package plan_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/migrate"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

const (
	page     = "roles/web/templates/app/page.j2"
	other    = "roles/web/templates/other.j2"
	tasks    = "roles/web/tasks/main.yml"
	defaults = "roles/web/defaults/main.yml"
	outer    = "roles/web/templates/outer.j2"

	brackets = `variable_start_string: "[[", variable_end_string: "]]"`
	header   = "#jinja2: variable_start_string:'[[', variable_end_string:']]'\n"
	render   = "- template: {src: app/page.j2}\n"
)

type files = map[string]string

func copying(src, rest string) files {
	return files{tasks: `- copy: {src: "` + src + `"}` + "\n  " + rest}
}

func printing(expression string) files {
	return files{tasks: `- debug: {msg: "{{ ` + expression + ` }}"}`}
}

func playWith(keywords string) files {
	return files{tasks: render, "site.yml": "- hosts: all\n  " + keywords}
}

func (use expectation) check(t *testing.T, cases map[string]files) {
	for name, given := range cases {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			all := files{"site.yml": "- {hosts: all, roles: [web]}", page: "{{ title|d(1) }}", other: "{{ a }}"}
			maps.Copy(all, given)
			for path, text := range all {
				write(t, filepath.Join(dir, path), text+"\n")
			}
			use.require(t, dir, "in Jinja")
			// compile asks the migrated project, and must get the same answer.
			options := migrate.Options{Expressions: true, Names: true, Set: true, Loads: true, Roles: true}
			options.Wanted = func(*varfile.File) bool { return true }
			for f, edited := range migrate.Plan(open(t, dir), options).Edited {
				write(t, f.Abs, edited.Text)
			}
			use.require(t, dir, "in expr")
		})
	}
}

// An expectation is the answer for page. The template beside it must stay one.
type expectation plan.TextUse

func (use expectation) require(t *testing.T, dir, language string) {
	t.Helper()
	project := open(t, dir)
	found := plan.VerbatimOf(project)
	for path, want := range map[string]plan.TextUse{page: plan.TextUse(use), other: 0} {
		if got := found[project.Loader.Load(filepath.Join(dir, path))]; got != want {
			t.Errorf("%s, the use of %s is %d, want %d", language, path, got, want)
		}
	}
}

func open(t *testing.T, dir string) *ansible.Project {
	t.Helper()
	project, err := ansible.Open(dir, ansible.Options{})
	if err != nil || len(project.Problems()) > 0 {
		t.Fatal(err, project.Problems())
	}
	return project
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestCopiedFilesAreText(t *testing.T) {
	const item = "{{ item }}"
	expectation(plan.OnlyText).check(t, map[string]files{
		"copy":            copying("templates/app/page.j2", ""),
		"from files":      copying("../templates/app/page.j2", ""),
		"folder":          copying("{{ role_path }}/templates/app/", ""),
		"key=value":       {tasks: "- copy: src=templates/app/page.j2 dest=a"},
		"script":          {tasks: "- script: templates/app/page.j2 --now"},
		"script's cmd":    {tasks: "- script: {cmd: templates/app/page.j2 --now}"},
		"assemble":        {tasks: "- assemble: {src: templates/app, remote_src: false}"},
		"unarchive":       {tasks: "- unarchive: {src: templates/app/page.j2}"},
		"synchronize":     {tasks: "- ansible.posix.synchronize: {src: templates/app}"},
		"slurp":           {tasks: `- local_action: slurp src={{ role_path }}/templates/app/page.j2`},
		"shell":           {tasks: `- shell: cat {{ role_path }}/templates/app/*.j2 | wc`},
		"args":            {tasks: "- copy:\n  args: {src: templates/app/page.j2}"},
		"args in a value": {tasks: "- copy:\n  args: '{{ given }}'", defaults: "given: {src: templates/app/page.j2}"},
		"module_defaults": {tasks: "- copy: {dest: a}\n  module_defaults: {copy: {src: templates/app/page.j2}}"},
		"with_fileglob":   copying(item, "with_fileglob: ['templates/app/p?g[a-z].*']"),
		"with_filetree":   copying("{{ item.src }}", "with_community.general.filetree: ../templates/app"),
		"first_found":     copying(item, "with_first_found: [{files: [none, page.j2], paths: [templates/app]}]"),
		"loop":            copying("templates/app/{{ item.name }}", "loop: [{name: page.j2, not: ../other.j2}]"),
		"with_dict":       copying("templates/app/{{ item.key }}", "with_dict: {page.j2: 1}"),
		"query":           copying(item, `loop: "{{ q('fileglob', role_path ~ '/templates/app/*') | sort }}"`),
		"fileglob filter": copying(item, `loop: "{{ (role_path + '/templates/app/*') | fileglob }}"`),
		"path_join":       copying("{{ [role_path, 'templates', 'app'] | path_join }}", ""),
		"format":          copying("{{ '%s/templates/app' | format(role_path) }}", ""),
		"a choice":        copying("{{ 'none' if a else b | default('templates/app/page.j2') }}", ""),
		"an alias":        {tasks: "- {debug: {msg: &name templates/app/page.j2}}\n- {command: {cmd: *name}}"},
		"task vars":       copying("{{ name }}", "vars: {name: templates/app/page.j2}"),
		"a list in defaults": {
			tasks:    `- {copy: {src: "{{ dir }}/{{ item }}"}, loop: "{{ pages + more }}"}`,
			defaults: "dir: '{{ role_path }}/templates/app'\npages: []\nmore: [page.j2]",
		},
		"an include's loop": {
			tasks:                     "- {include_tasks: one.yml, loop: [page.j2], loop_control: {loop_var: name}}",
			"roles/web/tasks/one.yml": `- copy: {src: "templates/app/{{ name }}"}`,
		},
		"set_fact": {tasks: `- set_fact: {name: "templates/app/{{ item }}"}
  loop: [page.j2]
- copy: {src: "{{ name }}"}`},
		"find": {tasks: `- {find: {paths: "{{ role_path }}/templates/app"}, register: found}
- {copy: {src: "{{ item }}"}, loop: "{{ found.files | map(attribute='path') }}"}`},
		"vars_files": {
			"site.yml":  `- {hosts: all, vars_files: [names.yml], tasks: [{copy: {src: "{{ source }}"}}]}`,
			"names.yml": "source: " + page,
			tasks:       "[]",
		},
	})
}

func TestFilesThatALookupReadsAreText(t *testing.T) {
	const read = `"{{ lookup('file', 'templates/app/page.j2') }}"`
	expectation(plan.OnlyText).check(t, map[string]files{
		"with_file":   {tasks: "- {debug: {var: item}, with_file: [templates/app/page.j2]}"},
		"second term": printing("query('ansible.builtin.file', 'none', 'templates/app/page.j2', errors='ignore')"),
		"of a glob":   printing("q('file', *q('fileglob', 'templates/app/*'))"),
		"pipe":        printing("lookup('pipe', 'cat ' ~ role_path ~ '/templates/app/page.j2')"),
		"condition":   {tasks: "- {ping: {}, when: \"lookup('file', 'templates/app/page.j2') == a\"}"},
		"defaults":    {tasks: "[]", defaults: "text: " + read},
		"group_vars":  {tasks: "- debug: {var: text}", "group_vars/all.yml": "text: " + read},
		"play vars": {
			tasks:      "- debug: {var: text}",
			"site.yml": "- {hosts: all, roles: [web], vars: {text: " + read + "}}",
		},
		"a template": {
			tasks: "[]",
			outer: "{% for name in ['page.j2'] %}{{ lookup('file', 'templates/app/' ~ name) }}{% endfor %}",
		},
		"the settings":    {tasks: "[]", ".varmigrate.yaml": "verbatim: [roles/web/templates/app]"},
		"Argo's manifest": {tasks: "[]", page: "args: ['{{=inputs.parameters.message}}']"},
	})
}

func TestOtherDelimitersMakeBracesText(t *testing.T) {
	const moduleDefaults = "module_defaults: {ansible.builtin.template: {" + brackets + "}}"
	const include = "{% include 'app/page.j2' %}"
	expectation(plan.OnlyText).check(t, map[string]files{
		"options":         {tasks: "- template: {src: app/page.j2, " + brackets + "}"},
		"args":            {tasks: render + "  args: {" + brackets + "}"},
		"args in a value": {tasks: render + "  args: '{{ given }}'", defaults: "given: {" + brackets + "}"},
		"a loop":          {tasks: `- {template: {src: "{{ item }}", ` + brackets + "}, loop: [app/page.j2]}"},
		"on the task":     {tasks: render + "  " + moduleDefaults},
		"on a block":      {tasks: "- " + moduleDefaults + "\n  block:\n  " + render},
		"on the play":     playWith("roles: [web]\n  " + moduleDefaults),
		"on a role":       playWith("roles: [{role: web, " + moduleDefaults + "}]"),
		"on an import":    playWith("tasks: [{import_role: {name: web}, " + moduleDefaults + "}]"),
		"applied":         playWith("tasks: [{include_role: {name: web, apply: {" + moduleDefaults + "}}}]"),
		"an action group": playWith("roles: [web]\n  module_defaults: [{group/a.b.c: {" + brackets + "}}]"),
		"k8s":             {tasks: "- kubernetes.core.k8s: {template: [{path: app/page.j2, " + brackets + "}]}"},
		"lookup":          printing("lookup('template', 'app/page.j2', variable_start_string='[[')"),
		"spread options":  printing("lookup('template', 'app/page.j2', **{'variable_start_string': '[['})"),
		"header":          {tasks: render, page: header + "{{= a }}"},
		"included":        {tasks: "- template: {src: outer.j2, " + brackets + "}", outer: "{{ not Jinja ! " + include},
		"under a header":  {tasks: "[]", outer: header + "{% from 'app/page.j2' import m %}"},
		"other statements": {
			tasks: `- template: {src: outer.j2, block_start_string: "<%", block_end_string: "%>"}`,
			outer: "<% set name = 'page' %><% include 'app/' ~ name ~ '.j2' %>{% include 'other.j2' %}",
		},
	})
}

func TestFilesWithTwoUsesOrInDoubt(t *testing.T) {
	expectation(plan.AlsoText).check(t, map[string]files{
		"copied and rendered": {tasks: render + "- copy: {src: templates/app/page.j2}"},
		"copied and included": {
			tasks: "- template: {src: outer.j2}\n- copy: {src: templates/app/page.j2}",
			outer: "{% include 'app/page.j2' %}",
		},
		"a computed name":    copying("templates/app/{{ unknown }}", ""),
		"a computed folder":  copying("{{ unknown }}/templates/app/page.j2", ""),
		"an unknown module":  {tasks: `- a.b.c: {values: ["{{ role_path }}/templates/app/page.j2"]}`},
		"unknown delimiters": {tasks: `- template: {src: app/page.j2, variable_start_string: "{{ unknown }}"}`},
		"other comments":     {tasks: `- template: {src: app/page.j2, comment_start_string: "<#"}`},
	})
}

func TestOtherFilesStayTemplates(t *testing.T) {
	expectation(0).check(t, map[string]files{
		"not named":            {tasks: "[]"},
		"rendered":             {tasks: render},
		"rendered by a glob":   {tasks: `- {template: {src: "{{ item }}"}, with_fileglob: [templates/app/*]}`},
		"any file":             copying("{{ unknown }}", ""),
		"a file of files":      copying("app/page.j2", ""),
		"on the target":        {tasks: "- copy: {src: templates/app/page.j2, remote_src: true}"},
		"a folder above":       {tasks: `- synchronize: {src: "{{ playbook_dir | dirname }}"}`},
		"stock delimiters":     {tasks: `- template: {src: app/page.j2, variable_start_string: !unsafe "{{"}`},
		"another's defaults":   playWith("roles: [web]\n  module_defaults: {win_template: {" + brackets + "}}"),
		"a header of spaces":   {tasks: render, page: "#jinja2: trim_blocks: False\n{{ a }}"},
		"a variable in itself": {tasks: `- copy: {src: "{{ a.b }}"}`, defaults: `a: {b: "{{ a.b }}{{ a.b }}"}`},
		"a local action": {
			tasks:                     `- merge: {src: "{{ role_path }}/templates/app/page.j2"}`,
			"action_plugins/merge.py": "",
		},
	})
}

func TestAValueWithItsOwnDelimitersIsNoSite(t *testing.T) {
	dir := t.TempDir()
	value := strings.ReplaceAll(header, "\n", `\n`) + "{{= a }}"
	write(t, filepath.Join(dir, "site.yml"), `- {hosts: all, vars: {text: "`+value+`"}}`)
	if open(t, dir).HoldsScopedSource() {
		t.Error("the braces of the value are taken for a tag")
	}
}

// Without a memory of what each name gave, this takes 4^40 steps.
func TestVariablesThatFanOut(t *testing.T) {
	chain := "- set_fact: {v0: templates/app/page.j2}\n"
	for i := range 40 {
		read := fmt.Sprintf("'{{ v%d }}'", i)
		chain += strings.Repeat(fmt.Sprintf("- set_fact: {v%d: [%s, %[2]s]}\n", i+1, read), 2)
	}
	chain += `- {copy: {src: "{{ item }}"}, loop: "{{ v40 | flatten }}"}`
	expectation(plan.OnlyText).check(t, map[string]files{"set_fact": {tasks: chain}})
}
