package types_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
)

const playbook = `
- hosts: all
  vars: {port: 80, names: [a], alias: "{{ names }}", mixed: 1}
  tasks:
    - {command: "true", register: out}
    - set_fact: {mixed: [1]}
    - debug: {msg: hello}
      when: `

// kindOf gives the kind of an expression as the last task's condition.
func kindOf(t *testing.T, expression string) types.Kind {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "site.yml"), []byte(playbook+expression+"\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	project, err := ansible.Open(dir, ansible.Options{})
	if err != nil {
		t.Fatal(err)
	}
	index := xref.New(project)
	for _, site := range index.Sites {
		if site.Keyword == "when" {
			return types.New(index).Of(site, site.Expression)
		}
	}
	t.Fatalf("%s is no site", expression)
	return 0
}

func TestKindsFollowDefinitionsAndFilters(t *testing.T) {
	for expression, want := range map[string]types.Kind{
		"port":           types.Number,
		"alias":          types.List,
		"mixed":          types.Number | types.List,
		"out":            types.Result,
		"names | length": types.Number,
		"port > 1":       types.Boolean,
		"port | string":  types.Text,
	} {
		if got := kindOf(t, expression); got != want {
			t.Errorf("%s: got the kinds %b, want %b", expression, got, want)
		}
	}
}

func TestANameWithoutDefinitionMayBeAnything(t *testing.T) {
	if got := kindOf(t, "from_elsewhere"); !got.May(types.Unknown) {
		t.Errorf("got the kinds %b", got)
	}
}
