package compile

import (
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/jinjanames"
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
