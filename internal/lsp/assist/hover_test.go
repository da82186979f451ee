package assist_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/internal/ansible/eval"
	"github.com/varmigrate/varmigrate/internal/ansible/explain"
	"github.com/varmigrate/varmigrate/internal/lsp/assist"
)

const shop = `
-- inventory/hosts.ini --
[web]
web1
web2
[db]
db1 http_port=5432
[db:vars]
tier="{{ http_port }}"
-- inventory/group_vars/web.yml --
http_port: 8080
idle: {idle: 1}
-- site.yml --
- hosts: all
  vars:
    http_scheme: https
  roles: [app]
-- roles/app/defaults/main.yml --
http_port: 80
http_url: "{{ http_scheme }}://{{ inventory_hostname }}:{{ http_port }}"
-- roles/app/tasks/main.yml --
- name: probe
  template: {src: app.j2, dest: "/etc/{{ http_port }}"}
  when: not http_port > 1 or http_url | length == 2 and true
- command: "echo {{ item }} {{ ansible_hostname }} {{ group_names }} {{ nowhere }}"
  loop: [1, 2]
  register: echoed
  until: echoed.rc == 0
- set_fact:
    http_port: 1
  when: echoed is changed
- debug:
    msg: "{{ http_port }} {{ echoed }} {{ hostvars['db1'].tier }} {{ lookup('vars', 'http_scheme') }}"
  vars:
    http_own: 3
-- roles/app/templates/app.j2 --
{% for http_port in [1] %}{{ http_port }}{{ loop.index }}{% endfor %}
listen {{ http_port }} {{ http_url }} {{ 1 + 2 | abs }}
{% if ansible_check_mode %}{% set http_scheme = 1 %}{% endif %}{{ http_scheme }}
{% include 'part.j2' %}
-- roles/app/templates/part.j2 --
{{ tier }} {{ http_scheme }}
`

const (
	tasks    = "roles/app/tasks/main.yml"
	defaults = "roles/app/defaults/main.yml"
	template = "roles/app/templates/app.j2"
)

func TestHoverOnRead(t *testing.T) {
	markdown, covered := open(t, shop).hover(tasks, "/etc/{{ http‸_port")
	const want = `'http_port'

**On** group 'web' (2 hosts): '8080'
- From 'inventory/group_vars/web.yml:1' (inventory group_vars)
- Hides 'roles/app/defaults/main.yml:1' (role defaults): '80'; a lower level than inventory group_vars
- In the play at 'site.yml:1'

**On** 'db1': '5432'
- From 'inventory/hosts.ini:5' (inventory file host vars of 'db1')
- Hides 'roles/app/defaults/main.yml:1' (role defaults): '80'; a lower level than inventory file host vars
- In the play at 'site.yml:1'`
	if markdown != strings.ReplaceAll(want, "'", "`") || covered != "http_port" {
		t.Errorf("over %q:\n%s", covered, markdown)
	}
}

func TestHoverInEachKindOfPlace(t *testing.T) {
	p := open(t, shop)
	p.wantHover(template, "listen {{ ‸http_port", "`8080`", "`5432`", "!not certain")
	p.wantHover(template, "{{ ‸http_url", `"https://web1:8080"`, `"https://web2:8080"`, `"https://db1:5432"`)
	p.wantHover(template, "endif %}{{ ‸http_scheme", "not certain", "may have set it")
	p.wantHover("roles/app/templates/part.j2", "‸tier", "`web`", "no value", "`db1`", "5432")
	p.wantHover("roles/app/templates/part.j2", "‸http_scheme", "not certain", "leads to this template")
	p.wantHover(defaults, "‸http_port: 80", "first needs it", "`8080`", "Hides **this definition**")
	p.wantHover(defaults, "{{ ‸http_scheme", "first needs `http_url`", "group `all`", `"https"`, "play vars")
	p.wantHover("inventory/hosts.ini", "‸http_port=", "`db1`", "From **this definition**", "`web`")
	p.wantHover("inventory/hosts.ini", "{{ ‸http_port", "`5432`")
	p.wantHover("inventory/group_vars/web.yml", "‸idle:", "inventory alone", `{"idle": 1}`, "`db1`: no value")
	p.wantHover("inventory/group_vars/web.yml", "{‸idle")
	p.wantHover("site.yml", "‸http_scheme", `"https"`, "this definition")
	p.wantHover(tasks, "‸http_own", "`3`", "task vars")
	p.wantHover(tasks, "‸http_port: 1", "just after this task", "not certain", "this definition")
	p.wantHover(tasks, `msg: "{{ ‸http_port`, "not certain", "set_fact")
	p.wantHover(tasks, ".‸tier", "in `hostvars`", "`db1`")
	p.wantHover(tasks, "'‸http_scheme'", `"https"`)
	p.wantHover(tasks, "‸nowhere", "no value")
	p.wantHover(tasks, "‸probe")
	p.wantHover(template, "‸listen")
}

func TestShortAnswers(t *testing.T) {
	p := open(t, shop)
	p.wantHover(tasks, "‸item", "loop variable", "main.yml:4")
	p.wantHover(tasks, "‸ansible_hostname", "is a fact")
	p.wantHover(tasks, "‸group_names", "magic variable")
	p.wantHover(tasks, "register: ‸echoed", "registered", "main.yml:4")
	p.wantHover(tasks, "until: ‸echoed", "registered", "main.yml:4")
	p.wantHover(tasks, "{{ ‸echoed", "registered", "main.yml:4")
	p.wantHover(template, "%}{{ ‸http_port", "template's own", "`for` on line 1", "!8080")
	p.wantHover(template, "‸loop.index", "template's own")
}

func TestHoverInScopedSource(t *testing.T) {
	p := open(t, `
-- hosts.ini --
[web]
h1 port=1 motto=open
-- os.yml --
pkg: nginx
-- site.yml --
- hosts: all
  vars:
    port: 2
    db_password: hunter2hunter2
    motto: "{{= db_password | upper() }}"
    os: "{{= lookup('vars_file', 'os.yml') }}"
  tasks:
    - debug:
        msg: "{{= Play.port }} {{= port }} {{= Play.motto }} {{= Play.os.pkg }} {{= 1 + 2 * 3 }}"
`)
	p.wantHover("site.yml", "Play.‸port", "`h1`: `2`")
	p.wantHover("site.yml", "{{= ‸port", "`h1`: `1`", "the scope Play comes after Host")
	p.wantHover("site.yml", "Play.‸motto", "(masked)", "!HUNTER", "!hunter")
	p.wantHover("site.yml", "os.‸pkg", `"nginx"`)
	p.wantHover("os.yml", "‸pkg", `"nginx"`, "this definition")
	p.wantHover("site.yml", "1 ‸+", "In expr", "1 + (2 * 3)")
	p.wantNames("site.yml", `    - debug: {msg: "{{= Host.‸`, "motto port facts")
	p.wantNames("site.yml", `    - debug: {msg: "{{= Play.os.‸`, "pkg")
	p.wantNames("site.yml", `    - debug: {msg: "{{= Pl‸`, "Play")
	p.wantNames("site.yml", `    - debug: {msg: "{{ Host.‸`, "")
}

func TestHoverFoldsPlaysAndInventories(t *testing.T) {
	p := open(t, `
-- inventories/prod/hosts --
[web]
p1
-- inventories/test/hosts --
[web]
t1 size=9
-- site.yml --
- {hosts: web, roles: [app]}
- {hosts: web, roles: [app]}
- {hosts: web, roles: [app], vars: {size: 2}}
-- roles/app/defaults/main.yml --
size: 1
-- roles/app/tasks/main.yml --
- debug: var=size
`)
	p.wantHover(tasks, "=‸size",
		"`p1` of `inventories/prod", "`1`", "plays at `site.yml:1`, `site.yml:2`\n",
		"`p1` of", "; `t1` of", "`2`", "for some", "play at `site.yml:3`",
		"`t1` of", "`9`")
}

func TestHoverMasksSecrets(t *testing.T) {
	p := open(t, `
-- hosts.ini --
[web]
h1
-- group_vars/all.yml --
db_password: hunter2weak
db: {port: 5432, password: hunter2inner, dsn: "x{{ db_password }}"}
encoded: "{{ db_password | b64encode }}"
url: postgres://app:hunter2url@db/app
quiet_one: hunter2quiet
broken: "{{ {}[db_password] }}"
late: "hunter2late{{ ansible_hostname }}"
-- group_vars/web.yml --
db_password: hunter2strong
-- site.yml --
- hosts: all
  tasks:
    - command: "login {{ quiet_one }} {{ late }}"
      no_log: true
`)
	for _, name := range []string{"db_password", "db", "encoded", "url", "quiet_one", "late"} {
		p.wantHover("group_vars/all.yml", "‸"+name+":", "(masked)", "!hunter2", "!aHVudGVy")
	}
	p.wantHover("group_vars/all.yml", "‸db:", "5432")
	p.wantHover("group_vars/all.yml", "‸broken", "no value", "!hunter2")
	for _, item := range p.complete("group_vars/all.yml", `next: "{{ ‸`) {
		if strings.Contains(item.Detail, "hunter2") {
			t.Errorf("the completion has %+v", item)
		}
	}
}

func TestHoverKeepsTextAsText(t *testing.T) {
	p := open(t, "-- site.yml --\n- hosts: localhost\n  vars:\n"+
		"    odd: \"a``b\\n<img> [x](y)\"\n"+
		"    failing: \"{{ {}['<b>[x](y)'] }}\"\n"+
		"    long: "+strings.Repeat("é", 1000)+"\n")
	p.wantHover("site.yml", "‸odd", "```\"a``b\\n<img> [x](y)\"```")
	p.wantHover("site.yml", "‸failing", "no value", "`'<b>[x](y)'`")
	p.wantHover("site.yml", "‸long", "more characters)", "!"+strings.Repeat("é", 500))
}

func TestHoverOnAThousandHosts(t *testing.T) {
	p := open(t, `
-- hosts.ini --
[web]
web[0001:1000]
-- site.yml --
- hosts: all
  vars: {port: 80, own: "{{ inventory_hostname }}"}
`)
	p.wantHover("site.yml", "‸port", "(1000 hosts): `80`", "!Not asked")
	p.wantHover("site.yml", "‸own", `"web0001"`, "42 more answers", "Not asked: 950 more hosts")
}

func TestHoverOnATaskThatRunsSeveralTimes(t *testing.T) {
	p := open(t, `
-- site.yml --
- hosts: localhost
  tasks:
    - {include_tasks: few.yml, vars: {size: 1}}
    - {include_tasks: few.yml, vars: {size: 2}}
    - {include_tasks: few.yml, vars: {size: 3}, when: false}
`+strings.Repeat("    - import_tasks: many.yml\n", 70)+`
  vars: {size: 0}
-- few.yml --
- debug: var=size
-- many.yml --
- debug: var=size
`)
	p.wantHover("few.yml", "‸size", "`1` (not certain)", "more than once", "`2` (not certain)", "!`3`")
	p.wantHover("many.yml", "‸size", "`0` (not certain)", "70 times, of which 64 were asked")
}

func TestHoverOnKeywordsThatAreNotEvaluatedInPlace(t *testing.T) {
	p := open(t, `
-- site.yml --
- hosts: "{{ target }}"
  vars: {target: localhost}
  tasks:
    - when: target == 'a'
      block:
        - include_tasks: inner.yml
          loop: [[1], [2]]
-- inner.yml --
- ping:
  loop: "{{ item }}"
`)
	p.wantHover("site.yml", "{{ ‸target", "not certain", "for no host")
	p.wantHover("site.yml", "when: ‸target", "at the first task that this applies to", `"localhost"`)
	p.wantHover("inner.yml", "‸item", "loop at `site.yml:6`.")
}

func TestReuseChangesNoHover(t *testing.T) {
	p := open(t, shop)
	for _, marked := range []string{"listen {{ ‸http_port", "{{ ‸http_url"} {
		reused, _ := p.hover(template, marked)
		eval.WithoutReuse(func() {
			afresh, _ := project{t, p.analysis, assist.New()}.hover(template, marked)
			if afresh != reused {
				t.Errorf("with reuse:\n%s\nwithout:\n%s", reused, afresh)
			}
		})
	}
}

func TestHoverIsCancelled(t *testing.T) {
	p := open(t, shop)
	snapshot := p.snapshot()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := p.assistant.Hover(ctx, snapshot, defaults, 0); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestEveryOffsetCanBeAsked(t *testing.T) {
	p := open(t, strings.ReplaceAll(shop, "listen", "é\r\n"))
	snapshot := p.snapshot()
	for _, path := range []string{tasks, template, defaults, "inventory/hosts.ini"} {
		text := snapshot.File(path).Text
		for offset := range len(text) + 1 {
			hover, err := p.assistant.Hover(t.Context(), snapshot, path, offset)
			if err != nil || hover != nil && (offset < hover.Start || offset > hover.End) {
				t.Errorf("%s at %d: %+v, %v", path, offset, hover, err)
			}
			found, err := p.assistant.Complete(t.Context(), snapshot, path, text, offset)
			if err != nil || found != nil && (offset < found.Start || offset > found.End) {
				t.Errorf("%s at %d: %+v, %v", path, offset, found, err)
			}
		}
	}
}

// TestHoverAgreesWithExplain goes through the cases whose answers were recorded from Ansible.
func TestHoverAgreesWithExplain(t *testing.T) {
	paths, _ := filepath.Glob("../../ansible/explain/testdata/*.txtar")
	compared := 0
	for _, path := range paths {
		archive, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if strings.Contains(string(archive), "-- args --") { // an editor gives no flags
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			p := open(t, string(archive))
			file, marked := probeIn(string(archive))
			markdown, _ := p.hover(file, marked)
			result, err := explain.Ask(explain.Question{Ref: "x", Playbook: "site.yml", Task: "probe"})
			if err != nil {
				t.Fatal(err)
			}
			for _, answer := range result.Answers {
				want := ": `" + answer.Shown() + "`"
				if !answer.Certain {
					want += " (not certain)"
				}
				if answer.Winner == nil || answer.Error != "" || answer.Unresolved {
					continue
				}
				compared++
				want += fmt.Sprintf("\n- From `%s:%d`", answer.Winner.File, answer.Winner.Line)
				if !strings.Contains(markdown, want) && !strings.Contains(markdown, "Only a run") {
					t.Errorf("lacks %s:\n%s", want, markdown)
				}
			}
		})
	}
	if compared < 50 {
		t.Errorf("only %d answers were compared", compared)
	}
}

// probeIn finds the read of x in the task named probe.
func probeIn(archive string) (file, marked string) {
	before, after, _ := strings.Cut(archive, "name: probe")
	upToRead, _, _ := strings.Cut(after, "var: x")
	file, _, _ = strings.Cut(before[strings.LastIndex(before, "\n-- ")+len("\n-- "):], " --")
	return file, "name: probe" + upToRead + "var: " + cursor + "x"
}
