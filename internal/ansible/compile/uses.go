package compile

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/reach"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

var (
	// writtenArguments are those by which modules name what they create.
	writtenArguments = []string{"dest", "path", "creates", "privatekey_path"}
	// pathArguments name a path on the task's host.
	pathArguments  = append([]string{"paths", "removes", "chdir", "csr_path"}, writtenArguments...)
	commandModules = []string{"command", "shell", "script"}
	// pathlessModules may be given a path, and do nothing on disk that a link would change.
	pathlessModules = strings.Fields(`set_fact debug assert fail add_host include_vars include_tasks import_tasks
		include_role import_role`)
)

// A use is a path in the project's tree that a task works on.
type use struct {
	task *ansible.Task
	// argument is empty for a word of a command line.
	argument string
	path     string
	// relative is set if the path starts at the folder that the task runs in.
	relative bool
	// created is set for a word that a command line plainly writes to.
	created bool
}

// A locality says whether a task runs on the controller, where a relative path starts at the playbook's folder.
type locality int

const (
	remote locality = iota
	localOnSomeHosts
	local
)

func isLocalhost(n *yaml.Node) bool {
	return slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, source.Text(n))
}

func (p *pathFinder) localityOf(task *ansible.Task) locality {
	if task.Module == "fetch" || task.ModuleKey != nil && task.ModuleKey.Value == "local_action" {
		return local
	}
	locals := 0
	for _, step := range p.Steps[task] {
		var delegate, connection *yaml.Node
		for at := step; at != nil; at = at.Parent {
			if at.Task != nil && (at == step || !at.Task.Dynamic()) {
				delegate = cmp.Or(delegate, at.Task.Keyword("delegate_to"))
				connection = cmp.Or(connection, at.Task.Keyword("connection"))
			}
		}
		connection = cmp.Or(connection, source.Get(step.Play.Node, "connection"))
		if source.Text(connection) == "local" || isLocalhost(cmp.Or(delegate, source.Get(step.Play.Node, "hosts"))) {
			locals++
		} else if delegate != nil {
			return remote
		}
	}
	switch {
	case locals > 0 && locals == len(p.Steps[task]):
		return local
	case locals > 0 || p.hasLocalHosts:
		return localOnSomeHosts
	}
	return remote
}

func (p *pathFinder) everyInventoryHasLocalHosts() bool {
	dirs := p.inventoryDirs()
	for _, dir := range dirs {
		if !slices.ContainsFunc(p.Definitions["ansible_connection"], func(v *varfile.Var) bool {
			shared := ansible.Inside(v.File.Abs, filepath.Join(p.root, "group_vars"))
			return source.Text(v.Value) == "local" && (shared || ansible.Inside(v.File.Abs, dir))
		}) {
			return false
		}
	}
	return len(dirs) > 0
}

// workDirs lists the folders on the controller that a task's relative paths start at.
func (p *pathFinder) workDirs(task *ansible.Task) []string {
	var dirs []string
	if p.localityOf(task) != remote {
		dirs = p.playbookDirs(task.File)
	}
	chdir := task.Arg("chdir")
	if chdir == nil {
		return dirs
	}
	var changed []string
	for _, pattern := range p.pathsOfText(placeOf(task), chdir.Value) {
		changed = append(changed, under(dirs, pattern)...)
	}
	return slices.DeleteFunc(changed, func(dir string) bool { return !ansible.Inside(dir, p.root) })
}

// uses lists those of every task.
func (p *pathFinder) uses() []use {
	var found []use
	for _, f := range p.Project.Files() {
		anchored := map[*ansible.Task]bool{}
		for _, site := range p.Project.Sites(f) {
			if slices.ContainsFunc(p.ReadsOf(site), func(read *reach.Read) bool { return p.anchored[read.Name] }) {
				anchored[site.Task] = true
			}
		}
		for _, task := range p.Project.TasksIn(f) {
			acts := task.ModuleKey != nil && !slices.Contains(pathlessModules, task.Module)
			if acts && (anchored[task] || p.localityOf(task) != remote) {
				found = append(found, p.usesOf(task)...)
			}
		}
	}
	return found
}

func (p *pathFinder) usesOf(task *ansible.Task) []use {
	var found []use
	add := func(argument, pattern string, dirs []string) {
		for _, path := range under(dirs, pattern) {
			if ansible.Inside(path, p.root) {
				found = append(found, use{task: task, argument: argument, path: path, relative: isRelative(pattern)})
			}
		}
	}
	workDirs := p.workDirs(task)
	addCommand := func(text string) {
		for _, line := range p.pathsOfText(placeOf(task), text) {
			created := createdBy(line)
			for _, word := range words(line) {
				first := len(found)
				add("", word, workDirs)
				for i := first; i < len(found); i++ {
					found[i].created = slices.Contains(created, word)
				}
			}
		}
	}
	isCommand := slices.Contains(commandModules, task.Module)
	if isCommand {
		addCommand(task.Free)
	}
	for _, arg := range task.Args.All() {
		var dirs []string
		switch {
		case arg.Name == "chdir" && p.localityOf(task) != remote:
			dirs = p.playbookDirs(task.File)
		case arg.Name == "src" && task.Module == "slurp", arg.Name != "chdir" && slices.Contains(pathArguments, arg.Name):
			dirs = workDirs
		}
		for _, value := range ansible.Listed(arg.Value) {
			if isCommand && (arg.Name == "cmd" || arg.Name == "argv") {
				addCommand(value.Value)
				continue
			}
			for _, pattern := range p.pathsOfText(placeOf(task), value.Value) {
				add(arg.Name, pattern, dirs)
			}
		}
	}
	return found
}

var (
	creatingCommand = lazy.Regexp(`(?:(?:^|\s)\d?>>?|\b(?:tee|touch|mkdir)(?: +-[ap])? )\s*["']?([^\s"'<>;|&()]+)`)
	// quotedCode matches a quoted text. One with a space may be a program, as for awk, in which > compares.
	quotedCode = lazy.Regexp(`"[^"]*"|'[^']*'`)
	changesDir = lazy.Regexp(`\b(cd|pushd) `)
)

// createdBy lists the words of a command line that it redirects output to, or gives to tee, touch or mkdir.
func createdBy(line string) []string {
	line = quotedCode().ReplaceAllStringFunc(line, func(quoted string) string {
		if strings.Contains(quoted, " ") {
			return "''"
		}
		return quoted
	})
	var created []string
	for _, match := range creatingCommand().FindAllStringSubmatch(line, -1) {
		if !isRelative(match[1]) || !changesDir().MatchString(line) {
			created = append(created, match[1])
		}
	}
	return created
}

// A lookupTerm is an argument of a lookup.
type lookupTerm struct {
	plugin string
	site   *ansible.Site
	node   ast.Node
}

// lookupTerms lists those of the sites that hold a text.
func (p *pathFinder) lookupTerms(holding string) []lookupTerm {
	var found []lookupTerm
	for _, f := range p.Project.Files() {
		for _, site := range p.Project.Sites(f) {
			if !strings.Contains(site.Text, holding) {
				continue
			}
			for _, tag := range site.Tags() {
				for _, root := range tag.Exprs {
					found = append(found, termsIn(site, root)...)
				}
			}
		}
	}
	return found
}

func termsIn(site *ansible.Site, root ast.Node) []lookupTerm {
	var found []lookupTerm
	for _, call := range ast.All[*ast.Call](root) {
		callee, args := tree.Called(call)
		if !jinjanames.IsLookup(callee) || len(args) == 0 {
			continue
		}
		plugin, _ := tree.Text(args[0])
		for _, arg := range args[1:] {
			terms := []ast.Node{arg}
			switch arg := arg.(type) {
			case *ast.Keyword:
				terms = nil
			case *ast.List:
				terms = arg.Items
			}
			for _, term := range terms {
				found = append(found, lookupTerm{jinjanames.Short(plugin), site, term})
			}
		}
	}
	return found
}

func (p *pathFinder) pathsOfTerm(term lookupTerm) []string {
	return p.pathsOf(place{file: term.site.File, task: term.site.Task}, term.node)
}
