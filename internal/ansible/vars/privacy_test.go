package vars_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
)

const privateProject = `-- .gitignore --
local.yml
-- hosts.ini --
h1
-- group_vars/all/local.yml --
private_stage: prod
-- vars/prod.yml --
private_loaded: 1
-- prod-play.yml --
private_from_file: 1
-- site.yml --
- hosts: all
  vars_files: ["{{ private_stage }}-play.yml"]
  vars:
    public_port: 80
    public_url: "h:{{ public_port }}"
    private_built: {a: "{{ private_stage | length }}"}
    private_through_hostvars: "{{ hostvars['h1'].private_stage }}"
    private_not_set: 1
    private_vaulted: !vault "00"
  tasks:
    - set_fact: {public_set: "{{ public_port }}"}
    - set_fact: {private_conditional: 1}
      when: private_stage == 'prod'
    - set_fact: {private_not_set: 2}
      when: private_stage == 'test'
    - set_fact: {private_last: 1}
      loop: "{{ private_stage | list }}"
    - include_vars: "{{ private_stage }}.yml"
`

func TestPrivacyFollowsDataAndControl(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, file := range txtar.Parse([]byte(privateProject)).Files {
		if err := os.MkdirAll(filepath.Dir(file.Name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file.Name, file.Data, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	project, err := ansible.Open(".", ansible.Options{ExtraVars: []string{"private_typed=1"}})
	if err != nil {
		t.Fatal(err)
	}
	run := plan.Of(project, project.Playbook(project.Loader.Load("site.yml")))
	at := vars.NewWorld(run, project.LoadInventory([]string{"hosts.ini"})).At("h1", run.Plays[0].End)
	names := strings.Fields(`private_stage public_port private_built public_url private_through_hostvars private_vaulted
		private_conditional private_not_set private_last private_loaded private_from_file private_typed public_set`)
	for _, name := range append(names, names...) { // the second answer comes from what was kept of the first
		result := at.Variable(name, nil)
		if result.Value == nil || result.Private != strings.HasPrefix(name, "private") {
			t.Errorf("%s is %v (%v), and Private is %v", name, result.Value, result.Err, result.Private)
		}
	}
}
