package workspace_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"golang.org/x/tools/txtar"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/source/vfs"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

const sample = `
-- .varmigrate.yaml --
exclude: [old]
-- .gitignore --
stray*
-- old/site.yml --
- hosts: all
-- hosts.ini --
[web]
h1
-- site.yml --
- hosts: web
  vars_files: [data/common.yml]
  roles: [web]
  tasks:
    - include_tasks: steps/more.yml
-- data/common.yml --
banner: "{{ lookup('template', 'texts/banner.txt') }}"
-- texts/banner.txt --
{% include "part.txt" %}
-- texts/part.txt --
{{ port }}
-- steps/more.yml --
- debug: {msg: "{{ banner }}"}
-- roles/web/defaults/main.yml --
port: 80
-- roles/web/tasks/main.yml --
- debug: {msg: "{{ port }}"}
-- stray.yml --
- hosts: all
  roles: [stray_role, missing]
-- stray_role/tasks/main.yml --
- set_fact: {late: 1}
`

func load(t *testing.T, options workspace.Options) (*workspace.Workspace, *ansible.Project) {
	t.Helper()
	machine := fstest.MapFS{}
	for _, file := range txtar.Parse([]byte(sample)).Files {
		machine["p/"+file.Name] = &fstest.MapFile{Data: file.Data}
	}
	options.Files = vfs.New(machine, nil)
	found, err := workspace.Load(t.Context(), []string{"/p"}, options)
	if err != nil || len(found.Problems) > 0 || len(found.AnsibleRoots()) != 1 {
		t.Fatal(err, found.Problems, found.AnsibleRoots())
	}
	project, err := found.Open(found.AnsibleRoots()[0], ansible.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return found, project
}

func TestAProjectKnowsAllItsFilesOnceItIsOpen(t *testing.T) {
	_, project := load(t, workspace.Options{})
	for name, want := range map[string]ansible.Kind{
		"site.yml":         ansible.PlaybookFile,
		"hosts.ini":        ansible.InventoryFile,
		"data/common.yml":  ansible.VarsFile,
		"steps/more.yml":   ansible.TasksFile,
		"texts/banner.txt": ansible.TemplateFile,
		"texts/part.txt":   ansible.TemplateFile,
		"old/site.yml":     0,
		"stray.yml":        0,
	} {
		if got := project.Kind(project.Loader.Load("/p/" + name)); got != want {
			t.Errorf("%s is of kind %d, want %d", name, got, want)
		}
	}
}

// answers writes down what a project says of itself.
func answers(project *ansible.Project) string {
	var text strings.Builder
	for _, f := range project.Files() {
		fmt.Fprintln(&text, f.Abs, project.Kind(f), len(project.Sites(f)), len(project.TasksIn(f)))
	}
	for _, run := range plan.All(project) {
		fmt.Fprintln(&text, run.Book.File.Abs, len(run.Steps))
	}
	fmt.Fprintln(&text, len(project.Playbooks), len(project.Roles()), len(project.Definitions()), project.Problems())
	return text.String()
}

func TestAnswersDoNotDependOnWhatOthersAsk(t *testing.T) {
	_, alone := load(t, workspace.Options{})
	want := answers(alone)

	_, shared := load(t, workspace.Options{})
	var askers sync.WaitGroup
	for range 16 {
		askers.Go(func() {
			// This playbook leads to a role, a variable and a problem that are none of the project's.
			stray := plan.Of(shared, shared.Playbook(shared.Loader.Load("/p/stray.yml")))
			if len(stray.Uses) != 1 {
				t.Errorf("the stray playbook has %d roles, want 1", len(stray.Uses))
			}
			shared.LoadInventory([]string{"/p/missing.ini"})
			if got := answers(shared); got != want {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
		})
	}
	askers.Wait()
}

func TestOneProjectServesAllWithTheSameOptions(t *testing.T) {
	found, first := load(t, workspace.Options{})
	root := found.AnsibleRoots()[0]
	if again, _ := found.Unlinked().Open(root, ansible.Options{}); again != first {
		t.Error("the project was opened again")
	}
	if other, _ := found.Open(root, ansible.Options{ExtraVars: []string{"port=1"}}); other == first {
		t.Error("other extra vars gave the same project")
	}
}

func TestVersionsShareWhatIsTheSame(t *testing.T) {
	const edited, same = "/p/roles/web/defaults/main.yml", "/p/steps/more.yml"
	parsed := &workspace.Parsed{}
	_, before := load(t, workspace.Options{Parsed: parsed})
	_, after := load(t, workspace.Options{Parsed: parsed, Overlay: map[string]string{edited: "port: 81\n"}})

	var ports []string
	for _, project := range []*ansible.Project{before, after} {
		ports = append(ports, project.Definitions()["port"][0].Value.Value)
	}
	if !slices.Equal(ports, []string{"80", "81"}) {
		t.Errorf("the ports are %v", ports)
	}
	was := before.Loader.Load(same)
	is := after.Loader.Load(same)
	if was.Root() != is.Root() || before.Sites(was)[0].Template != after.Sites(is)[0].Template {
		t.Error("a file that is the same was parsed again")
	}
}
