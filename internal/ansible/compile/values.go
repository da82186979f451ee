package compile

import (
	_ "embed"
	"errors"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/lang/tojinja"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

//go:embed knockout.py
var knockoutPlugin string

// valueOf returns what follows the colon after an assignment's name.
func (c *compiler) valueOf(task *ansible.Task, a ansible.Assignment) func(*source.Editor) string {
	inLine := task.ModuleValue.Kind == yaml.ScalarNode
	template, _ := c.Project.Template(a.Value.Value)
	tag, whole := scoped.WholeTag(template)
	plainValue := a.Conflict == "" && a.Type == ""
	var wrap func(ast.Node) ast.Node
	if !plainValue {
		wrap = c.combination(task, a)
	}
	switch {
	case inLine && plainValue:
		return func(e *source.Editor) string { return " " + source.Quote(compiledText(e, task, a, "value")) }
	case !inLine && (plainValue || whole && tag.Expr && a.Value.Anchor == ""):
		c.wrappers[a.Value] = wrap
		return func(e *source.Editor) string {
			key := e.KeyAt("value", a.Entry.Get("value").Line, a.Value)
			_, written := source.Key(e.Parent(key), "value")
			_, end := e.Extent(written)
			text := e.Between(e.AfterColon(key), max(end, e.AfterColon(key)))
			if written.Kind == yaml.AliasNode && e.InFlow(written) {
				text += " "
			}
			return text
		}
	}
	return func(e *source.Editor) string {
		value := varfile.String("")
		if inLine {
			value.Value = compiledText(e, task, a, "value")
		} else {
			value = e.Value(a.Value)
			e.Drop(a.Value)
		}
		literal, err := c.literal(value)
		if err != nil {
			c.fail(task.File, a.Value, "with a conflict or type, %v", err)
			return " null"
		}
		return " " + source.Quote("{{ "+tojinja.Print(wrap(literal), tojinja.Style{RawStrings: true})+" }}")
	}
}

// literal gives YAML, whose tags are in Jinja, as one Jinja expression.
func (c *compiler) literal(n *yaml.Node) (ast.Node, error) {
	switch n = source.Resolve(n); {
	case source.IsVaulted(n):
		return nil, errors.New("a vaulted value must be in a variable of its own")
	case n.Kind == yaml.ScalarNode && n.Tag != "!unsafe" && ansible.Templated(n.Value):
		return c.joined(n.Value)
	case n.Kind == yaml.ScalarNode:
		if value, err := jinja.FromYAMLNode(n, nil); err == nil && tree.Literal(value) != nil {
			return tree.Literal(value), nil
		}
		return nil, errors.New("a date must be in quotes")
	}
	children := source.Items(n)
	for key, value := range source.Pairs(n) {
		children = append(children, key, value)
	}
	var items []ast.Node
	for _, child := range children {
		item, err := c.literal(child)
		if items = append(items, item); err != nil {
			return nil, err
		}
	}
	if n.Kind == yaml.SequenceNode {
		return &ast.List{Items: items}, nil
	}
	mapping := &ast.Map{}
	for pair := range slices.Chunk(items, 2) {
		mapping.Pairs = append(mapping.Pairs, ast.Pair{Key: pair[0], Value: pair[1]})
	}
	return mapping, nil
}

func (c *compiler) joined(text string) (ast.Node, error) {
	template, err := c.Project.Template(text)
	if err != nil {
		return nil, err
	}
	var all ast.Node
	for _, part := range template.Parts {
		var term ast.Node
		output, isOutput := part.(*ast.Output)
		switch {
		case isOutput && output.Left == 0 && output.Right == 0:
			term = &ast.Name{Name: "(" + output.X.Range().In(text) + ")"} // it is Jinja already
		case !isOutput && !ansible.Templated(part.Range().In(text)):
			term = &ast.String{Value: part.Range().In(text)}
		default:
			return nil, errors.New("the value may have no statement, comment or whitespace mark")
		}
		if isOutput && len(template.Parts) > 1 { // a template prints nothing for null
			term = filter(filter(&ast.List{Items: []ast.Node{term}}, "reject", str("none")), "join")
		}
		if all != nil {
			term = &ast.Binary{Op: ast.Concat, Left: all, Right: term}
		}
		all = term
	}
	return all, nil
}

func filter(x ast.Node, name string, args ...ast.Node) ast.Node {
	return &ast.Filter{X: x, Name: name, Args: args}
}

func str(text string) ast.Node { return &ast.String{Value: text} }

// combination returns what a conflict and a type do with the new value, in Jinja.
func (c *compiler) combination(task *ansible.Task, a ansible.Assignment) func(ast.Node) ast.Node {
	var old ast.Node
	if read := c.OldValue(task, a); read != nil {
		empty := map[string]ast.Node{"aggregate": &ast.List{}, "merge": &ast.Map{}}[a.Conflict]
		old, _ = tojinja.Convert(
			tree.Call("default", c.lowered(read).value, empty),
			c.IsMacro,
		) // it is built of what Jinja has
	}
	if a.KnockoutPrefix != "" {
		c.addKnockoutPlugin(task)
	}
	return func(value ast.Node) ast.Node {
		switch {
		case a.KnockoutPrefix != "":
			value = filter(old, "varmigrate_knockout", value, str(a.KnockoutPrefix))
		case a.Conflict == "aggregate":
			value = &ast.Binary{Op: ast.Add, Left: old, Right: value}
		case a.Conflict == "merge":
			value = filter(old, "combine", value, &ast.Keyword{Name: "recursive", Value: &ast.Bool{Value: true}})
		}
		switch a.Type {
		case "":
			return value
		case "dict":
			return tree.Call("dict", value)
		case "str":
			return filter(value, "string")
		}
		return filter(value, a.Type)
	}
}

// addKnockoutPlugin puts the filter where Ansible finds it: in the task's role, and beside each playbook that reaches
// the task.
func (c *compiler) addKnockoutPlugin(task *ansible.Task) {
	var dirs []string
	if role := c.Project.RoleOf(task.File); role != nil {
		dirs = append(dirs, role.Dir)
		if role.Published() && role.Dir != c.Project.Root {
			c.fail(
				task.File,
				task.ModuleKey,
				"knockout_prefix needs a filter plugin, which a role in a collection cannot carry; remove the elements with reject",
			)
		}
	}
	for _, step := range c.Steps[task] {
		if step.Use == nil {
			dirs = append(dirs, step.Play.Book.Dir)
		}
	}
	for _, dir := range dirs {
		path := filepath.Join(dir, "filter_plugins", "varmigrate_knockout.py")
		if c.texts[path] == "" {
			why := task.File.ErrorAt(task.ModuleKey, "Ansible has no filter that does what knockout_prefix does")
			c.Helpers = append(c.Helpers, Helper{Why: why, Path: path})
		}
		c.texts[path] = knockoutPlugin
	}
}
