package main

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/varmigrate/varmigrate/internal/ansible/eval"
)

// withoutReuse is the program on one core, with no result standing for another. Only the test binary has it.
const withoutReuse = "varmigrate-without-reuse"

func mainWithoutReuse() {
	runtime.GOMAXPROCS(1)
	eval.WithoutReuse(main)
}

var everyCommand = []string{
	"lint --format json .",
	"explain --format json --playbook site.yml x",
	"render --format json --playbook site.yml",
	"golden update",
	"rewrite --scoped -w .",
	"golden check --format json",
	"golden update",
	"compile . -o build",
}

func TestRecordedProjectsNeedNoReuse(t *testing.T) {
	paths, _ := filepath.Glob("../../conformance/scoped/testdata/*/*.txtar") // the pattern is valid
	if len(paths) == 0 {
		t.Fatal("no projects")
	}
	for _, path := range append(paths, "testdata/projects/mixed.txtar") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			compareWithoutReuse(t, archive, everyCommand)
		})
	}
}

func TestGeneratedProjectsNeedNoReuse(t *testing.T) {
	for seed := range uint64(40) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			commands := []string{"golden update", "render --format json --playbook site.yml"}
			if seed%8 == 0 {
				commands = everyCommand
			}
			compareWithoutReuse(t, tangledProject(seed), commands)
		})
	}
}

func compareWithoutReuse(t *testing.T, project *txtar.Archive, commands []string) {
	t.Helper()
	got := transcript(t, "varmigrate", project, commands)
	want := transcript(t, withoutReuse, project, commands)
	if !strings.Contains(got, "snapshots written") {
		t.Fatalf("golden wrote nothing:\n%s", got)
	}
	wanted := strings.Split(want, "\n")
	for i, line := range strings.Split(got, "\n") {
		if i >= len(wanted) || line != wanted[i] {
			t.Fatalf("with reuse:\n%s\nwithout:\n%s\nin:\n%s", line, wanted[min(i, len(wanted)-1)], txtar.Format(project))
		}
	}
	if len(got) != len(want) {
		t.Fatalf("without reuse there is also:\n%s", want[len(got):])
	}
}

var buildTime = regexp.MustCompile(`time:[-\dT:]+Z`)

// transcript gives what some commands print on a new copy of a project, and all the files that they leave.
func transcript(t *testing.T, program string, project *txtar.Archive, commands []string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "project") // where no other copy is its neighbour
	files, err := txtar.FS(project)
	if err == nil {
		err = os.CopyFS(dir, files)
	}
	if err != nil {
		t.Fatal(err)
	}
	var all strings.Builder
	for _, line := range commands {
		command := exec.CommandContext(t.Context(), program, strings.Fields(line)...)
		command.Dir = dir
		output, status := command.CombinedOutput()
		fmt.Fprintf(&all, "$ %s\n%s%v\n", line, output, status)
	}
	err = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		text, err := os.ReadFile(filepath.Join(dir, path))
		fmt.Fprintf(&all, "-- %s --\n%s", path, text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return buildTime.ReplaceAllString(strings.ReplaceAll(all.String(), dir, "."), "")
}

// A tangler writes projects whose plays and hosts share most definitions, and differ in a few that are read indirectly.
type tangler struct {
	*rand.Rand
	txtar.Archive
}

// A name's templates read only the names before it, so that nothing refers to itself.
var tangledNames = []string{"a", "b", "c", "d", "e", "x"}

func tangledProject(seed uint64) *txtar.Archive {
	g := &tangler{Rand: rand.New(rand.NewPCG(seed, 0))}
	g.add("inventory", "[web]\nw[1:6]\n[db]\nd1\nd2\n")
	g.add("group_vars/all.yml", "{key: a, a: 0, b: 0, c: 0, d: 0, e: 0, x: 0}")
	for _, name := range []string{"group_vars/web", "group_vars/db", "host_vars/d1", "vars/0", "vars/1"} {
		g.add(name+".yml", g.variables())
	}
	for host := 1; host <= 6; host++ {
		g.add(fmt.Sprintf("host_vars/w%d.yml", host), fmt.Sprintf("b: %s", g.pick("1", fmt.Sprint("own", host))))
	}
	for _, role := range []string{"one", "two"} {
		g.add("roles/"+role+"/defaults/main.yml", g.variables())
		g.add("roles/"+role+"/vars/main.yml", g.variables())
		g.add("roles/"+role+"/tasks/main.yml", g.tasks())
	}
	g.add("common.yml", g.play())
	g.add("site.yml", g.play()+"- import_playbook: common.yml\n"+g.play())
	for _, book := range []string{"first.yml", "second.yml"} {
		g.add(book, "- import_playbook: common.yml\n"+g.pick("", "", "  vars: {c: 1}\n", "  when: b == 1\n")+g.play())
	}
	return &g.Archive
}

func (g *tangler) add(name, text string) {
	g.Files = append(g.Files, txtar.File{Name: name, Data: []byte(text + "\n")})
}

func (g *tangler) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *tangler) variables() string {
	var pairs []string
	for i, name := range tangledNames {
		if g.IntN(4) == 0 {
			pairs = append(pairs, name+": "+g.value(i))
		}
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}

func (g *tangler) value(rank int) string {
	if rank == 0 || g.IntN(5) == 0 {
		return g.pick("0", "1", "[1]", `"{{ inventory_hostname }}"`, `"{{ group_names }}"`)
	}
	return strings.ReplaceAll(g.pick(
		`"{{ NAME }}"`,
		`"{{ NAME }}-{{ inventory_hostname }}"`,
		`"{{ lookup('vars', key) }}"`,
		`"{{ hostvars[inventory_hostname].NAME }}"`,
		`"{{ groups.web | map('extract', hostvars, 'NAME') | list }}"`,
		`"{{ NAME if a == 1 else role_name | default(a) }}"`,
		`"{{ result.skipped | default(NAME) }}"`,
		`{member: "{{ NAME }}"}`,
	), "NAME", tangledNames[g.IntN(rank)])
}

func (g *tangler) tasks() string {
	var tasks []string
	for range 1 + g.IntN(3) {
		rank := g.IntN(len(tangledNames))
		action := g.pick(
			fmt.Sprintf("set_fact: {%s: %s}", tangledNames[rank], g.value(rank)),
			fmt.Sprintf(`set_fact: {%s: "{{ item }}"}, loop: [1, %s]`, tangledNames[rank], g.value(rank)),
			`include_vars: "{{ playbook_dir }}/vars/{{ (a == 1) | int }}.yml"`,
			"command: date, register: result",
			fmt.Sprintf(`copy: {content: %s, dest: /%d}`, g.value(rank), g.IntN(9)),
			fmt.Sprintf(`copy: {content: "{{ item.v }}", dest: "/{{ item.k }}"}, loop: [{u: "{{ result }}", k: %d, v: %s}]`,
				g.IntN(9), g.value(rank)),
		)
		keyword := g.pick("", "", ", when: b == 1", ", when: c == 0", `, when: "'db' in group_names"`, ", run_once: true")
		tasks = append(tasks, "{"+action+keyword+"}")
	}
	return "[" + strings.Join(tasks, ", ") + "]"
}

func (g *tangler) play() string {
	return fmt.Sprintf(
		"- {hosts: %s, vars: %s, roles: [%s], tasks: %s}\n",
		g.pick("all", "all", "web", "db"),
		g.variables(),
		g.pick("", "one", "one, two", "two"),
		g.tasks(),
	)
}
