//go:build linux

package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
	"pgregory.net/rapid"

	"github.com/varmigrate/varmigrate/internal/seeded"
)

// marker is in every private value, key, host and group, and in nothing else.
const marker = "zebra"

// privatePlaces holds the files that give each variable its value, which stands for the @.
var privatePlaces = map[string]string{
	"ignored":  "-- group_vars/all/ignored.yml --\nignored: @\nzebra_name: 1",
	"excluded": "-- group_vars/all/excluded.yml --\nexcluded: @",
	"outside":  "-- ../outside.yml --\noutside: @",
	"linked":   "-- ../linked.yml --\nlinked: @",
	"filtered": "-- group_vars/all/filtered.yml --\nfiltered: @",
	"loaded":   "-- vars/ignored.yml --\nloaded: @",
	"of_role":  "-- roles/installed/defaults/main.yml --\nof_role: @\n-- roles/installed/tasks/main.yml --\n- {name: zebra, debug: {msg: '{{ zebra }}'}}\n- set_fact: {zebra: @}",
	"typed":    "",
}

var privateValues = []string{
	`"zebra%d"`,
	`["zebra%d", "b"]`,
	`{"zebra%d": 1}`,
	`{"k": {"zebra%d": "zebra"}}`,
	`"{{ port }} zebra%d"`,
}

// privateUses holds tasks that build a variable, which stands for the #, from the one that stands for the @.
var privateUses = []string{
	`{set_fact: {#: "a {{ @ }}"}}`,
	`{set_fact: {#: "{{ @ | length }} {{ @ | type_debug }}"}}`,
	`{set_fact: {#: "{{ {(@ | string): 1} }}"}}`,
	`{set_fact: {#: {open: 1, closed: "{{ @ | to_json | b64encode }}"}}}`,
	`{set_fact: {#: 1}, when: "'1' in @ | string"}`,
	`{set_fact: {#: "{{ item }}"}, loop: "{{ [@] | flatten }}"}`,
	`{set_fact: {"#{{ @ | string }}": 1}}`,
	`{set_fact: {#: "{{ hostvars[inventory_hostname] | list }} {{ groups }}"}}`,
	`{set_fact: {#: "{{ lookup('vars', '@') }}"}}`,
	`{include_vars: "{{ 'one' if '1' in @ | string else 'two' }}.yml"}`,
	`{group_by: {key: "g{{ @ | string }}"}}`,
	`{add_host: {name: "h{{ @ | string }}"}}`,
	`{debug: {msg: #}, when: @}`,
}

const publicFiles = `-- .gitignore --
ignored.*
/roles/installed
/.varmigrate/
-- .gitattributes --
filtered.* filter=scramble
-- .varmigrate.yaml --
golden: {inventories: [hosts.ini, ignored.ini]}
-- hosts.ini --
h1
-- ignored.ini --
[zebra_group]
zebra_host ansible_host=zebra
-- group_vars/all/main.yml --
port: 80
ignored: overridden
-- vars/one.yml --
chosen: 1
-- vars/two.yml --
chosen: 2
-- puppet/hiera.yaml --
version: 5
hierarchy: [{name: all, paths: [ignored.yaml, filtered.yaml, common.yaml]}]
-- puppet/data/common.yaml --
login: nobody
url: "%{lookup('login')}/%{lookup('hidden')}"
merged: {a: 1}
lookup_options: {merged: {merge: deep}}
-- puppet/facts/ignored.json --
{"fqdn": "zebra"}
`

const otherHosts = `-- puppet/data/ignored.yaml --
login: @
merged: {zebra: 1}
-- puppet/data/filtered.yaml --
hidden: @
-- argo/filtered.yaml --
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: {name: w}
spec:
  arguments: {parameters: [{name: p, value: @}]}
`

func layOut(t *rapid.T, dir, files string) {
	for _, file := range txtar.Parse([]byte(files)).Files {
		path := filepath.Join(dir, file.Name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, file.Data, 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

// plant writes a new value into each private place, and returns the flags that give the rest.
func plant(t *rapid.T, dir string, round int) (flags string) {
	value := func() string { return fmt.Sprintf(rapid.SampledFrom(privateValues).Draw(t, "value"), round) }
	for _, name := range slices.Sorted(maps.Keys(privatePlaces)) {
		layOut(t, dir, strings.ReplaceAll(privatePlaces[name], "@", value()))
	}
	layOut(t, dir, strings.ReplaceAll(otherHosts, "@", value()))
	return fmt.Sprintf(` -e @../outside.yml -e '{"typed": %s}'`, value())
}

func playbookUsingPrivateValues(t *rapid.T, uses []string) string {
	text := "-- site.yml --\n- hosts: all\n  vars_files: [vars/ignored.yml]\n  roles: [installed]\n  tasks:\n"
	for i, use := range rapid.Permutation(uses).Draw(t, "uses") {
		name := rapid.SampledFrom(slices.Sorted(maps.Keys(privatePlaces))).Draw(t, "place")
		text += "    - " + strings.NewReplacer("@", name, "#", fmt.Sprint("built", i)).Replace(use) + "\n"
	}
	return text
}

const commitPublicFiles = `git init -q && git config filter.scramble.clean base64 && echo excluded.yml >.git/info/exclude &&
	ln -s ../../../linked.yml group_vars/all/linked.yml &&
	git add -A && git -c user.name=a -c user.email=a@example.org commit -qm first`

func TestNothingPrivateIsShown(t *testing.T) {
	commands := []string{
		"golden check", "golden check --base HEAD", "golden check --base HEAD --format markdown",
		"golden check --base HEAD --format json", "lint", "lint --format json", "lint --format sarif",
		"lint --format github", "rewrite --scoped --verbose", "rewrite --scoped --format json",
		"explain port --playbook site.yml -i hosts.ini", "explain port --playbook site.yml -i hosts.ini --format json",
	}
	seeded.Check(t, 6, func(r *rapid.T) {
		dir := filepath.Join(t.TempDir(), "project")
		run := func(line string, worst int) string {
			output, status := shell(t, dir, line)
			if status > worst || strings.Contains(output, marker) {
				r.Fatalf("%s exits with %d, and prints:\n%s", line, status, output)
			}
			return output
		}
		layOut(r, dir, publicFiles+playbookUsingPrivateValues(r, privateUses))
		flags := plant(r, dir, 1)
		run(commitPublicFiles, 0)
		run("varmigrate golden update"+flags, 0)
		first := run("cat .varmigrate/golden/* && ls .varmigrate/golden", 0)

		flags = plant(r, dir, 222)
		run("varmigrate golden check --base HEAD"+flags, 0)
		run("rm -r .varmigrate && varmigrate golden update"+flags, 0)
		if second := run("cat .varmigrate/golden/* && ls .varmigrate/golden", 0); second != first {
			r.Fatalf("other private values give other snapshots:\n%s\nand\n%s", first, second)
		}

		run("sed -i s/80/81/ group_vars/all/main.yml", 0)
		for _, command := range commands {
			output := run("varmigrate "+command+flags, 1)
			if strings.HasPrefix(command, "golden") && !strings.Contains(output, "81") {
				r.Fatalf("%s misses the public change:\n%s", command, output)
			}
		}
	})
}

// privateWrites is like privateUses, for tasks that write a file.
var privateWrites = []string{
	`{copy: {content: "{{ @ }}", dest: /#}}`,
	`{copy: {content: {k: "a {{ @ | string }}"}, dest: "/#/{{ @ | string }}"}, delegate_to: "h{{ @ | string }}"}`,
	`{copy: {src: "{{ @ | string }}", dest: /#/}}`,
	`{copy: {content: "{{ {}[@ | string] }}", dest: /#}}`,
	`{copy: {content: "{{ item }}", dest: "/#{{ item }}"}, loop: "{{ [@] | flatten }}"}`,
	`{copy: {content: "{{ item.v }}", dest: /#}, loop: [{v: "{{ @ }}"}]}`,
	`{copy: {content: "{{ item }}", dest: /#}, loop: "{{ [{(@ | string): 1}] }}"}`,
	`{copy: {content: "{{ built0 | default }} {{ built1 | default }} {{ built2 | default }}", dest: /#}}`,
	`{template: {src: all.j2, dest: /#}, vars: {shown: "{{ @ }}"}}`,
	`{template: {src: "{{ @ | string }}", dest: /#}}`,
	`{copy: {src: vars/ignored.yml, dest: /#}}`,
	`{template: {src: vars/ignored.yml, dest: /#}}`,
	`{import_role: {name: installed, tasks_from: write}}`,
}

const filesToRender = `-- templates/all.j2 --
port {{ port }} {{ shown }} {% for part in [shown] | flatten %}{{ part }}{% endfor %}
-- roles/installed/tasks/write.yml --
- {copy: {content: zebra, dest: /zebra}, when: "ansible_kernel == 'zebra'"}
`

func TestRenderShowsNothingPrivate(t *testing.T) {
	const render = "varmigrate render --playbook site.yml -i hosts.ini --host h1"
	seeded.Check(t, 12, func(r *rapid.T) {
		dir := filepath.Join(t.TempDir(), "project")
		layOut(r, dir, publicFiles+filesToRender+playbookUsingPrivateValues(r, slices.Concat(privateUses, privateWrites)))
		command := render + plant(r, dir, 1)
		line := fmt.Sprintf("%s; %s; %[2]s --format json; %[2]s -o ../out; grep -r '' ../out", commitPublicFiles, command)
		if output, _ := shell(t, dir, line); strings.Contains(output, marker) || !strings.Contains(output, "port 80") {
			r.Fatalf("render prints:\n%s", output)
		}
		if output, _ := shell(t, dir, command+" --format json --show-secrets"); !strings.Contains(output, marker) {
			r.Fatalf("render --show-secrets prints:\n%s", output)
		}
	})
}
