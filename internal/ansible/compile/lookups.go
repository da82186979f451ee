package compile

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/tojinja"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
	"github.com/varmigrate/varmigrate/rewrite/toexpr"
)

// consume returns the site of a scalar that will be rewritten as a whole, or nil if it is a part of key=value
// arguments.
func (c *compiler) consume(f *varfile.File, n *yaml.Node) *ansible.Site {
	sites := c.Project.Sites(f)
	at := slices.IndexFunc(sites, func(site *ansible.Site) bool { return site.Scalar == n })
	if at < 0 {
		c.fail(f, n, "a lookup cannot stand in key=value arguments; write them as a mapping")
		return nil
	}
	c.consumed[n] = true
	return sites[at]
}

// scalarOf spells an expression as YAML: "vars/" + str(stage) + ".yml" becomes "vars/{{ stage }}.yml".
func (c *compiler) scalarOf(site *ansible.Site, n ast.Node) string {
	switch n.(type) {
	case *ast.Nil:
		return "null"
	case *ast.Bool, *ast.Int, *ast.Float:
		return toexpr.Print(n, toexpr.Style{})
	}
	terms := tojinja.Terms(n)
	if !slices.ContainsFunc(terms, tojinja.IsText) {
		terms = []ast.Node{n}
	}
	var text strings.Builder
	for _, term := range terms {
		if literal, ok := tree.Text(term); ok && !strings.Contains(literal, "{") {
			text.WriteString(literal)
			continue
		}
		if inner, ok := tojinja.Printed(term); ok && len(terms) > 1 {
			term = inner
		}
		converted := c.convert(site, ast.Unparen(term), c.ReadsOf(site))
		text.WriteString("{{ " + tojinja.Print(converted, tojinja.Style{RawStrings: true}) + " }}")
	}
	return source.Quote(text.String())
}

// fileNames spells the alternatives of a vars_file lookup.
func (c *compiler) fileNames(f *varfile.File, value *yaml.Node, args []ast.Node) []string {
	site := c.consume(f, value)
	if site == nil {
		return []string{""}
	}
	if len(scoped.Names(args)) != len(args) || len(args) == 0 {
		c.fail(f, value, "the vars_file lookup takes the names of files, and nothing else")
		return []string{""}
	}
	var names []string
	for _, arg := range args {
		alternatives := []ast.Node{arg}
		if list, ok := arg.(*ast.List); ok && len(list.Items) > 0 {
			alternatives = list.Items
		}
		for _, name := range alternatives {
			names = append(names, c.scalarOf(site, name))
		}
	}
	return names
}

func flowList(items []string) string { return "[" + strings.Join(items, ", ") + "]" }

// endsInTag matches a quoted name that ends in a tag, and whose own text Ansible would not split as key=value.
var endsInTag = lazy.Regexp(`^["'](?:[\w./-]*\{\{[^{}\\]*\}\})+["']$`)

func (c *compiler) compileTaskLoad(task *ansible.Task, value *yaml.Node, args []ast.Node) {
	names := c.fileNames(task.File, value, args)
	if len(names) > 1 && (task.Loops() || task.Keyword("loop_control") != nil) {
		c.fail(task.File, value, "a lookup with several names cannot be in a loop")
	}
	c.restructure(task.File, func(e *source.Editor) {
		if len(names) == 1 && endsInTag().MatchString(names[0]) {
			// Only without its key does the name lose a final line feed, such as a folded variable has.
			replaceModule(e, task, "ansible.builtin.include_vars", names[0])
			return
		}
		if len(names) == 1 {
			replaceModule(e, task, "ansible.builtin.include_vars", "{file: "+names[0]+"}")
			return
		}
		replaceModule(e, task, "ansible.builtin.include_vars", `{file: "{{ vars_file__found }}"}`,
			"with_first_found: "+flowList(names), "loop_control: {loop_var: vars_file__found}")
	})
}

// prompt spells an entry of vars_prompt.
func (c *compiler) prompt(v *varfile.Var, args []ast.Node) string {
	site := c.consume(v.File, v.Value)
	entries := []string{"name: " + source.Quote(v.Name)}
	for i, arg := range args {
		options, isMap := arg.(*ast.Map)
		switch {
		case i == 0 && !isMap:
			entries = append(entries, "prompt: "+c.scalarOf(site, arg))
			continue
		case !isMap || i != len(args)-1:
			c.failAt(site, arg.Range(), "the prompt lookup takes a question and a map of options")
			continue
		}
		for _, pair := range options.Pairs {
			key, _ := tree.Text(pair.Key)
			if !slices.Contains(scoped.PromptOptions, key) {
				c.failAt(
					site,
					pair.Key.Range(),
					"the prompt lookup has no option %s; its options are %s",
					key,
					strings.Join(scoped.PromptOptions, ", "),
				)
			}
			entries = append(entries, key+": "+c.scalarOf(site, pair.Value))
		}
	}
	return "{" + strings.Join(entries, ", ") + "}"
}
