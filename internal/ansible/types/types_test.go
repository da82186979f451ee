package types_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
)

const typedPlay = `
- hosts: all
  vars:
    users: [{name: ann, uid: 7, keys_: [{file: a, old: true}]}, {name: bob, uid: 8, keys_: []}]
    ports: {web: 80, db: 5432}
    nested: [[1], [[2]], 3]
    either: "{% if a %}{{ users }}{% else %}{{ ports }}{% endif %}"
    itself: {a: "{{ itself.a }}", b: 1}
  tasks:
    - {find: {paths: /}, register: found}
    - {command: id, loop: "{{ users }}", register: each}
    - {own: {}, register: owned}
    - {include_tasks: inner.yml, loop: "{{ users }}", loop_control: {loop_var: user}}
    - {include_role: {name: app}}
`

const ownModule = `
DOCUMENTATION = '''
options:
  disks: {type: list, elements: dict, suboptions: {size: {type: int}}}
'''
RETURN = r"""
disks: {type: list, elements: dict}
"""
`

// lastPrinted gives the type of the last tag in a text, which the task's other keys may give a loop.
func lastPrinted(t *testing.T, file, text, keys string) types.Type {
	t.Helper()
	files := map[string]string{
		"site.yml":                          typedPlay,
		"inner.yml":                         "- ping:\n",
		"library/own.py":                    ownModule,
		"roles/app/tasks/main.yml":          "- ping:\n",
		"roles/app/defaults/main.yml":       "settings: {port: 1}\n",
		"roles/app/meta/argument_specs.yml": "argument_specs: {main: {options: {peers: {type: list, elements: str}}}}\n",
	}
	if file == "site.yml" {
		files[file] += "    "
	}
	files[file] += `- {debug: {msg: "` + text + `"}, ` + keys + "}\n"
	tree := fstest.MapFS{}
	for path, content := range files {
		tree[path] = &fstest.MapFile{Data: []byte(content)}
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}
	project, err := ansible.Open(dir, ansible.Options{})
	if err != nil {
		t.Fatal(err)
	}
	index := xref.New(project)
	for _, site := range index.Sites {
		if site.Text == text && site.Keyword == "debug" && site.Template != nil {
			tags := ast.All[*ast.Output](site.Template)
			return types.New(index).TypeOf(site, tags[len(tags)-1].X)
		}
	}
	t.Fatalf("%s is no site", text)
	return types.Type{}
}

func TestTypesHaveStructure(t *testing.T) {
	for text, want := range map[string]types.Kind{
		"users[0].name":                                        types.Text,
		"users | map(attribute='uid') | first":                 types.Number,
		"(users | selectattr('uid', 'odd') | last).keys_":      types.List,
		"(ports | dict2items)[0].value":                        types.Number,
		"(users | subelements('keys_'))[0].1.old":              types.Boolean,
		"nested | flatten | first":                             types.Number,
		"nested | flatten(1) | first":                          types.Number | types.List,
		"(ports | combine({'mail': 'smtp'})).web":              types.Number,
		"ports.mail | d()":                                     types.Empty,
		"ports.mail | default([])":                             types.List,
		"none | default(1, true)":                              types.Number,
		"groups.get('web')":                                    types.List | types.Null,
		"ansible_facts['default_ipv4'].mtu":                    types.Number,
		"ansible_default_ipv4.address":                         types.Text,
		"hostvars[h].ansible_mounts":                           types.List,
		"found.files[0].isdir":                                 types.Boolean,
		"each.results[0].item.uid":                             types.Number,
		"each.results | map(attribute='stdout_lines') | first": types.List,
		"owned.disks[0].size":                                  types.Number | types.Unknown,
		"lookup('env', 'HOME')":                                types.Text,
		"query('fileglob', '*')[0]":                            types.Text,
		"lookup('vars', 'ports')":                              types.Mapping,
		"x | ansible.utils.ipaddr('bool') | ternary(1, 2)":     types.Number,
		"x | some.other.length":                                types.Unknown,
		"either":                                               types.List | types.Mapping,
		"itself.a":                                             types.Unknown,
		"{% set n = users | length %}{{ n }}":                  types.Number,
		"{% for k, v in ports.items() %}{{ v }}{% endfor %}":   types.Number,
		"{% macro m() %}a{% endmacro %}{{ m() }}":              types.Text,
	} {
		if !strings.Contains(text, "{{") {
			text = "{{ " + text + " }}"
		}
		if got := lastPrinted(t, "site.yml", text, "").Kind(); got != want {
			t.Errorf("%s: got the kinds %b, want %b", text, got, want)
		}
	}
}

func TestItemsFollowTheirLoop(t *testing.T) {
	for _, c := range []struct {
		loop, read string
		want       types.Kind
	}{
		{`loop: "{{ users }}"`, "item.uid", types.Number},
		{`loop: [a], loop_control: {index_var: i}`, "i", types.Number},
		{`with_items: ["{{ users }}", {uid: x}]`, "item.uid", types.Number | types.Text},
		{`with_list: ["{{ users }}"]`, "item", types.List},
		{`with_dict: "{{ ports }}"`, "item.value", types.Number},
		{`with_subelements: ["{{ users }}", keys_]`, "item.1.file", types.Text},
		{`with_nested: ["{{ users }}", [1]]`, "item[0].name", types.Text},
		{`with_indexed_items: "{{ users }}"`, "item.0", types.Number},
		{`with_fileglob: "*"`, "item", types.Text},
		{`with_other: [1]`, "item", types.Unknown},
	} {
		if got := lastPrinted(t, "site.yml", "{{ "+c.read+" }}", c.loop).Kind(); got != c.want {
			t.Errorf("%s with %s: got the kinds %b, want %b", c.read, c.loop, got, c.want)
		}
	}
	if got := lastPrinted(t, "inner.yml", "{{ user.uid }}", "").Kind(); got != types.Number {
		t.Errorf("the item of a loop on the include has the kinds %b", got)
	}
}

func TestWhatUsersSetIsSeenAndNotSure(t *testing.T) {
	for read, want := range map[string]types.Kind{"settings.port": types.Number, "peers[0]": types.Text} {
		got := lastPrinted(t, "roles/app/tasks/main.yml", "{{ "+read+" }}", "")
		if !got.Seen().May(want) || got.Kind().Only(want) || got.Exactly(want) {
			t.Errorf("%s: got the kinds %b, of which %b are seen", read, got.Kind(), got.Seen())
		}
	}
}

func TestValuesThatRepeatOrNeedEachOtherAreTypedOnce(t *testing.T) {
	// Each level has the one below twice, so a walk that forgot its answers would take 2^60 steps.
	keys := "vars: {v0: [{a: 1}], ping: '{{ pong }}', pong: '{{ [ping] }}'"
	for i := 1; i <= 60; i++ {
		keys += fmt.Sprintf(", v%d: '{{ v%d + v%[2]d }}'", i, i-1)
	}
	for text, want := range map[string]types.Kind{
		"v60[0].a": types.Number,
		"ping":     types.List,
	} {
		if got := lastPrinted(t, "site.yml", "{{ "+text+" }}", keys+"}").Kind(); !got.May(want) {
			t.Errorf("%s: got the kinds %b, want %b", text, got, want)
		}
	}
}
