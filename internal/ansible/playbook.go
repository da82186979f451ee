package ansible

import (
	"cmp"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A Playbook is a file of plays.
type Playbook struct {
	File  *varfile.File
	Dir   string
	Plays []*Play
}

// A Play is one entry of a playbook: a play or, if Import is set, an import_playbook.
type Play struct {
	Book   *Playbook
	Node   *yaml.Node
	Import *yaml.Node
	Vars   *varfile.Set

	PreTasks, Roles, Tasks, PostTasks, Handlers []*Task
}

func importedPlaybook(entry *yaml.Node) *yaml.Node {
	return cmp.Or(
		source.Get(entry, "import_playbook"),
		source.Get(entry, "ansible.builtin.import_playbook"),
		source.Get(entry, "ansible.legacy.import_playbook"),
	)
}

// Playbook reads a file as a playbook, once.
func (p *Project) Playbook(f *varfile.File) *Playbook {
	return p.playbooks.get(f, func() *Playbook {
		book := p.readBooks.get(f, func() *Playbook { return readPlaybook(f) })
		if !p.settled {
			p.Playbooks = append(p.Playbooks, book)
			p.Use(f, PlaybookFile)
		}
		return book
	})
}

func readPlaybook(f *varfile.File) *Playbook {
	book := &Playbook{File: f, Dir: filepath.Dir(f.Abs)}
	for _, node := range source.Items(f.Root()) {
		section := func(key string) []*Task { return newTasks(f, source.Get(node, key)) }
		book.Plays = append(book.Plays, &Play{
			Book:      book,
			Node:      node,
			Import:    importedPlaybook(node),
			Vars:      varfile.FromNode(f, source.Get(node, "vars")),
			PreTasks:  section("pre_tasks"),
			Tasks:     section("tasks"),
			PostTasks: section("post_tasks"),
			Handlers:  section("handlers"),
			Roles:     newRoleCalls(f, source.Get(node, "roles"), IsTrue(source.Get(node, "scoped"))),
		})
	}
	return book
}

// PlaybookFor invents a playbook that runs a role, a file of its tasks, or a file of tasks alone.
func (p *Project) PlaybookFor(role *Role, tasks *varfile.File) *Playbook {
	book := &Playbook{File: varfile.NewFile(source.New("", ""), ""), Dir: p.Root}
	node := &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{varfile.String("hosts"), varfile.String("all")}}
	call := &Task{File: book.File, Node: &yaml.Node{}, ModuleValue: node, Module: "import_tasks", Args: &varfile.Set{}}
	if tasks != nil {
		call.Args.Add(&varfile.Var{Name: "file", Value: varfile.String(tasks.Abs)})
	}
	if role != nil {
		call.Module = "import_role"
		call.Args.Add(&varfile.Var{Name: "name", Value: varfile.String(role.Dir)})
	}
	if role != nil && tasks != nil {
		from, _ := filepath.Rel(filepath.Join(role.Dir, "tasks"), tasks.Abs)
		call.Args.Add(&varfile.Var{Name: "tasks_from", Value: varfile.String(from)})
	}
	book.Plays = []*Play{{Book: book, Node: node, Tasks: []*Task{call}}}
	return book
}

// Imported returns the playbook that an import_playbook names, or nil.
func (p *Project) Imported(play *Play) *Playbook {
	name := p.Pattern(Search{PlaybookDir: play.Book.Dir}, play.Import.Value)
	paths := []string{name, filepath.Join(play.Book.Dir, name)}
	if !filepath.IsAbs(name) {
		paths = paths[1:]
	}
	if parts := strings.SplitN(name, ".", 3); len(parts) == 3 {
		if dir := p.collection(parts[0]+"."+parts[1], play.Book.Dir); dir != "" {
			inCollection := filepath.Join(dir, "playbooks", strings.ReplaceAll(parts[2], ".", "/"))
			paths = append(paths, inCollection+".yml", inCollection+".yaml")
		}
	}
	for _, path := range paths {
		if p.Loader.IsFile(path) {
			return p.Playbook(p.Loader.Load(path))
		}
	}
	return nil
}
