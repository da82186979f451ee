package compile

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/tree"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

const (
	// anyHost stands for inventory_hostname in a pattern.
	anyHost = "\x00"
	// These bound the search for the paths that an expression may give.
	maxAlternatives = 200
	maxIndirection  = 6
)

var passwordOption = lazy.Regexp(` +(length|chars|encrypt|ident|seed)=| +$`)

// writtenArguments are those by which modules name what they create.
var writtenArguments = []string{"dest", "path", "creates", "privatekey_path"}

// findState finds the paths in the project that a run may write to.
func (c *compiler) findState() {
	for _, f := range c.Project.Files() {
		for _, site := range c.Project.Sites(f) {
			if strings.Contains(site.Text, "password") {
				c.findPasswords(site)
			}
		}
		for _, task := range c.Project.TasksIn(f) {
			if kind, over := task.Loop(); kind == "password" {
				for _, term := range ansible.Listed(over) {
					c.keepPassword(f, c.pathsOfText(f, term.Value, 0), f.ErrorAt(term, ""))
				}
			}
			c.findWritten(task)
		}
	}
}

func (c *compiler) findWritten(task *ansible.Task) {
	if slices.Contains([]string{"stat", "slurp", "find"}, task.Module) || source.Text(task.Arg("state")) == "absent" {
		return
	}
	for _, name := range writtenArguments {
		written := task.Arg(name)
		if !ansible.Templated(source.Text(written)) && (task.Module != "fetch" || name != "dest" || written == nil) {
			continue
		}
		for _, path := range c.pathsOfText(task.File, written.Value, 0) {
			if source.Text(task.Arg("state")) == "directory" || task.Module == "fetch" && !ansible.IsTrue(task.Arg("flat")) {
				path += "/" + ansible.Wildcard
			}
			paths := []string{path}
			if task.Module == "fetch" {
				paths = c.fromPlaybook(task.File, path)
			}
			for _, path := range paths {
				if !c.keep(path, false) {
					c.Warnings = append(c.Warnings, task.File.ErrorAt(written, "this may write into the compiled tree; give it a folder of its own, which compile then links to the source"))
				}
			}
		}
	}
}

func (c *compiler) findPasswords(site *ansible.Site) {
	for _, tag := range site.Tags() {
		for _, root := range tag.Exprs {
			for _, call := range ast.All[*ast.Call](root) {
				callee, args := tree.Called(call)
				if plugin, _ := tree.Text(append(args, &ast.Nil{})[0]); jinjanames.IsLookup(callee) && jinjanames.Short(plugin) == "password" && len(args) > 1 {
					c.keepPassword(site.File, c.pathsOf(site.File, args[1], 0), site.ErrorAt(call.Start, ""))
				}
			}
		}
	}
}

func (c *compiler) keepPassword(f *varfile.File, terms []string, at *source.Error) {
	for _, term := range terms {
		name := term
		if option := passwordOption().FindStringIndex(term); option != nil {
			name = term[:option[0]]
		}
		for _, path := range c.fromPlaybook(f, name) {
			if strings.HasPrefix(path, ansible.Wildcard) || !c.keep(path, true) {
				at.Message = "the path of this password cannot be told, so it may be made anew in the compiled tree; name its folder under state in .varmigrate.yaml"
				c.Warnings = append(c.Warnings, at)
			}
		}
	}
}

// fromPlaybook resolves a relative path.
func (c *compiler) fromPlaybook(f *varfile.File, path string) []string {
	if filepath.IsAbs(path) || strings.HasPrefix(path, ansible.Wildcard) || strings.HasPrefix(path, "~") {
		return []string{path}
	}
	var paths []string
	for _, dir := range c.playbookDirs(f) {
		paths = append(paths, dir+"/"+path)
	}
	return paths
}

// keep notes what must be linked for a path to stay with the source. It reports false if that cannot be done.
// A link to a file that is not there yet serves only what writes through it.
func (c *compiler) keep(pattern string, writesThrough bool) bool {
	root := c.Project.Root
	fixed := strings.IndexAny(pattern+ansible.Wildcard, ansible.Wildcard+anyHost)
	dir := filepath.Dir(pattern[:fixed] + "x")
	if !ansible.Inside(dir, root) || slices.ContainsFunc(c.Project.Settings.State, func(named string) bool { return ansible.Inside(dir, named) }) {
		return true
	}
	for dir != root && !exists(filepath.Dir(dir)) {
		dir = filepath.Dir(dir)
	}
	holdsSource := dir == root || slices.ContainsFunc(c.Project.Files(), func(f *varfile.File) bool { return ansible.Inside(f.Abs, dir) })
	switch {
	case !holdsSource:
		c.State = append(c.State, dir)
	case strings.Contains(pattern, anyHost):
		hosts := c.hostNames()
		kept := len(hosts) > 0
		for _, host := range hosts {
			kept = c.keep(strings.ReplaceAll(pattern, anyHost, host), writesThrough) && kept
		}
		return kept
	case fixed == len(pattern) && (writesThrough || exists(pattern)):
		if !c.Project.Loader.IsDir(pattern) {
			c.State = append(c.State, filepath.Clean(pattern))
		}
	default:
		return false
	}
	return true
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (c *compiler) hostNames() []string {
	var names []string
	for _, name := range c.Project.Inventories {
		for _, host := range c.Project.LoadInventory([]string{name}).Hosts() {
			names = append(names, host.Name)
		}
	}
	return append(names, "localhost")
}

func (c *compiler) playbookDirs(f *varfile.File) []string {
	var dirs, all []string
	for play, touched := range c.Touched {
		if all = append(all, play.Book.Dir); touched[f] {
			dirs = append(dirs, play.Book.Dir)
		}
	}
	if dirs == nil {
		dirs = all
	}
	return slices.Compact(slices.Sorted(slices.Values(dirs)))
}

func product(heads, tails []string) []string {
	var all []string
	for _, head := range heads {
		for _, tail := range tails {
			all = append(all, head+tail)
		}
	}
	all = slices.Compact(slices.Sorted(slices.Values(all)))
	return all[:min(len(all), maxAlternatives)]
}

// pathsOfText lists the texts that a template may give, with a * for each part that cannot be told.
func (c *compiler) pathsOfText(f *varfile.File, text string, depth int) []string {
	template, err := c.Project.Template(text)
	if err != nil {
		return []string{ansible.Wildcard}
	}
	paths := []string{""}
	for _, part := range template.Parts {
		switch part := part.(type) {
		case *ast.Text:
			paths = product(paths, []string{part.Value})
		case *ast.Output:
			paths = product(paths, c.pathsOf(f, part.X, depth))
		default:
			paths = product(paths, []string{ansible.Wildcard})
		}
	}
	return paths
}

func (c *compiler) pathsOf(f *varfile.File, n ast.Node, depth int) []string {
	n = ast.Unparen(n)
	name, args := tree.Called(n)
	if applied, ok := n.(*ast.Filter); ok {
		name, args = jinjanames.Short(applied.Name), append([]ast.Node{applied.X}, applied.Args...)
	}
	sum, isSum := n.(*ast.Binary)
	references := c.Reader.InExpression(n, true)
	switch literal, isText := tree.Text(n); {
	case isText:
		return c.pathsOfText(f, literal, depth)
	case isSum && (sum.Op == ast.Add || sum.Op == ast.Concat):
		return product(c.pathsOf(f, sum.Left, depth), c.pathsOf(f, sum.Right, depth))
	case len(args) == 1 && (name == "str" || name == "string"):
		return c.pathsOf(f, args[0], depth)
	case len(args) > 1 && (name == "default" || name == "d"):
		return append(c.pathsOf(f, args[0], depth), c.pathsOf(f, args[1], depth)...)
	case len(references) == 1 && references[0].Node == n && depth < maxIndirection:
		if paths := c.pathsOfName(f, references[0].Name, depth+1); paths != nil {
			return paths
		}
	}
	return []string{ansible.Wildcard}
}

func (c *compiler) pathsOfName(f *varfile.File, name string, depth int) []string {
	var paths []string
	switch role := c.Project.RoleOf(f); {
	case name == "playbook_dir":
		return c.playbookDirs(f)
	case name == "inventory_hostname":
		return []string{anyHost}
	case name == "role_path" && role != nil:
		return []string{role.Dir}
	case name == "inventory_dir":
		for _, source := range c.Project.Inventories {
			if path := c.Project.Loader.Real(source); c.Project.Loader.IsDir(path) {
				paths = append(paths, path)
			} else {
				paths = append(paths, filepath.Dir(path))
			}
		}
		return paths
	}
	for _, v := range c.Definitions[name] {
		if v.Value != nil && v.Value.Kind == yaml.ScalarNode && len(paths) < maxAlternatives {
			paths = append(paths, c.pathsOfText(f, v.Value.Value, depth)...)
		}
	}
	return paths
}
