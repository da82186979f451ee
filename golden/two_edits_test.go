package golden_test

import (
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/golden"
)

const defaultsFile = "roles/web/defaults/main.yml"

// commitIdleTasks adds tasks that no host runs, or whose conditions only a run can decide.
func commitIdleTasks(t *testing.T) {
	t.Helper()
	commitReadFiles(t)
	edit{tasksFile, "", `- name: idle
  copy: {content: one, dest: /etc/idle, mode: "0400"}
  when: port == 1
- name: idle block
  become: false
  when: port == 1
  block:
    - name: inner
      command: echo inner
- name: idle fact
  set_fact: {port: 3}
  when: inventory_hostname == 'h2'
- name: open
  command: echo open
  when: ansible_facts.cores > least
  vars: {least: 2}
- name: rounds
  command: echo {{ item.word }}
  when: ansible_facts.cores > item.least
  loop: [{word: up, least: 5}]
- name: tell
  command: echo tell
  notify: restart
- name: drop
  copy: {src: other, dest: /srv/incoming}
`}.make(t)
	edit{"roles/web/handlers/main.yml", "", "- name: restart\n  command: echo again\n"}.make(t)
	must(golden.Update(t.Context(), []string{"."}, golden.Options{}))
	runGit(t, "add .")
	runGit(t, "commit -q -m second")
}

func TestOneEditDoesNotHideAnother(t *testing.T) {
	commitIdleTasks(t)
	newPort := edit{defaultsFile, "80", "8080"}
	newText := edit{templateFile, "first", "start"}
	for _, test := range []struct {
		reason        string
		hidden, shown edit
	}{
		{"port changed", edit{"group_vars/absent.yml", "81", "82"}, newPort},
		{"other changed", edit{"group_vars/absent.yml", "", "other: 1\n"}, edit{"inventory/hosts", "", "h2\n"}},
		{"branch", edit{templateFile, "unused text", "other text"}, newPort},
		{"branch", edit{templateFile, "unused text", "port"}, newPort},
		{"branch", edit{templateFile, "{% else %}\nunused text\n", ""}, newText},
		{"dest changed in task idle", edit{tasksFile, "/etc/idle", "/etc/busy"}, newText},
		{"mode changed in task idle", edit{tasksFile, "0400", "0777"}, edit{defaultsFile, "", "mode: 1\n"}},
		{"port changed in task idle fact", edit{tasksFile, "port: 3", "port: 4"}, newPort},
		{
			"become changed in block",
			edit{tasksFile, "become: false", "become: true"},
			edit{tasksFile, "  tags:", "  become: true\n  tags:"},
		},
		{"vars changed in task open", edit{tasksFile, "least: 2", "least: 3"}, newText},
		{"vars changed in task open", edit{tasksFile, "least: 2", "least: 3"}, edit{tasksFile, "echo open", "echo wide"}},
		{"loop changed in task rounds", edit{tasksFile, "least: 5", "least: 6"}, edit{tasksFile, "word: up", "word: on"}},
		{"serial changed", edit{"site.yml", "serial: 1", "serial: 2"}, edit{defaultsFile, "", "serial: 1\n"}},
		{"hosts changed", edit{"site.yml", "nobody", "anybody"}, edit{"site.yml", "hosts: h1", "hosts: localhost"}},
		{"role db is gone", edit{"site.yml", "[db]", "[]"}, edit{tasksFile, "- name: greet\n  debug: {msg: hello}\n", ""}},
	} {
		checkBothWays(t, []edit{test.hidden, test.shown}, func(report *golden.Report) {
			if got := notCompared(report); !strings.Contains(got, test.reason) {
				t.Errorf("%q with the base %q gives %q, want %q", test.hidden, report.Base, got, test.reason)
			}
		})
	}
}

func TestRespeltTasks(t *testing.T) {
	commitIdleTasks(t)
	rename := func(name, text string) []edit {
		return []edit{
			{"roles/web/files/" + name, "", "remove"},
			{"roles/web/files/renamed", "", text},
			{tasksFile, "src: " + name, "src: renamed"},
		}
	}
	runGit(t, "rm -q roles/web/files/current")
	must(golden.Update(t.Context(), []string{"."}, golden.Options{}))
	runGit(t, "commit -q -a -m third")
	for _, test := range []struct {
		differs bool
		edits   []edit
	}{
		{false, []edit{{tasksFile, "notify: restart", "notify: [restart]"}}},
		{true, []edit{{tasksFile, "notify: restart", "notify: [restart, reload]"}}},
		{false, rename("motd", "hello\n")},
		{true, rename("motd", "bye\n")},
		{true, rename("other", "other\n")}, // its dest may be a folder
	} {
		checkBothWays(t, test.edits, func(report *golden.Report) {
			report.Missing = nil
			report.Outdated = nil
			report.Stale = nil
			if report.Differs() != test.differs {
				t.Errorf("%q with the base %q gives %+v", test.edits, report.Base, report)
			}
		})
	}
}
