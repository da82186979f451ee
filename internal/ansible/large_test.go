package ansible

import (
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

func TestFirstLinesTellWhetherALargeFileIsParsed(t *testing.T) {
	for _, c := range []struct {
		name, start, row    string
		playbook, inventory bool
	}{
		{"rows.yml", "", "- {id: 1, name: row}\n", false, false},
		{"rows.yml", "", "- {id: 1, hosts: row}\n", false, false},
		{"rows.yml", "rows:\n", "- {id: 1, hosts: row}\n", false, false},
		{"rows.yml", "", "key: {id: 1, hosts: row}\n", false, false},
		{"rows", `{"rows": [`, `{"id": 1, "name": "row"},`, false, false},
		{"site.yml", "", "- {hosts: all, tasks: []}\n", true, false},
		{"site.yml", "- hosts: all\n  tasks:\n", "  - debug: {msg: hello}\n", true, false},
		{"hosts.yml", "all:\n  hosts:\n", "    web: {port: 80}\n", false, true},
		{"hosts", "[web]\n", "web ansible_port=22\n", false, true},
	} {
		f := varfile.NewFile(source.New(c.name, c.start+strings.Repeat(c.row, 80_000)), c.name)
		playbook := startsAsPlaybook(f)
		inventory := startsAsInventory(f)
		if !f.Large() || playbook != c.playbook || inventory != c.inventory {
			t.Errorf("%q: may be a playbook: %t, an inventory: %t", c.start+c.row, playbook, inventory)
		}
	}
}
