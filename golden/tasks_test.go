package golden_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/golden"
)

func someHosts(hosts []string) string {
	if len(hosts) > 3 {
		return fmt.Sprint(len(hosts))
	}
	return strings.Join(hosts, ",")
}

// effects gives the tasks of a report, and its files by the lines that differ.
func effects(report *golden.Report) (lines []string) {
	for _, task := range report.Tasks {
		lines = append(lines,
			fmt.Sprintf("%s %s: %s -> %s on %s", task.Name, task.Argument, task.Before, task.After, someHosts(task.Hosts)))
	}
	for _, file := range report.Files {
		differing := slices.DeleteFunc(strings.Split(strings.TrimSpace(file.Diff), "\n"), func(line string) bool {
			return !strings.HasPrefix(line, "+") && !strings.HasPrefix(line, "-")
		})
		lines = append(lines,
			fmt.Sprintf("%s %s on %s: %s", file.Dest, file.Status, someHosts(file.Hosts), strings.Join(differing, "|")))
	}
	return lines
}

const (
	inTasks    = "-- roles/web/tasks/main.yml --\n"
	inHandlers = "-- roles/web/handlers/main.yml --\n"
	inDefaults = "-- roles/web/defaults/main.yml --\n"
	inTemplate = "-- roles/web/templates/a.j2 --\n"

	taskA    = "- {name: A, file: {path: /a, mode: '0600'}}\n"
	taskB    = "- {name: B, command: b}\n"
	taskC    = "- {name: C, command: c, register: out}\n"
	renders  = "- {name: T, template: {src: a.j2, dest: /etc/a}}\n"
	restarts = inHandlers + "- {name: restart, service: {name: a, state: restarted}}\n"
)

type effectCase struct {
	files, edit string
	want        []string
}

func testEffects(t *testing.T, cases map[string]effectCase) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			start(t, site+c.files)
			write(t, c.edit)
			if got := effects(check(t)); !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestTaskChanges(t *testing.T) {
	testEffects(t, map[string]effectCase{
		"an argument from a variable": {
			inDefaults + "m: '0600'\n" + inTasks + "- {name: A, file: {path: /a, mode: '{{ m }}'}}",
			"-- host_vars/w3.yml --\nm: '0644'",
			[]string{`A mode: "0600" -> "0644" on w3`},
		},
		"a keyword of the play": {
			inTasks + taskB,
			"-- site.yml --\n- {name: Web, hosts: web, become: true, roles: [web]}",
			[]string{"B (become): (not set) -> true on 9"},
		},
		"a role that several playbooks run": {
			inTasks + taskB + "-- more.yml --\n- {hosts: all, roles: [web]}\n- {hosts: db, roles: [web]}",
			inTasks + "- {name: B, command: bb}",
			[]string{`B cmd: "b" -> "bb" on 10`},
		},
		"the second use of a role": {
			inTasks + "- {name: B, command: '{{ n }}'}\n" +
				"-- site.yml --\n- {hosts: db, roles: [{role: web, n: a}, {role: web, n: b}]}",
			"-- site.yml --\n- {hosts: db, roles: [{role: web, n: a}, {role: web, n: c}]}",
			[]string{`B cmd: "b" -> "c" on d1`},
		},
		"it stops on one host": {
			inTasks + "- {name: B, command: b, when: wanted | default(true)}",
			"-- host_vars/w2.yml --\nwanted: false",
			[]string{"B (runs): yes -> no on w2"},
		},
		"added and removed": {
			inTasks + taskA + taskB,
			inTasks + taskB + taskC,
			[]string{
				"A (runs): yes -> (no such task) on 9",
				"C (runs): (no such task) -> yes on 9",
				`C cmd: (no such task) -> "c" on 9`,
			},
		},
		"reordered": {
			inTasks + taskA + taskB + taskC,
			inTasks + taskC + taskA + taskB,
			[]string{`C (order): after "A" -> before "A" on 9`},
		},
		"another open condition": {
			inTasks + taskC + "- {name: B, command: b, when: out.rc == 0}",
			inTasks + taskC + "- {name: B, command: b, when: out.rc == 1}",
			[]string{"B (runs): if out.rc == 0 -> if out.rc == 1 on 9"},
		},
		"a handler is no longer notified": {
			restarts + inTasks + "- {name: B, command: b, notify: restart}",
			inTasks + taskB,
			[]string{"restart (runs): if notified -> no on 9", `B (notify): "restart" -> (not set) on 9`},
		},
		"an item of a loop": {
			inTasks + "- {name: L, command: '{{ item }}', loop: [a, b, c]}",
			inTasks + "- {name: L, command: '{{ item }}', loop: [a, x, b, c]}",
			[]string{`L cmd: …, (no such round), … -> …, "x", … on 9`},
		},
		"renamed and changed": {
			inTasks + taskA + taskB,
			inTasks + "- {name: New, file: {path: /a, mode: '0644'}}\n" + taskB,
			[]string{`New mode: "0600" -> "0644" on 9`},
		},
		"one of two without a name": {
			inTasks + "- command: a\n- command: b",
			inTasks + "- command: a\n- command: c",
			[]string{`command cmd: "b" -> "c" on 9`},
		},
		"another module": {
			inTasks + taskB,
			inTasks + "- {name: B, shell: b}",
			[]string{"B (module): command -> shell on 9"},
		},
		"an argument with the host's name": {
			inTasks + "- {name: B, command: 'a {{ inventory_hostname }}'}",
			inTasks + "- {name: B, command: 'b {{ inventory_hostname }}'}",
			[]string{`B cmd: "a «inventory_hostname»" -> "b «inventory_hostname»" on 9`},
		},
	})
}

func TestWhatIsNoChangeToTasks(t *testing.T) {
	const open = "- {name: B, command: 'b {{ out.stdout | trim }}', when: out.rc > 0 and not x, changed_when: not x}\n"
	const openInExpr = "- name: B\n  command: 'b {{= trim(out.stdout) }}'\n" +
		"  when: '{{= out.rc > 0 && !x }}'\n  changed_when: '{{= !x }}'\n"
	testEffects(t, map[string]effectCase{
		"moved lines": {files: inTasks + taskC + taskA, edit: inTasks + "# why\n\n" + taskC + "\n" + taskA},
		"a new name":  {files: inTasks + taskA + taskB, edit: inTasks + taskA + "- {name: New, command: b}"},
		"another file": {
			files: inTasks + taskA + taskB,
			edit:  inTasks + taskA + "- include_tasks: b.yml\n-- roles/web/tasks/b.yml --\n" + taskB,
		},
		"another role": {
			files: inTasks + taskA + taskB,
			edit:  inTasks + taskA + "- import_role: {name: b}\n-- roles/b/tasks/main.yml --\n" + taskB,
		},
		"a condition moves to a block": {
			files: inTasks + taskC + "- {name: B, command: b, when: out.rc == 0}",
			edit:  inTasks + taskC + "- {block: [{name: B, command: b}], when: out.rc == 0}",
		},
		"one task becomes two for different hosts": {
			files: inTasks + taskB,
			edit: inTasks + "- {command: b, when: inventory_hostname == 'w1'}\n" +
				"- {command: b, when: inventory_hostname != 'w1'}",
		},
		"omit in its scope": {
			files: inTasks + "- {file: {path: /a, mode: '{{ m | default(omit) }}'}}",
			edit:  inTasks + "- {file: {path: /a, mode: '{{= default(m, Ansible.omit) }}'}}",
		},
		"expr for Jinja": {
			files: inDefaults + "x: false\n" + inTasks + taskC + open,
			edit:  inTasks + taskC + openInExpr,
		},
	})
}

func TestFileChanges(t *testing.T) {
	testEffects(t, map[string]effectCase{
		"hosts that differ in other lines": {
			inTasks + renders + inTemplate + "name {{ inventory_hostname | upper }}\nport 1\n",
			inTemplate + "name {{ inventory_hostname | upper }}\nport 2\n",
			[]string{"/etc/a changed on 9: -port 1|+port 2"},
		},
		"a new line with the host's name": {
			inTasks + renders + inTemplate + "port 1\n",
			inTemplate + "port 1\nname {{ inventory_hostname }}\n",
			[]string{"/etc/a changed on 9: +name «inventory_hostname»"},
		},
		"one host's own value": {
			inTasks + renders + inTemplate + "{{ ip }}\n" +
				"-- hosts.ini --\n[web]\na ip=1.1.1.1\nb ip=1.1.1.2\nc ip=1.1.1.3\nd ip=1.1.1.4\ne ip=1.1.1.5",
			"-- hosts.ini --\n[web]\na ip=1.1.1.1\nb ip=1.1.1.2\nc ip=1.1.1.9\nd ip=1.1.1.4\ne ip=1.1.1.5",
			[]string{"/etc/a changed on c: -1.1.1.3|+1.1.1.9"},
		},
		"an unknown part": {
			inTasks + renders + inTemplate + "listen {{ ansible_fqdn }}\n",
			inTemplate + "listen {{ ansible_hostname }}\n",
			[]string{"/etc/a changed on 9: -listen «unknown: ansible_fqdn»|+listen «unknown: ansible_hostname»"},
		},
		"a secret": {
			inDefaults + "db_password: one\n" + inTasks + renders + inTemplate + "login {{ db_password }}\n",
			inDefaults + "db_password: two\n",
			[]string{"/etc/a changed on 9: -login (masked)|+login (masked)"},
		},
		"a secret that was not masked before": {
			inDefaults + "pin: one\n" + inTasks + renders + inTemplate + "login {{ pin }}\n",
			inDefaults + "pin: two\n-- .varmigrate.yaml --\ngolden: {mask: [pin]}",
			[]string{"/etc/a changed on 9: -login (masked)|+login (masked)"},
		},
		"it appears": {
			inTasks + taskB + inTemplate + "a\n",
			inTasks + taskB + renders,
			[]string{
				"T (runs): (no such task) -> yes on 9",
				`T dest: (no such task) -> "/etc/a" on 9`,
				`T src: (no such task) -> "a.j2" on 9`,
				"/etc/a added on 9: +a",
			},
		},
		"it vanishes on one host": {
			inTasks + "- {name: T, copy: {content: a, dest: /a}, when: wanted | default(true)}",
			"-- host_vars/w2.yml --\nwanted: false",
			[]string{"T (runs): yes -> no on w2", "/a removed on w2: -a"},
		},
	})
}

const rendering = site + inTasks + renders + inTemplate + "# a line of its own\n1\n2\n3\n4\n{{ inventory_hostname }}\n" +
	"{{ group_names }}\n{{ playbook_dir }}\n"

func TestEachTextIsStoredOnce(t *testing.T) {
	files := func(hosts int) string {
		return rendering + fmt.Sprintf("-- hosts.ini --\n[web]\nw[1:%d]\n[db]\nd1\n", hosts) +
			"-- more.yml --\n- {hosts: all, roles: [web]}\n- {hosts: db, roles: [web]}"
	}
	few := joined(start(t, files(100)))
	many := joined(start(t, files(900)))
	if len(few) != len(many) || strings.Count(many, "a line of its own") != 1 {
		t.Errorf("got\n%s\nand\n%s", few, many)
	}
}

func TestRenderedFilesAreTheSameAnywhere(t *testing.T) {
	first := start(t, rendering)
	if second := start(t, rendering); !maps.Equal(first, second) || strings.Contains(joined(first), os.TempDir()) {
		t.Errorf("got\n%s\nand\n%s", joined(first), joined(second))
	}
}

func TestATemplateThatBecomesPrivateIsNotShown(t *testing.T) {
	start(t, site+inTasks+renders+inTemplate+"HUSH\n")
	write(t, "-- .gitignore --\na.j2\n")
	if report := check(t); !report.Differs() || strings.Contains(fmt.Sprintf("%+v", report), "HUSH") {
		t.Errorf("%+v", report)
	}
	if stored := joined(update(t)); strings.Contains(stored, "HUSH") {
		t.Errorf("got\n%s", stored)
	}
}
