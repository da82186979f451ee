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
func (c *compiler) scalarOf(site *ansible.Site, n ast.Node) scalar {
	switch n := n.(type) {
	case *ast.Nil:
		return scalar{text: "null"}
	case *ast.Bool:
		return scalar{text: booleanIn(site.File, n.Value)}
	case *ast.Int, *ast.Float:
		return scalar{text: toexpr.Print(n, toexpr.Style{})}
	}
	doubleQuoted := site.Scalar.Style&yaml.DoubleQuotedStyle != 0
	style := tojinja.Style{RawStrings: true, DoubleQuotes: site.Scalar.Style&yaml.SingleQuotedStyle != 0}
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
		text.WriteString("{{ " + tojinja.Print(converted, style) + " }}")
	}
	return scalar{text: text.String(), isText: true, doubleQuoted: doubleQuoted}
}

// fileNames spells the alternatives of a vars_file lookup.
func (c *compiler) fileNames(f *varfile.File, value *yaml.Node, args []ast.Node) []scalar {
	site := c.consume(f, value)
	if site == nil {
		return []scalar{{isText: true}}
	}
	if len(scoped.Names(args)) != len(args) || len(args) == 0 {
		c.fail(f, value, "the vars_file lookup takes the names of files, and nothing else")
		return []scalar{{isText: true}}
	}
	var names []scalar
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

// varsFile spells an entry of vars_files.
func (c *compiler) varsFile(v *varfile.Var, args []ast.Node) item {
	names := c.fileNames(v.File, v.Value, args)
	if len(names) > 1 {
		return item{keyword: "vars_files", from: v, flow: flowNames(names), block: []string{flowNames(names)}}
	}
	return item{keyword: "vars_files", from: v, flow: names[0].spell(true), block: []string{names[0].spell(false)}}
}

// prompt spells an entry of vars_prompt.
func (c *compiler) prompt(v *varfile.Var, args []ast.Node) item {
	site := c.consume(v.File, v.Value)
	var flow, block []string
	add := func(key string, value scalar) {
		flow = append(flow, key+": "+value.spell(true))
		block = append(block, key+": "+value.spell(false))
	}
	add("name", scalar{text: v.Name, isText: true})
	for i, arg := range args {
		options, isMap := arg.(*ast.Map)
		switch {
		case i == 0 && !isMap:
			add("prompt", c.scalarOf(site, arg))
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
			add(key, c.scalarOf(site, pair.Value))
		}
	}
	return item{keyword: "vars_prompt", from: v, flow: flowMapping(flow, ""), block: block}
}
