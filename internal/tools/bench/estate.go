//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
)

// The size of the generated repository.
const (
	estatePlaybooks = 300
	estateRoles     = 200
	estateHosts     = 1000
	estateGroups    = 150
)

// estateEdit is the one-line edit that is made to it.
const estateEdit = "roles/role7/defaults/main.yml|role7_port: 8007|role7_port: 9007"

// estate writes a large repository. Each playbook applies two common roles and five others to one group.
func estate(dir string) {
	random := rand.New(rand.NewPCG(1, 0))
	var inventory strings.Builder
	for group := range estateGroups {
		fmt.Fprintf(&inventory, "[group%d]\n", group)
		for host := group; host < estateHosts; host += estateGroups {
			fmt.Fprintf(&inventory, "host%d ansible_host=10.0.%d.%d\n", host, host/250, host%250)
		}
		variables := fmt.Sprintf("site: site%d\n", group%5)
		for i := range 5 {
			variables += fmt.Sprintf("role%d_workers: %d\n", (group+i)%estateRoles, group)
		}
		write(filepath.Join(dir, "group_vars", fmt.Sprintf("group%d.yml", group)), variables)
	}
	write(filepath.Join(dir, "inventory"), inventory.String())
	common := "fqdn: \"{{ inventory_hostname }}.example.org\"\n"
	for i := range 50 {
		common += fmt.Sprintf("common%d: \"value%[1]d-{{ site }}\"\n", i)
	}
	write(filepath.Join(dir, "group_vars", "all.yml"), common)
	for role := range estateRoles {
		estateRole(filepath.Join(dir, "roles"), role)
	}
	for book := range estatePlaybooks {
		text := fmt.Sprintf("- hosts: group%d\n  roles:\n    - role0\n    - role1\n", book%estateGroups)
		for _, role := range random.Perm(estateRoles - 2)[:5] {
			text += fmt.Sprintf("    - role%d\n", role+2)
		}
		write(filepath.Join(dir, fmt.Sprintf("play%d.yml", book)), text)
	}
}

func estateRole(dir string, number int) {
	defaults := fmt.Sprintf(
		"ROLE_port: %d\nROLE_workers: 1\nROLE_url: \"https://{{ fqdn }}:{{ ROLE_port }}\"\n",
		8000+number,
	)
	for i := range 12 {
		defaults += fmt.Sprintf("ROLE_option%d: \"{{ ROLE_workers }}/%[1]d\"\n", i)
	}
	files := map[string]string{
		"defaults/main.yml": defaults,
		"handlers/main.yml": "- name: Restart ROLE\n  service: {name: ROLE, state: restarted}\n",
		"templates/main.conf.j2": `url = {{ ROLE_url }}
site = {{ site }}
{% for i in range(2) %}
option{{ i }} = {{ ROLE_option1 }}
{% endfor %}
`,
		"tasks/main.yml": `- name: Install ROLE
  package: {name: ROLE}
- name: Choose the pool of ROLE
  set_fact: {ROLE_pool: "{{ ROLE_option2 }}"}
  when: ROLE_workers > 0
- name: Configure ROLE
  template: {src: main.conf.j2, dest: /etc/ROLE.conf, mode: "0644"}
  notify: Restart ROLE
`,
	}
	role := fmt.Sprint("role", number)
	for name, text := range files {
		write(filepath.Join(dir, role, name), strings.ReplaceAll(text, "ROLE", role))
	}
}
