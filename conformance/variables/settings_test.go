package variables

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/conformance/internal/ansible"
	"github.com/varmigrate/varmigrate/conformance/internal/projects"
)

func TestRolesInCollections(t *testing.T) {
	t.Parallel()
	dir := projects.FromArchive(t, "testdata/collections.txtar").Write(t)
	var count tally
	for _, q := range questions(projects.Run(t, dir, "-i", "h1,", "site.yml")) {
		count.check(t, dir, q.values, "v", "-i", "h1,", "--playbook=site.yml", "--host=h1", "--task="+q.probe)
	}
	count.require(t, 100)
}

// Each source adds its own key to one mapping, which shows what was read and whether hashes are merged.
var layered = map[string]string{
	"inventory/a":                       "[web]\nh1 v=\"{'a': 1}\"\n",
	"inventory/b-draft":                 "[web]\nh1 v=\"{'draft': 1}\"\n",
	"inventory/c.txt":                   "[web]\nh1 v=\"{'txt': 1}\"\n",
	"inventory/group_vars/all.yml":      "v: {all: 1}\n",
	"inventory/group_vars/all.sops.yml": "v: {sops: 1}\n",
	"other/ansible.cfg":                 "[defaults]\ninventory = ../inventory/b-draft\n",
}

func TestSettingsInFilesAndTheEnvironment(t *testing.T) {
	const merge = "[defaults]\ninventory = inventory\nhash_behaviour = merge\n"
	for _, c := range []struct{ name, config, environment string }{
		{"defaults section", merge + "inventory_ignore_patterns = ^z, dr(?=aft)\ninventory_ignore_extensions = .md\n", ""},
		{"inventory section", merge + "inventory_ignore_patterns = ^a\n[inventory]\nignore_patterns = ^c\nignore_extensions = ft\n", ""},
		{"variables", merge + "inventory_ignore_patterns = ^a\n", "ANSIBLE_INVENTORY_IGNORE_REGEX=^b ANSIBLE_INVENTORY_IGNORE=.md"},
		{"plugin off", merge, "ANSIBLE_VARS_ENABLED= ANSIBLE_INVENTORY=inventory/a,inventory/c.txt"},
		{"another file", merge, "ANSIBLE_CONFIG=other"},
	} {
		t.Run(c.name, func(t *testing.T) {
			project := projects.Project{Files: maps.Clone(layered)}
			project.Files["ansible.cfg"] = c.config
			dir := project.Write(t)
			cmd := ansible.Command(t, "ansible-inventory", "--host=h1")
			cmd.Dir = dir
			cmd.Env = append(cmd.Env, "ANSIBLE_CONFIG="+filepath.Join(dir, "ansible.cfg"))
			for assignment := range strings.FieldsSeq(c.environment) {
				name, value, _ := strings.Cut(assignment, "=")
				t.Setenv(name, value)
				cmd.Env = append(cmd.Env, assignment)
			}
			out, err := cmd.Output()
			if err != nil {
				t.Fatal(err)
			}
			var want map[string]any
			if err := json.Unmarshal(out, &want); err != nil {
				t.Fatal(err)
			}
			var count tally
			count.check(t, dir, []any{want["v"]}, "v", "--host=h1")
			count.require(t, 100)
		})
	}
}
