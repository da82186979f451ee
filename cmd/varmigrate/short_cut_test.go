package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

var editedProjects = flag.Uint64("edited-projects", 3, "how many generated projects the short cut is tested on")

// The program without reuse takes no short cut, so it gives the full comparison.
func TestTheShortCutReportsWhatAFullComparisonDoes(t *testing.T) {
	const editsEach = 5
	var shortened atomic.Uint64 // the edits that had something to report, and for which work was left out
	t.Run("seed", func(t *testing.T) {
		for seed := range *editedProjects {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				g := newEditable(t, seed)
				for range editsEach {
					diff, undo := g.edit()
					got, few := g.check("varmigrate")
					want, all := g.check(withoutReuse)
					if got != want {
						t.Fatalf("after\n%s\nthe short cut gives\n%s\nand not\n%s\nin\n%s", diff, got, want, g)
					}
					if few < all && strings.Contains(got, `"hosts":["`) {
						shortened.Add(1)
					}
					undo()
				}
			})
		}
	})
	t.Logf("%d edits were reported by the short cut", shortened.Load())
	if shortened.Load() < *editedProjects*editsEach/5 {
		t.Error("too few edits took the short cut for it to have been tested")
	}
}

// An editable is a committed project whose files are lines, any of which can be made anew.
type editable struct {
	tangler
	t     *testing.T
	dir   string
	files []*editableFile
}

type editableFile struct {
	name, head string
	lines      []string
	newLine    func() string
}

func (f *editableFile) text() string { return f.head + strings.Join(f.lines, "\n") + "\n" }

// A variable's templates read only those with lower numbers, so that nothing refers to itself.
const editableNames = 14

func newEditable(t *testing.T, seed uint64) *editable {
	t.Helper()
	g := &editable{tangler: tangler{Rand: rand.New(rand.NewPCG(seed, 1))}, t: t, dir: t.TempDir()}
	all := "key: v0\n"
	for rank := range editableNames - 2 {
		all += fmt.Sprintf("v%d: %d\n", rank, g.IntN(2))
	}
	g.addFile("inventory", "[web]\nw[1:5]\n[db]\nd1\n", 1, func() string {
		return g.pick("d2", "d2 v1=1", "d2 v1=0", "d2 v5={{v1}}", "w1", "w1 v2=1")
	})
	g.addFile("roles/base/defaults/main.yml", all, 0, nil)
	for _, name := range []string{"group_vars/all", "group_vars/web", "host_vars/w1", "vars/0", "vars/1", "vars/whole"} {
		g.addFile(name+".yml", "", 2, g.definition)
	}
	for _, role := range []string{"one", "two", "late"} {
		g.addFile("roles/"+role+"/defaults/main.yml", "", 2, g.definition)
		g.addFile("roles/"+role+"/tasks/main.yml", "", 3, g.task)
		g.addFile("roles/"+role+"/templates/main.j2", "{% include 'part.j2' %}\n", 2, g.templateLine)
	}
	g.addFile("roles/two/meta/main.yml", "dependencies: [one]", 0, nil)
	for _, name := range []string{"part", "0", "1"} {
		g.addFile("templates/"+name+".j2", "", 2, g.templateLine)
	}
	g.addFile("templates/looked-up.j2", "", 1, func() string { return g.pick("{{ v0 }}", "{{ v1 }}", "plain") })
	g.addFile("files/plain.txt", "", 1, func() string { return g.pick("one", "two", "three") })
	g.addFile("more.yml", "", 2, g.task)
	g.addFile("site.yml", fmt.Sprintf(`- hosts: all
  vars_files: ["vars/{{ (%s == 1) | int }}.yml"]
  roles: [base, {role: one, when: %s}, two]
  handlers:
    - {name: restart, command: "restart {{ v3 }}", notify: after}
    - {name: reload, command: reload, listen: topic}
    - {name: after, command: after}
  tasks:
    - {include_role: {name: late, public: true}, when: %s}
    - {include_tasks: more.yml, loop: [%s], loop_control: {loop_var: outer}}
- hosts: web
  roles: [base]
  tasks:
`, g.name(3), g.condition(), g.condition(), g.value(3)), 2, func() string { return "    " + g.task() })
	g.addFile(
		"other.yml",
		"- hosts: db\n  roles: [base, two]\n  vars:\n",
		2,
		func() string { return "    " + g.definition() },
	)
	g.run("sh", "-ec", "git init -q; git add -A; git -c user.name=a -c user.email=a@example.org commit -qm first")
	return g
}

func (g *editable) addFile(name, head string, lines int, newLine func() string) {
	f := &editableFile{name: name, head: head, newLine: newLine}
	for range lines {
		f.lines = append(f.lines, newLine())
	}
	g.files = append(g.files, f)
	g.write(f)
}

func (g *editable) write(f *editableFile) {
	path := filepath.Join(g.dir, f.name)
	err := os.MkdirAll(filepath.Dir(path), 0o777)
	if err == nil {
		err = os.WriteFile(path, []byte(f.text()), 0o666)
	}
	if err != nil {
		g.t.Fatal(err)
	}
}

func (g *editable) String() string {
	var all strings.Builder
	for _, f := range g.files {
		fmt.Fprintf(&all, "-- %s --\n%s", f.name, f.text())
	}
	return all.String()
}

func (g *editable) name(below int) string { return fmt.Sprint("v", g.IntN(below)) }

func (g *editable) definition() string {
	rank := g.IntN(editableNames)
	return fmt.Sprintf("v%d: %s", rank, g.value(rank))
}

func (g *editable) value(rank int) string {
	if rank < 2 || g.IntN(3) == 0 {
		return g.pick("0", "1", "2", `"{{ inventory_hostname }}"`)
	}
	if g.IntN(2) == 0 {
		return `"{{ ` + g.name(rank) + ` }}"`
	}
	return strings.ReplaceAll(g.pick(
		`"{{ lookup('vars', key) }}"`,
		`"{{ vars['v' ~ 1] }}"`,
		`"{{ hostvars.w1.NAME | default(0) }}"`,
		`"{{ result.skipped | default(NAME) }}"`,
		`"{{ NAME }}-{{ ansible_facts.os_family }}"`,
		`"{{ whole | default({}) | list }}"`,
		`"{{ outer | default(0) }}"`,
		`"{{ made_1 | default(0) }}"`,
		`"{{ lookup('template', 'looked-up.j2') }}"`,
		`"{{ lookup('file', 'plain.txt') }}"`,
		`{member: "{{ NAME }}"}`,
	), "NAME", g.name(rank))
}

func (g *editable) condition() string {
	return g.name(editableNames) + g.pick(" == 1", " != 1", " == 0", " is defined")
}

func (g *editable) task() string {
	rank := g.IntN(editableNames)
	value := g.value(editableNames)
	action := g.pick(
		fmt.Sprintf("set_fact: {v%d: %s}", rank, g.value(rank)),
		fmt.Sprintf(`set_fact: {v%d: "{{ item }}"}, loop: [%s]`, rank, g.value(rank)),
		fmt.Sprintf(`set_fact: {"made_{{ %s }}": %s}`, g.name(2), g.value(2)),
		fmt.Sprintf("block: [{set_fact: {v%d: 1}}], rescue: [{debug: {msg: %s}}]", rank, value),
		`include_vars: "{{ playbook_dir }}/vars/{{ (`+g.name(4)+` == 1) | int }}.yml"`,
		`include_vars: {file: "{{ playbook_dir }}/vars/whole.yml", name: whole}`,
		"command: date, register: result",
		"file: {path: /tmp/a, mode: "+value+"}, notify: restart",
		"file: {path: /tmp/b, mode: "+value+"}, notify: topic",
		"template: {src: main.j2, dest: /etc/main}",
		"template: {src: part.j2, dest: /etc/part}, vars: {"+g.definition()+"}",
		`template: {src: "{{ item }}.j2", dest: "/etc/{{ item }}"}, loop: [0, 1]`,
		`template: {src: "{{ (`+g.name(4)+` == 1) | int }}.j2", dest: /etc/chosen}`,
		"copy: {src: plain.txt, dest: /etc/plain}",
		"copy: {content: "+value+", dest: /etc/content}",
	)
	keyword := g.pick("", "", ", when: "+g.condition(), ", when: "+g.condition(), ", run_once: true", ", name: Same")
	return "- {" + action + keyword + "}"
}

func (g *editable) templateLine() string {
	name := g.name(editableNames)
	return g.pick("text", "other text", "{{ "+name+" | default(9) }}", "{% if "+g.condition()+" %}yes{% endif %}")
}

// edit replaces, adds, removes or moves one line.
func (g *editable) edit() (diff string, undo func()) {
	for diff == "" {
		f := g.files[g.IntN(len(g.files))]
		if f.newLine == nil {
			continue
		}
		lines := f.lines
		at := g.IntN(len(lines))
		without := slices.Delete(slices.Clone(lines), at, at+1)
		f.lines = [][]string{
			slices.Insert(slices.Clone(without), at, f.newLine()),
			slices.Insert(slices.Clone(lines), at, f.newLine()),
			append(slices.Clone(without), lines[at]),
			without,
		}[g.IntN(4)]
		g.write(f)
		undo = func() {
			f.lines = lines
			g.write(f)
		}
		if !slices.Equal(f.lines, lines) {
			diff = g.run("git", "diff")
		}
	}
	return diff, undo
}

func (g *editable) run(program string, args ...string) string {
	command := exec.CommandContext(g.t.Context(), program, args...)
	command.Dir = g.dir
	command.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	var remarks strings.Builder
	command.Stderr = &remarks
	output, err := command.Output()
	if err != nil && len(output) == 0 {
		g.t.Fatalf("%s: %v: %s\n%s", program, err, remarks.String(), g)
	}
	return string(output)
}

// check gives a report without its counts, which are of what was evaluated, and their sum.
func (g *editable) check(program string) (report string, evaluated int) {
	output := []byte(g.run(program, "golden", "check", "--base", "HEAD", "--format", "json"))
	var parts map[string]json.RawMessage
	if err := json.Unmarshal(output, &parts); err != nil {
		g.t.Fatal(err)
	}
	for _, key := range []string{"compared", "not_known"} {
		var count int
		if err := json.Unmarshal(parts[key], &count); err != nil {
			g.t.Fatal(err)
		}
		evaluated += count
		delete(parts, key)
	}
	output, err := json.Marshal(parts)
	if err != nil {
		g.t.Fatal(err)
	}
	return string(output), evaluated
}
