package compile

import (
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/reach"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

const (
	// anyHost stands for inventory_hostname in a pattern.
	anyHost = "\x00"
	// These bound the search for the paths that an expression may give.
	maxAlternatives = 200
	maxIndirection  = 6
)

// A pathFinder tells which paths a project's expressions may give. Each is a pattern, with a * for what cannot be told.
// Patterns are not cleaned, since the way that a path takes decides where it leads in another tree.
type pathFinder struct {
	*reach.Analysis
	root       string
	dirsOfFile map[*varfile.File][]string
	// pathsOfTexts keeps names with many definitions, each of which reads such a name, from taking exponential time.
	pathsOfTexts map[placedText][]string
	// anchored holds the names whose values may start at one of the project's folders.
	anchored map[string]bool
	// hasLocalHosts is set if every inventory gives some host a local connection.
	hasLocalHosts bool
}

// A place is where an expression is evaluated. depth counts the variables that led to it.
type place struct {
	file  *varfile.File
	task  *ansible.Task
	depth int
}

type placedText struct {
	at   place
	text string
}

func placeOf(task *ansible.Task) place { return place{file: task.File, task: task} }

func (at place) deeper() place {
	at.depth++
	return at
}

func newPathFinder(analysis *reach.Analysis) *pathFinder {
	p := &pathFinder{
		Analysis:     analysis,
		root:         analysis.Project.Root,
		dirsOfFile:   map[*varfile.File][]string{},
		pathsOfTexts: map[placedText][]string{},
	}
	p.anchored = p.findAnchored()
	p.hasLocalHosts = p.everyInventoryHasLocalHosts()
	return p
}

func (p *pathFinder) pathsOfText(at place, text string) []string {
	if !ansible.Templated(text) {
		return []string{text}
	}
	template, err := p.Project.Template(text)
	if err != nil {
		return []string{ansible.Wildcard}
	}
	key := placedText{at, text}
	if p.pathsOfTexts[key] == nil {
		p.pathsOfTexts[key] = p.pathsOfAll(at, template.Parts, "")
	}
	return slices.Clone(p.pathsOfTexts[key])
}

func (p *pathFinder) pathsOfAll(at place, parts []ast.Node, separator string) []string {
	paths := []string{""}
	for i, part := range parts {
		if i > 0 {
			paths = product(paths, []string{separator})
		}
		paths = product(paths, p.pathsOf(at, part))
	}
	return paths
}

// formatted gives the parts of "%s/b" % a or "%s/b" | format(a), or nil.
func formatted(n ast.Node) []ast.Node {
	name, args := tree.Applied(n)
	if operation, ok := n.(*ast.Binary); ok && operation.Op == ast.Modulo {
		args = []ast.Node{operation.Left, operation.Right}
		if values, ok := ast.Unparen(operation.Right).(*ast.Tuple); ok {
			args = append(args[:1], values.Items...)
		}
	} else if name != "format" || len(args) == 0 {
		return nil
	}
	format, _ := tree.Text(args[0])
	texts := strings.Split(format, "%s")
	if len(texts) != len(args) || strings.Count(format, "%") != len(args)-1 {
		return nil
	}
	parts := []ast.Node{&ast.Text{Value: texts[0]}}
	for i := 1; i < len(args); i++ {
		parts = append(parts, args[i], &ast.Text{Value: texts[i]})
	}
	return parts
}

// readsWorkDir reports whether a call is lookup('env', 'PWD').
func readsWorkDir(name string, args []ast.Node) bool {
	if name != "lookup" || len(args) != 2 {
		return false
	}
	plugin, _ := tree.Text(args[0])
	variable, _ := tree.Text(args[1])
	return jinjanames.Short(plugin) == "env" && variable == "PWD"
}

// joined gives the parts of a + b, a ~ b, a format or [a, b] | path_join, and what stands between them.
func joined(n ast.Node) (parts []ast.Node, separator string) {
	if sum, ok := n.(*ast.Binary); ok && (sum.Op == ast.Add || sum.Op == ast.Concat) {
		return []ast.Node{sum.Left, sum.Right}, ""
	}
	if parts := formatted(n); parts != nil {
		return parts, ""
	}
	if name, args := tree.Applied(n); name == "path_join" && len(args) == 1 {
		switch list := ast.Unparen(args[0]).(type) {
		case *ast.List:
			return list.Items, "/"
		case *ast.Tuple:
			return list.Items, "/"
		}
	}
	return nil, ""
}

// pathSuffixes holds what each filter of one argument adds to a path.
var pathSuffixes = map[string]string{
	"str": "", "string": "", "quote": "", "trim": "", "realpath": "", "normpath": "", "expanduser": "", "dirname": "/..",
}

func (p *pathFinder) pathsOf(at place, n ast.Node) []string {
	n = ast.Unparen(n)
	switch n := n.(type) {
	case *ast.Text:
		return []string{n.Value}
	case *ast.Output:
		return p.pathsOf(at, n.X)
	case *ast.String:
		return p.pathsOfText(at, n.Value)
	case *ast.Conditional:
		if n.Else != nil {
			return slices.Concat(p.pathsOf(at, n.Then), p.pathsOf(at, n.Else))
		}
	}
	if parts, separator := joined(n); parts != nil {
		return p.pathsOfAll(at, parts, separator)
	}
	name, args := tree.Applied(n)
	if suffix, known := pathSuffixes[name]; known && len(args) == 1 {
		return product(p.pathsOf(at, args[0]), []string{suffix})
	}
	if len(args) > 1 && jinjanames.IsDefault(name) {
		return slices.Concat(p.pathsOf(at, args[0]), p.pathsOf(at, args[1]))
	}
	if readsWorkDir(name, args) {
		return []string{p.root}
	}
	paths := p.pathsOfMagic(at, p.nameOf(n))
	for _, value := range p.valuesOf(at, n) {
		if value.Kind == yaml.ScalarNode && len(paths) < maxAlternatives {
			paths = append(paths, p.pathsOfText(at.deeper(), value.Value)...)
		}
	}
	if paths == nil {
		return []string{ansible.Wildcard}
	}
	return paths
}

// nameOf returns the variable that an expression reads, if that is all that it does.
func (p *pathFinder) nameOf(n ast.Node) string {
	if references := p.Reader.InExpression(n, true); len(references) == 1 && references[0].Node == n {
		return references[0].Name
	}
	return ""
}

// valuesOf lists what is written for a variable, a loop's item, or a key of either.
func (p *pathFinder) valuesOf(at place, n ast.Node) []*yaml.Node {
	if at.depth >= maxIndirection {
		return nil
	}
	var values []*yaml.Node
	name := p.nameOf(n)
	if at.task != nil && at.task.Loops() && name == at.task.LoopVars()[0] {
		return p.itemsOf(at)
	}
	for _, v := range p.Definitions[name] {
		if v.Value != nil {
			values = append(values, source.Resolve(v.Value))
		}
	}
	if member, ok := n.(*ast.Member); ok && name == "" {
		for _, owner := range p.valuesOf(at, member.X) {
			if value := source.Get(owner, member.Name); value != nil {
				values = append(values, value)
			}
		}
	}
	return values
}

func (p *pathFinder) itemsOf(at place) []*yaml.Node {
	kind, over := at.task.Loop()
	if kind != "" && kind != "items" && kind != "list" {
		return nil
	}
	items := slices.Clone(source.Items(over))
	template, _ := p.Project.Template(source.Text(over))
	if tag, whole := scoped.WholeTag(template); whole {
		for _, list := range p.valuesOf(at.deeper(), tag.X) {
			items = append(items, source.Items(list)...)
		}
	}
	return items
}

func (p *pathFinder) pathsOfMagic(at place, name string) []string {
	switch name {
	case "playbook_dir":
		return slices.Clone(p.playbookDirs(at.file))
	case "inventory_hostname":
		return []string{anyHost}
	case "inventory_dir":
		return p.inventoryDirs()
	case "inventory_file":
		return p.inventoryFiles()
	case "ansible_config_file":
		if path := filepath.Join(p.root, "ansible.cfg"); exists(path) {
			return []string{path}
		}
	case "role_path":
		if role := p.Project.RoleOf(at.file); role != nil {
			return []string{role.Dir}
		}
	}
	return nil
}

// inventoryFiles gives a folder of inventories one file, since only the way from there to the folder matters.
func (p *pathFinder) inventoryFiles() []string {
	var files []string
	for _, name := range p.Project.Inventories {
		path := p.Project.Loader.Real(name)
		if p.Project.Loader.IsDir(path) {
			path = filepath.Join(path, "hosts")
		}
		files = append(files, path)
	}
	return files
}

func (p *pathFinder) inventoryDirs() []string {
	var dirs []string
	for _, name := range p.Project.Inventories {
		path := p.Project.Loader.Real(name)
		if !p.Project.Loader.IsDir(path) {
			path = filepath.Dir(path)
		}
		dirs = append(dirs, path)
	}
	return dirs
}

// playbookDirs lists the folders of the playbooks that reach a file or, if none does, those of all.
func (p *pathFinder) playbookDirs(f *varfile.File) []string {
	if dirs, known := p.dirsOfFile[f]; known {
		return dirs
	}
	var dirs, all []string
	for play, touched := range p.Touched {
		all = append(all, play.Book.Dir)
		if touched[f] {
			dirs = append(dirs, play.Book.Dir)
		}
	}
	if p.Project.Kind(f) == ansible.PlaybookFile {
		dirs = []string{filepath.Dir(f.Abs)}
	} else if dirs == nil {
		dirs = all
	}
	p.dirsOfFile[f] = slices.Compact(slices.Sorted(slices.Values(dirs)))
	return p.dirsOfFile[f]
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
