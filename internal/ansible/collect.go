package ansible

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A collector finds the sites of one file.
type collector struct {
	project *Project
	file    *varfile.File
	sites   []*Site
	seen    map[*yaml.Node]*Site
}

func (p *Project) newCollector(f *varfile.File) *collector {
	return &collector{project: p, file: f, seen: map[*yaml.Node]*Site{}}
}

func (c *collector) collect(kind Kind, book *Playbook, tasks []*Task) []*Site {
	switch f := c.file; {
	case f.Vaulted():
		return nil
	case kind == TemplateFile || kind == InventoryFile && (f.Root() == nil || f.Root().Kind != yaml.MappingNode):
		if Templated(f.Text) {
			c.add(Site{Text: f.Text, Form: WholeFile})
		}
	case kind == VarsFile:
		c.variables(f.Root(), Site{})
	case kind == InventoryFile:
		c.inventory(f.Root())
	case kind == PlaybookFile:
		for _, play := range book.Plays {
			c.play(play)
		}
	}
	for _, t := range tasks {
		c.task(t)
	}
	slices.SortStableFunc(
		c.sites,
		func(a, b *Site) int { return cmp.Or(a.Scalar.Line-b.Scalar.Line, a.Scalar.Column-b.Scalar.Column) },
	)
	return c.sites
}

func (c *collector) add(site Site) {
	if first := c.seen[site.Scalar]; first != nil {
		first.Shared = first.Shared || first.Form != site.Form && (first.Task != site.Task || first.Keyword != site.Keyword)
		return
	}
	site.File = c.file
	form := site.Form
	switch {
	case form == Condition && !strings.Contains(site.Text, "{{") && !strings.Contains(site.Text, "{%"):
	case form == Condition && !strings.HasPrefix(strings.TrimSpace(site.Text), "{") &&
		c.project.parse(site.Text, Condition).err == nil:
		// The braces are inside a string.
	case form != WholeFile:
		form = Value
	}
	switch site.parsed = c.project.parse(site.Text, form); {
	case site.parsed.err != nil:
		site.Err = site.parsed.err
	case form == Condition:
		site.Expression = site.parsed.tree
	default:
		site.Template = site.parsed.tree.(*ast.Template)
	}
	added := site // which keeps the argument off the heap where the scalar has a site already
	c.seen[site.Scalar] = &added
	c.sites = append(c.sites, &added)
}

// values adds every templated scalar at or below n.
func (c *collector) values(n *yaml.Node, at Site) {
	switch n = source.Resolve(n); {
	case n == nil || n.Tag == "!unsafe" || source.IsVaulted(n):
	case n.Kind == yaml.ScalarNode:
		if Templated(n.Value) && !choosesDelimiters(n.Value) {
			at.Scalar = n
			at.Text = n.Value
			c.add(at)
		}
	case n.Kind == yaml.SequenceNode:
		for _, item := range n.Content {
			c.values(item, at)
		}
	default:
		for key, value := range source.Pairs(n) {
			asKey := at
			asKey.Form = Key
			c.values(key, asKey)
			c.values(value, at)
		}
	}
}

func (c *collector) variables(n *yaml.Node, at Site) {
	for _, mapping := range append(source.Items(n), n) {
		for name, value := range source.Pairs(mapping) {
			at.Variable = name.Value
			c.values(value, at)
		}
	}
}

func (c *collector) conditions(n *yaml.Node, at Site) {
	at.Form = Condition
	for _, item := range Listed(n) {
		if item.Kind == yaml.ScalarNode && item.Tag == "!!str" && !isPlainBoolean(item) &&
			strings.TrimSpace(item.Value) != "" {
			at.Scalar = item
			at.Text = item.Value
			c.add(at)
		}
	}
}

func isPlainBoolean(n *yaml.Node) bool {
	return n.Style == 0 && slices.Contains(olderBooleans, n.Value)
}

var olderBooleans = strings.Fields("yes Yes YES no No NO on On ON off Off OFF")

func (c *collector) inventory(groups *yaml.Node) {
	for _, group := range source.Pairs(groups) {
		c.variables(source.Get(group, "vars"), Site{})
		for _, host := range source.Pairs(source.Get(group, "hosts")) {
			c.variables(host, Site{})
		}
		c.inventory(source.Get(group, "children"))
	}
}

func (c *collector) play(play *Play) {
	for key, value := range source.Pairs(play.Node) {
		switch at := (Site{Play: play, Keyword: key.Value}); key.Value {
		case "pre_tasks", "roles", "tasks", "post_tasks", "handlers":
		case "vars":
			c.variables(value, at)
		case "when":
			c.conditions(value, at)
		default:
			c.values(value, at)
		}
	}
}

func (c *collector) task(t *Task) {
	if t.Node.Kind == yaml.ScalarNode {
		c.values(t.Node, Site{Task: t, Keyword: "role"})
	}
	for key, value := range source.Pairs(t.Node) {
		switch at := (Site{Task: t, Keyword: key.Value}); {
		case t.Module == BlockModule && (key.Value == "block" || key.Value == "rescue" || key.Value == "always"):
		case slices.Contains(conditionKeywords, key.Value) && t.Params.Get(key.Value) == nil:
			c.conditions(value, at)
		case key.Value == "register" && t.RegistersMapping():
			for _, expression := range source.Pairs(value) {
				c.conditions(expression, at)
			}
		case key.Value == "vars":
			c.variables(value, at)
		case t.Params.Get(key.Value) != nil:
			at.Variable = key.Value
			c.values(value, at)
		case key == t.ModuleKey && value.Kind == yaml.ScalarNode &&
			len(t.Args.All()) > len(varfile.FromNode(c.file, t.Keyword("args")).All()):
			at.Form = KeyValue
			c.values(value, at)
		default:
			c.arguments(t, key, value, at)
		}
	}
}

// arguments knows the few places inside a task's other keys that hold conditions or variables.
func (c *collector) arguments(t *Task, key, value *yaml.Node, at Site) {
	isArguments := key == t.ModuleKey || key.Value == "args"
	switch {
	case isArguments && t.Module == "assert":
		c.conditions(source.Get(value, "that"), at)
	case isArguments && t.Module == "debug":
		c.conditions(source.Get(value, "var"), at)
	case isArguments && t.Dynamic():
		c.conditions(source.Get(value, "apply", "when"), at)
		if t.Module != "include_role" { // which evaluates them at once
			c.variables(source.Get(value, "apply", "vars"), at)
		}
	case key.Value == "loop_control":
		c.conditions(source.Get(value, "break_when"), at)
	case isArguments && t.IsSet():
		for _, assignment := range t.Assignments() {
			if lazy := at; assignment.Lazy {
				lazy.Variable = assignment.Name
				c.values(assignment.Value, lazy)
			}
		}
	}
	c.values(value, at)
}
