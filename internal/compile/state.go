package compile

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/tree"
	"github.com/varmigrate/varmigrate/internal/varfile"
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
		c.state = append(c.state, dir)
	case strings.Contains(pattern, anyHost):
		hosts := c.hostNames()
		kept := len(hosts) > 0
		for _, host := range hosts {
			kept = c.keep(strings.ReplaceAll(pattern, anyHost, host), writesThrough) && kept
		}
		return kept
	case fixed == len(pattern) && (writesThrough || exists(pattern)):
		if !c.Project.Loader.IsDir(pattern) {
			c.state = append(c.state, filepath.Clean(pattern))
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
