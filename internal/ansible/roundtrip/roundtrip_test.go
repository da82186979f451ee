package roundtrip

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

const original = `- hosts: all
  vars_files: [a.yml]
  vars_prompt: [{name: who, private: no}]
  roles: [web]
  tasks:
    - debug: &shared {msg: "{{ x - 1 }} and {{ y | d(2) }}"}
      when: x > 1
    - debug: {<<: *shared}
    - set_fact: {one: "{{ x }}", flag: "yes"}
    - include_vars: >
        {{ stage }}.yml
    - copy: content="{{ 'a' }}" dest=b
    - include_role: {name: web}
`

const migrated = `- hosts: all
  scoped: true
  vars:
    a: '{{= lookup("vars_file", "a.yml") }}'
    who: '{{= lookup("prompt", {private: false}) }}'
  roles: [{role: web, public: true}]
  tasks:
    - debug: &shared {msg: "{{= x - 1 }} and {{= default(y, 2) }}"}
      when: "{{= x > 1 }}"
    - debug: {<<: *shared}
    - set: [{varname: one, value: "{{= x }}"}, {varname: flag, value: "yes"}]
    - set: {varname: env, mode: lazy, value: '{{= lookup("vars_file", str(stage) + ".yml") }}'}
    - copy: content="{{= 'a' }}" dest=b
    - include_role: {name: web}
`

// faultsOf checks a new text for one file, and gives the line of each fault with the offset of its tag.
func faultsOf(t *testing.T, name, before, after string) []string {
	t.Helper()
	dir := t.TempDir()
	files := map[string]string{
		"site.yml":                 original,
		"a.yml":                    "k: 1\n",
		"b.yml":                    "k: 2\n",
		"roles/web/tasks/main.yml": "[]\n",
	}
	files[name] = before
	for path, text := range files {
		path = filepath.Join(dir, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	open := func(loader *varfile.Loader) (*ansible.Project, error) {
		return ansible.Open(dir, ansible.Options{Loader: loader})
	}
	project, err := open(nil)
	if err != nil {
		t.Fatal(err)
	}
	f := project.Loader.Load(filepath.Join(dir, name))
	edited := map[*varfile.File]*varfile.File{f: varfile.NewFile(source.New(f.Path, after), f.Abs)}
	faults, err := Check(Migration{Original: project, Edited: edited, Open: open})
	if err != nil {
		t.Fatal(err)
	}
	var places []string
	for _, fault := range faults {
		line := 0
		if fault.Node != nil {
			line = fault.Node.Line
		}
		places = append(places, fmt.Sprintf("%d:%d", line, fault.Offset))
		t.Log(fault.Cause, fault.Detail)
	}
	return slices.Compact(places)
}

func TestAWrongTranslationIsCaughtWhereItStands(t *testing.T) {
	for _, test := range []struct{ name, right, wrong, want string }{
		{"nothing wrong", "", "", ""},
		{"an operator", "x - 1", "x + 1", "6:0"},
		{"the second tag", "default(y, 2)", "default(2, y)", "6:16"},
		{"text between tags", " and ", "  and ", "6:-1"},
		{"a whitespace mark", "{{= x - 1", "{{-= x - 1", "6:0"},
		{"a condition", "x > 1", "x >= 1", "7:0"},
		{"a merge key", "{<<: *shared}", "{}", "8:-1"},
		{"a value's type", `"yes"`, "yes", "9:-1"},
		{"a set's conflict", "varname: one,", "varname: one, conflict: aggregate,", "9:0"},
		{"an error in a set", `value: "{{= x }}"`, `value: "{{= nosuch(x) }}"`, "9:0"},
		{"a folded name", `".yml") }}`, `".yml\n") }}`, "10:-1"},
		{"the quotes of key=value", `content="{{= 'a' }}"`, `content={{= 'a' }}`, "12:-1"},
		{"another file", `"a.yml"`, `"b.yml"`, "2:-1"},
		{"a prompt", "private: false", "private: true", "3:-1"},
		{"a role made public", "{name: web}", "{name: web, public: true}", "13:-1"},
	} {
		t.Run(test.name, func(t *testing.T) {
			got := faultsOf(t, "site.yml", original, strings.Replace(migrated, test.right, test.wrong, 1))
			if strings.Join(got, " ") != test.want {
				t.Errorf("the faults are at %v, want %q", got, test.want)
			}
		})
	}
}

func TestTemplatesAreCompared(t *testing.T) {
	const name, before = "roles/web/templates/t.j2", "{% for a in b %}{{ a }}\n{% endfor %}\n"
	for after, want := range map[string]string{
		"{%= for a in b %}{{= a }}\n{% endfor %}\n":  "",
		"{%= for a in c %}{{= a }}\n{% endfor %}\n":  "0:0",
		"{%= for a in b %}{{= -a }}\n{% endfor %}\n": "0:16",
		"{%= for a in b %}{{= a }}\n{% endfor %}":    "0:-1",
	} {
		if got := faultsOf(t, name, before, after); strings.Join(got, " ") != want {
			t.Errorf("%q has faults at %v, want %q", after, got, want)
		}
	}
}

func TestScopedSourceMustKeepItsMeaning(t *testing.T) {
	const before = `- hosts: all
  scoped: true
  tasks:
    - set_fact: {a: 1}
    - set: {varname: late, mode: lazy, value: "{{= a + 1 }}"}
    - debug: {msg: "{{= a }} {{ a }}"}
`
	right := strings.NewReplacer(
		"- set_fact: {a: 1}",
		"- set:\n        varname: a\n        value: 1",
		"{{ a",
		"{{= a",
	).Replace(before)
	if got := faultsOf(t, "site.yml", before, right); got != nil {
		t.Errorf("the faults are at %v, want none", got)
	}
	for _, wrong := range []string{strings.Replace(right, "a + 1", "a + 2", 1), strings.Replace(right, "{{= a }}", "{{= b }}", 1)} {
		if faultsOf(t, "site.yml", before, wrong) == nil {
			t.Errorf("no fault is found in\n%s", wrong)
		}
	}
}
