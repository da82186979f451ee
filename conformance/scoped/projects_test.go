package scoped

import (
	"maps"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/ansible"
	"github.com/varmigrate/varmigrate/conformance/internal/projects"
)

func TestStockProjectsKeepTheirOutput(t *testing.T) {
	eachArchive(t, "stock", func(t *testing.T, p projects.Project) {
		dir := p.Write(t)
		before := projects.Outputs(t, dir)
		migrate(t, dir)
		requireSame(t, projects.Outputs(t, compile(t, dir)), before)
	})
}

// In these archives, want/ follows from the language's rules. A file named args holds further options of
// ansible-playbook.
func TestWrittenProjects(t *testing.T) {
	eachArchive(t, "written", requireWanted)
}

// Release 0.1.0 wrote these sources, or took them as they are. want/ is what Ansible gave on the original project or,
// if there was none, on the tree that 0.1.0 compiled. Never write them again.
func TestSourcesOfTheFirstRelease(t *testing.T) {
	eachArchive(t, "0.1.0", requireWanted)
}

func requireWanted(t *testing.T, p projects.Project) {
	want := map[string]string{}
	maps.DeleteFunc(p.Files, func(path, text string) bool {
		name, wanted := strings.CutPrefix(path, "want/")
		if wanted {
			want[name] = text
		}
		return wanted
	})
	dir := p.Write(t)
	requireSame(t, projects.Outputs(t, compile(t, dir), strings.Fields(p.Files["args"])...), want)
	requireSame(t, projects.Read(t, dir), p.Files)
}

func TestUncompiledPlayFailsBeforeItsFirstTask(t *testing.T) {
	t.Parallel()
	dir := projects.Project{Files: map[string]string{projects.Playbook: `- hosts: localhost
  gather_facts: false
  tasks:
    - copy: {dest: ./ran, content: ""}
    - debug: {msg: "{{ 1 + 1 }}"}
`}}.Write(t)
	migrate(t, dir)
	cmd := ansible.Command(t, "ansible-playbook", projects.Playbook)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if _, ran := projects.Read(t, dir)["ran"]; err == nil || ran ||
		!strings.Contains(string(out), "'scoped' is not a valid attribute") {
		t.Errorf("the first task ran: %v; ansible-playbook gave %v:\n%s", ran, err, out)
	}
}

func TestStateStaysWithTheSource(t *testing.T) {
	t.Parallel()
	dir := projects.Project{Files: map[string]string{
		".gitignore":                   "/ignored/\n",
		"inventory/hosts":              "h1 ansible_python_interpreter='{{ ansible_playbook_python }}'\n",
		"inventory/group_vars/all.yml": `secrets: "{{ inventory_dir }}/credentials"` + "\n",
		"old/kept":                     "made before the migration\n",
		"ignored/token":                "not in git\n",
		projects.Playbook: `- hosts: all
  gather_facts: false
  tasks:
    - file: {path: "{{ playbook_dir }}/keys", state: directory}
    - copy: {dest: "{{ playbook_dir }}/keys/key", content: "{{ 999999999 | random }}", force: false}
    - copy:
        dest: "{{ out }}/state"
        content: |
          {{ lookup('password', secrets + '/db/' + inventory_hostname + ' length=20') }}
          {{ lookup('password', playbook_dir ~ '/' ~ inventory_hostname ~ '.pass') }}
          {{ lookup('password', 'old/kept') }}
          {{ lookup('file', 'keys/key') }} {{ lookup('file', 'ignored/token') }}
`,
	}}.Write(t)
	original := projects.Read(t, dir)
	migrate(t, dir)
	first := projects.Outputs(t, compile(t, dir))
	requireSame(t, projects.Outputs(t, compile(t, dir)), first)

	// The original project, run in place, finds the same state.
	state := projects.Read(t, dir)
	maps.Copy(state, original)
	requireSame(t, projects.Outputs(t, projects.Project{Files: state}.Write(t)), first)
}
