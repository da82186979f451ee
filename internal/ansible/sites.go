package ansible

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/keyvalue"
	"github.com/varmigrate/varmigrate/internal/scoped"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/parse/jinja"
)

// A Site is a text with Jinja or expr in it: a scalar of a YAML file, or a whole file.
type Site struct {
	File   *varfile.File
	Scalar *yaml.Node // nil for a whole file
	Text   string
	Form   Form

	// Task or Play is what the site is written in, if any, and Keyword is the key of that which holds it.
	Task    *Task
	Play    *Play
	Keyword string
	// Variable is the name whose value the site is a part of, if that value is evaluated only where it is used.
	Variable string
	// Shared is set if an alias uses the scalar as well, in another form.
	Shared bool

	// One of these is set: Expression for a condition without tags, and Err if the text does not parse.
	Template   *ast.Template
	Expression ast.Node
	Err        error

	// Shift is where Text starts in Scalar.
	Shift int
	built bool
	tags  []jinja.Tag
}

// A Form is how Ansible reads a site.
type Form int

// The forms.
const (
	Value     Form = iota
	Key            // a mapping's key
	Condition      // an expression without braces, as in when
	KeyValue       // a module's arguments on one line
	WholeFile      // a template, or an INI inventory
)

// ConditionKeywords are the keywords of a task that hold conditions.
var ConditionKeywords = []string{"when", "until", "changed_when", "failed_when"}

type parsed struct {
	tree ast.Node
	tags []jinja.Tag
	err  error
}

type parsedKey struct {
	text string
	form Form
}

func (p *Project) parse(text string, form Form) parsed {
	if known, ok := p.parsed.Load(parsedKey{text, form}); ok {
		return known.(parsed)
	}
	var result parsed
	if form == Condition {
		result.tree, result.err = jinja.ParseExpression(text)
	} else {
		result.tree, result.err = jinja.ParseTemplate(text, jinja.Options{InValue: form == Value})
	}
	if template, ok := result.tree.(*ast.Template); ok && result.err == nil {
		result.tags = jinja.Tags(template)
	} else if result.err == nil {
		result.tags = []jinja.Tag{{Span: result.tree.Range(), Exprs: []ast.Node{result.tree}}}
	}
	p.parsed.Store(parsedKey{text, form}, result)
	return result
}

// Template parses a YAML value, once.
func (p *Project) Template(text string) (*ast.Template, error) {
	result := p.parse(text, Value)
	template, _ := result.tree.(*ast.Template)
	return template, result.err
}

// Lookup returns the further arguments if a value is one call of a lookup of the scoped language, and nothing else.
func (p *Project) Lookup(value *yaml.Node, name string) ([]ast.Node, bool) {
	if !strings.Contains(source.Text(value), name) {
		return nil, false
	}
	template, _ := p.Template(source.Text(value))
	return scoped.WholeLookup(template, name)
}

// Expression parses a bare expression, once.
func (p *Project) Expression(text string) (ast.Node, error) {
	result := p.parse(text, Condition)
	return result.tree, result.err
}

// Tags lists the site's tags. A bare expression counts as one.
func (s *Site) Tags() []jinja.Tag { return s.tags }

// Position returns the line and column in the file of an offset in the site's text.
func (s *Site) Position(offset int) (line, column int) {
	if s.built {
		return s.Scalar.Line, s.Scalar.Column
	}
	if s.Scalar != nil {
		parsed, _ := s.File.YAML()
		offset = parsed.Offset(s.Scalar, s.Shift+offset)
	}
	return s.File.Position(offset)
}

// ErrorAt places a message at an offset in the site's text.
func (s *Site) ErrorAt(offset int, message string) *source.Error {
	line, column := s.Position(offset)
	return &source.Error{Path: s.File.Path, Line: line, Column: column, Message: message}
}

// Sites lists the sites of a file whose use is known, in order.
func (p *Project) Sites(f *varfile.File) []*Site {
	sites, ok := p.sites[f]
	if ok || f.Vaulted() {
		return sites
	}
	c := &collector{project: p, file: f, seen: map[*yaml.Node]*Site{}}
	switch kind := p.kinds[f]; {
	case kind == TemplateFile || kind == InventoryFile && (f.Root() == nil || f.Root().Kind != yaml.MappingNode):
		if Templated(f.Text) {
			c.add(Site{Text: f.Text, Form: WholeFile})
		}
	case kind == VarsFile:
		c.variables(f.Root(), Site{})
	case kind == InventoryFile:
		c.inventory(f.Root())
	case kind == PlaybookFile:
		for _, play := range p.Playbook(f).Plays {
			c.play(play)
		}
	}
	for _, t := range p.TasksIn(f) {
		c.task(t)
	}
	slices.SortStableFunc(c.sites, func(a, b *Site) int {
		if a.Scalar.Line != b.Scalar.Line {
			return a.Scalar.Line - b.Scalar.Line
		}
		return a.Scalar.Column - b.Scalar.Column
	})
	p.sites[f] = c.sites
	return c.sites
}

type collector struct {
	project *Project
	file    *varfile.File
	sites   []*Site
	seen    map[*yaml.Node]*Site
}

// SiteOf returns a site for a text that is no scalar of its own, such as a value in an INI file. It cannot be edited.
func (p *Project) SiteOf(f *varfile.File, n *yaml.Node, form Form) *Site {
	c := &collector{project: p, file: f, seen: map[*yaml.Node]*Site{}}
	c.add(Site{Scalar: n, Text: n.Value, Form: form, built: true})
	return c.sites[0]
}

// BareArgument returns the site of debug's var or assert's that, if it is a part of key=value arguments that have no tag.
func (p *Project) BareArgument(t *Task) *Site {
	key := map[string]string{"debug": "var", "assert": "that"}[t.Module]
	if key == "" || t.ModuleValue.Kind != yaml.ScalarNode || Templated(t.ModuleValue.Value) {
		return nil
	}
	args, _ := keyvalue.Split(t.ModuleValue.Value, false)
	for _, arg := range args {
		if arg.Key == key && arg.Value != "" && arg.Value == arg.ValueSpan.In(t.ModuleValue.Value) {
			c := &collector{project: p, file: t.File, seen: map[*yaml.Node]*Site{}}
			c.add(Site{Scalar: t.ModuleValue, Text: arg.Value, Form: Condition, Task: t, Keyword: t.ModuleKey.Value, Shift: arg.ValueSpan.Start})
			return c.sites[0]
		}
	}
	return nil
}

// Respell returns the edits that replace a part of the site's text. They keep the line breaks in it.
func (s *Site) Respell(part ast.Span, replacement string) []source.Edit {
	return source.Respell(s.Text, part.Start, part.End, replacement, func(start, end int) bool {
		if strings.Contains(s.Text[start:end], "\n") || s.Scalar == nil {
			return strings.Contains(s.Text[start:end], "\n")
		}
		parsed, _ := s.File.YAML()
		return strings.Contains(s.File.Text[parsed.Offset(s.Scalar, start):parsed.Offset(s.Scalar, end)], "\n")
	})
}

// FirstQuote returns the quote of the first string in a part of the site's text, or 0.
func (s *Site) FirstQuote(part ast.Span) byte {
	if at := strings.IndexAny(part.In(s.Text), `"'`); at >= 0 {
		return s.Text[part.Start+at]
	}
	return 0
}

// HasExpr reports whether any of the site's tags holds expr.
func (s *Site) HasExpr() bool {
	return slices.ContainsFunc(s.Tags(), func(tag jinja.Tag) bool { return tag.Marks.Expr })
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
	case form == Condition && !strings.HasPrefix(strings.TrimSpace(site.Text), "{") && c.project.parse(site.Text, Condition).err == nil:
		// The braces are inside a string.
	case form != WholeFile:
		form = Value
	}
	switch result := c.project.parse(site.Text, form); {
	case result.err != nil:
		site.Err = result.err
	case form == Condition:
		site.Expression, site.tags = result.tree, result.tags
	default:
		site.Template, site.tags = result.tree.(*ast.Template), result.tags
	}
	c.seen[site.Scalar], c.sites = &site, append(c.sites, &site)
}

// values adds every templated scalar at or below n.
func (c *collector) values(n *yaml.Node, at Site) {
	switch n = source.Resolve(n); {
	case n == nil || n.Tag == "!unsafe" || n.Tag == "!vault":
	case n.Kind == yaml.ScalarNode:
		if Templated(n.Value) {
			at.Scalar, at.Text = n, n.Value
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
	for _, v := range varfile.FromNode(c.file, n).All() {
		at.Variable = v.Name
		c.values(v.Value, at)
	}
}

func (c *collector) conditions(n *yaml.Node, at Site) {
	at.Form = Condition
	for _, item := range Listed(n) {
		if item.Kind == yaml.ScalarNode && item.Tag == "!!str" && !isPlainBoolean(item) && strings.TrimSpace(item.Value) != "" {
			at.Scalar, at.Text = item, item.Value
			c.add(at)
		}
	}
}

func isPlainBoolean(n *yaml.Node) bool {
	return n.Style == 0 && slices.Contains(strings.Fields("yes Yes YES no No NO on On ON off Off OFF"), n.Value)
}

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
		case slices.Contains(ConditionKeywords, key.Value) && t.Params.Get(key.Value) == nil:
			c.conditions(value, at)
		case key.Value == "vars":
			c.variables(value, at)
		case t.Params.Get(key.Value) != nil:
			at.Variable = key.Value
			c.values(value, at)
		case key == t.ModuleKey && value.Kind == yaml.ScalarNode && len(t.Args.All()) > len(varfile.FromNode(c.file, t.Keyword("args")).All()):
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
