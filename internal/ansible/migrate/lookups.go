package migrate

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/tojinja"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/rewrite/toexpr"
)

func scalarTexts(n *yaml.Node) []string {
	var texts []string
	for _, scalar := range source.Scalars(n) {
		texts = append(texts, scalar.Value)
	}
	return texts
}

// inTag spells an expression as YAML. It stands in double quotes if the text that it replaces did.
func inTag(n ast.Node, replaced *yaml.Node) string {
	doubleQuoted := replaced != nil && replaced.Style&yaml.DoubleQuotedStyle != 0
	return source.Quote("{{= " + toexpr.Print(n, toexpr.Style{SingleQuotes: doubleQuoted}) + " }}")
}

// joined gives a text with tags as one expression, without the characters of cutset at its end.
func (m *migration) joined(n *yaml.Node, cutset string) ast.Node {
	tags := m.tagsIn[n]
	text := strings.TrimRight(n.Value, cutset)
	if len(tags) == 0 {
		return &ast.String{Value: text}
	}
	if tags[0].In(n.Value) == text {
		return tags[0].trees[0]
	}
	var sum ast.Node
	for _, part := range tags[0].site.Template.Parts {
		if part.Range().Start >= len(text) {
			break
		}
		var term ast.Node
		switch part := part.(type) {
		case *ast.Text:
			term = &ast.String{Value: text[part.Start:min(part.End, len(text))]}
		case *ast.Output:
			term = tags[0].trees[0]
			tags = tags[1:]
			if !tojinja.IsText(term) {
				term = tree.Call("str", term)
			}
		default:
			continue
		}
		if sum != nil {
			term = &ast.Binary{Op: ast.Add, Left: sum, Right: term}
		}
		sum = term
	}
	return sum
}

func (m *migration) lookupOf(l *load) string {
	args := []ast.Node{&ast.String{Value: scoped.VarsFileLookup}}
	for _, name := range l.names {
		cutset := ""
		if l.task != nil && name == l.task.ModuleValue { // Ansible strips a name that has no key, as when it is folded
			cutset = " \n"
		}
		args = append(args, m.joined(name, cutset))
	}
	return inTag(tree.Call("lookup", args...), l.names[0])
}

func (m *migration) writeLoads(loads []*load) {
	passed := map[*ansible.Play]map[string][]scoped.Source{}
	for _, l := range loads {
		construct := "include_vars"
		if l.play != nil {
			construct = "vars_files"
		}
		m.note(l.File, l.Node, construct, strings.Join(scalarTexts(l.Node), " "), l.Namespace, l.refusal)
		if l.refusal != nil {
			continue
		}
		for _, name := range l.names {
			m.replaced[name] = true
		}
		if l.task != nil {
			m.restructure(l.File, func(e *source.Editor) { m.writeTaskLoad(e, l) })
			continue
		}
		m.move(l.play, move{construct, l.Node, func() string { return l.Namespace + ": " + m.lookupOf(l) }})
		for name := range l.Passed {
			if passed[l.play] == nil {
				passed[l.play] = map[string][]scoped.Source{}
			}
			passed[l.play][name] = slices.Insert(
				passed[l.play][name],
				0,
				scoped.Source{Scope: scoped.Play, Namespace: l.Namespace},
			)
		}
	}
	for play, chains := range passed {
		for _, name := range slices.Sorted(maps.Keys(chains)) {
			entry := source.Quote(name) + ": " + inTag(scoped.Spell(name, chains[name], m.Short), nil)
			m.move(play, move{keyword: "vars_files", entry: func() string { return entry }})
		}
	}
}

// writeTaskLoad keeps arguments that were on one line on one line, and a block a block.
func (m *migration) writeTaskLoad(e *source.Editor, l *load) {
	task := l.task
	entries := []string{"varname: " + l.Namespace, "mode: lazy", "value: " + m.lookupOf(l)}
	e.Replace(task.ModuleKey, "set")
	if args := task.ModuleValue; args.Kind == yaml.MappingNode && !e.InFlow(args) {
		start, _ := e.Extent(args.Content[0])
		_, end := e.Extent(args)
		e.Drop(args)
		e.Splice(start, end, strings.Join(entries, "\n"+e.Indent(args)))
		return
	}
	e.Replace(task.ModuleValue, "{"+strings.Join(entries, ", ")+"}")
}
