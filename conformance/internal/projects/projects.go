// Package projects makes seeded random Ansible projects, and runs them with the real ansible-playbook.
//
// A project defines x and y at many levels, and has debug tasks, its probes, that print x.
// Its tasks set and print variables, and copy or render files inside its own folder, on local connections.
package projects

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

const (
	// Playbook is the file that a project is run from.
	Playbook = "site.yml"
	// Variable is the name that the probes print.
	Variable = "x"
	// Undefined is what a probe prints in place of a variable that has no value.
	Undefined = "UNDEFINED"
)

// A Project is a tree of files and the way to run it.
type Project struct {
	// Files holds texts by relative path.
	Files map[string]string
	// Args holds the -i and -e options, which ansible-playbook and varmigrate both take.
	Args []string
	// LateArgs holds -e options that only a run is given, so that a migration cannot allow for them.
	LateArgs []string
}

// Generate returns the project of a seed.
func Generate(seed uint64) Project { return newGenerator(seed).project() }

// GenerateVaried returns a project that also has what a rewrite can trip over: anchors, folded scalars,
// files in which braces are text, and extra vars over any name.
func GenerateVaried(seed uint64) Project {
	g := newGenerator(seed)
	g.varied = true
	g.project()
	g.lateExtraVars()
	return g.Project
}

func newGenerator(seed uint64) *generator {
	return &generator{Project: Project{Files: map[string]string{}}, random: rand.New(rand.NewPCG(seed, 0)), budget: 9}
}

func (g *generator) project() Project {
	g.density = []int{8, 20, 35}[g.random.IntN(3)]
	g.settings()
	g.inventories()
	g.playbooks()
	for range 2 {
		if g.chance(4) {
			g.Args = append(g.Args, "-e", g.extraVars())
		}
	}
	return g.Project
}

// FromArchive returns the files of a txtar archive as a project.
func FromArchive(t testing.TB, path string) Project {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	p := Project{Files: map[string]string{}}
	for _, file := range archive.Files {
		p.Files[file.Name] = string(file.Data)
	}
	return p
}

// Read returns the texts of the regular files below a folder, by relative path.
func Read(t testing.TB, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		text, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// Write writes the files to a temporary folder, and returns that.
func (p Project) Write(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range p.Files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

type generator struct {
	Project
	random *rand.Rand
	// density is the chance, in percent, that a place of middling strength defines a name.
	density int
	// budget is how many more roles, blocks and task files there may be.
	budget   int
	serial   int
	mappings bool
	varied   bool
	// ranModule is set once a task starts a module, which takes as long as the rest of a project.
	ranModule bool
	groups    []string
	roles     []string // the finished ones, which can be used again without a cycle
}

func (g *generator) chance(percent int) bool { return g.random.IntN(100) < percent }

func (g *generator) pick(choices ...string) string { return choices[g.random.IntN(len(choices))] }

// unique returns a name or value that the project has nowhere else.
func (g *generator) unique(prefix string) string {
	g.serial++
	return fmt.Sprintf("%s%03d", prefix, g.serial)
}

func (g *generator) settings() {
	cfg := lines{"[defaults]", "roles_path = roles"}
	g.mappings = g.chance(25)
	if g.mappings && g.chance(75) {
		cfg = append(cfg, "hash_behaviour = merge")
	}
	if g.chance(20) {
		cfg = append(cfg, "private_role_vars = "+g.pick("true", "yes", "false"))
	}
	if g.chance(6) {
		order := strings.Fields(
			"all_inventory groups_inventory all_plugins_inventory all_plugins_play groups_plugins_inventory groups_plugins_play",
		)
		g.shuffle(order)
		cfg = append(cfg, "precedence = "+strings.Join(order, ", "))
	}
	g.write("ansible.cfg", cfg)
}

func (g *generator) shuffle(items []string) {
	g.random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
}

func (g *generator) extraVars() string {
	switch g.random.IntN(3) {
	case 0:
		return g.pick("x", "y") + "=" + g.unique("v")
	case 1:
		return `{"x": ` + g.value("x") + "}"
	}
	name := g.unique("extra") + ".yml"
	g.write(name, g.someVars())
	return "@" + name
}

// value returns a value that is JSON, YAML and a Python literal at once. Only x refers to y, so there is no cycle.
func (g *generator) value(name string) string {
	text := g.unique("v")
	switch {
	case name == "x" && g.chance(25):
		text += "-{{ y }}"
	case g.chance(6):
		text += "-{{ inventory_hostname }}"
	case g.chance(6):
		return fmt.Sprint(g.serial)
	case g.chance(4):
		return `["` + text + `"]`
	}
	if name == "x" && g.mappings && g.chance(90) {
		return fmt.Sprintf(`{"k%d": 1, "last": "%s", "deep": {"k%[1]d": [2]}}`, g.serial, text)
	}
	return `"` + text + `"`
}

// vars defines each name with a chance that is weight times the density.
func (g *generator) vars(weight int) lines {
	var out lines
	for _, name := range []string{"x", "y"} {
		if g.chance(min(90, weight*g.density)) {
			out = append(out, name+": "+g.value(name))
		}
	}
	return out
}

// someVars defines at least one name.
func (g *generator) someVars() lines {
	if out := g.vars(1); out != nil {
		return out
	}
	name := g.pick("x", "y")
	return lines{name + ": " + g.value(name)}
}

// lines is a piece of a file.
type lines []string

func (g *generator) write(path string, text lines) {
	if text != nil {
		g.Files[filepath.ToSlash(filepath.Clean(path))] = strings.Join(text, "\n") + "\n"
	}
}

// under returns the lines as the value of a key, or nothing if there are none.
func (l lines) under(key string) lines {
	if l == nil {
		return nil
	}
	out := lines{key + ":"}
	for _, line := range l {
		out = append(out, "  "+line)
	}
	return out
}

// item returns the parts as one item of a list.
func item(first string, parts ...lines) lines {
	out := lines{"- " + first}
	for _, part := range parts {
		for _, line := range part {
			out = append(out, "  "+line)
		}
	}
	return out
}
