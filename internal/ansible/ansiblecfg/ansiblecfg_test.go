package ansiblecfg

import (
	"reflect"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

func read(text string) (Config, error) {
	return Read(varfile.NewFile(source.New("ansible.cfg", text), "/project/ansible.cfg"))
}

func TestRead(t *testing.T) {
	const text = `[defaults]
# hash_behaviour = replace
Inventory: a,
  ../b ; a comment
roles_path = roles:/opt/r#1
collections_path = ./
hash_behaviour = merge
private_role_vars = No
inject_facts_as_vars = False
precedence = groups_inventory, 'all_inventory'
playbook_vars_root = all
[ssh_connection]
control_path = %(directory)s/%%h
inventory = other
`
	want := Config{
		Inventory: []string{
			"/project/a",
			"/b",
		},
		RolesPath:        []string{"/project/roles", "/opt/r#1"},
		CollectionsPath:  []string{"/project"},
		MergeHashes:      true,
		InjectFactsIsSet: true,
		PrivateRoleVars:  new(false),
		Precedence:       []string{"groups_inventory", "all_inventory"},
		PlaybookVarsRoot: "all",
	}
	for _, saved := range []string{text, "\uFEFF" + text, strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\nroles_path", "\n\nroles_path")} {
		if got, err := read(saved); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, %v", saved, got, err)
		}
	}
}

func TestIndentedKeys(t *testing.T) {
	got, err := read("[defaults]\n    inventory = a\n    hash_behaviour = merge\n")
	if err != nil || !got.MergeHashes || !reflect.DeepEqual(got.Inventory, []string{"/project/a"}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestErrorsHaveTheirLine(t *testing.T) {
	for _, text := range []string{"[defaults]\nhash_behaviour = deep\n", "[defaults]\nno value\n", "[defaults]\n[open\n"} {
		got, err := read(text)
		if err == nil || !strings.HasPrefix(err.Error(), "ansible.cfg:2:") || !reflect.DeepEqual(got, Default()) {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}
