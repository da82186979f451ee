package migrate

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/jinja"
	"github.com/varmigrate/varmigrate/internal/scoped"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/tojinja"
	"github.com/varmigrate/varmigrate/internal/tree"
	"github.com/varmigrate/varmigrate/rewrite/toexpr"
)

// A move takes an item of vars_files or vars_prompt to the play's vars.
type move struct {
	keyword string
	item    *yaml.Node // nil for an entry that is new
	entry   func() string
}

func scalarTexts(n *yaml.Node) []string {
	var texts []string
	for _, scalar := range source.Scalars(n) {
		texts = append(texts, scalar.Value)
	}
	return texts
}

func inTag(n ast.Node) string {
	return source.Quote("{{= " + toexpr.Print(n, toexpr.Style{}) + " }}")
}

// joined gives a text with tags as one expression.
func (m *migration) joined(n *yaml.Node) ast.Node {
	tags := m.tagsIn[n]
	if t := m.wholeTag(n); t != nil {
		return t.trees[0]
	}
	if len(tags) == 0 {
		return &ast.String{Value: n.Value}
	}
	var sum ast.Node
	for _, part := range tags[0].site.Template.Parts {
		var term ast.Node
		switch part := part.(type) {
		case *ast.Text:
			term = &ast.String{Value: part.Value}
		case *ast.Output:
			if term, tags = tags[0].trees[0], tags[1:]; !tojinja.IsText(term) {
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
		args = append(args, m.joined(name))
	}
	return inTag(tree.Call("lookup", args...))
}

func (m *migration) writeLoads(loads []*load) {
	passed := map[*ansible.Play]map[string][]scoped.Source{}
	for _, l := range loads {
		construct := map[bool]string{true: "vars_files", false: "include_vars"}[l.play != nil]
		if m.note(l.File, l.Node, construct, strings.Join(scalarTexts(l.Node), " "), l.Namespace, l.refusal); l.refusal != nil {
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
			passed[l.play][name] = slices.Insert(passed[l.play][name], 0, scoped.Source{Scope: scoped.Play, Namespace: l.Namespace})
		}
	}
	for play, chains := range passed {
		for _, name := range slices.Sorted(maps.Keys(chains)) {
			m.move(play, move{entry: func() string { return source.Quote(name) + ": " + inTag(scoped.Spell(name, chains[name], m.Short)) }})
		}
	}
}

func (m *migration) writeTaskLoad(e *source.Editor, l *load) {
	task := l.task
	entries := []string{"varname: " + l.Namespace, "mode: lazy", "value: " + m.lookupOf(l)}
	if kind, over := task.Loop(); kind != "" && slices.Contains(over.Content, l.names[0]) {
		e.RemoveKeepingComments(task.Node.Content[slices.Index(task.Node.Content, over)-1])
	}
	e.Replace(task.ModuleKey, "set")
	if args := task.ModuleValue; args.Kind == yaml.MappingNode && !e.InFlow(args) {
		start, _ := e.Extent(args.Content[0])
		_, end := e.Extent(args)
		e.Drop(args)
		e.Splice(start, end, strings.Join(entries, "\n"+e.Indent(args)))
		return
	}
	e.ReplaceValue(task.ModuleKey, entries)
}

func (m *migration) convertPrompts() {
	for _, book := range m.Project.Playbooks {
		for _, play := range book.Plays {
			var earlier *Refusal
			for _, prompt := range source.Items(source.Get(play.Node, "vars_prompt")) {
				if !m.Loads || !m.editable(book.File) {
					continue
				}
				name := source.Text(source.Get(prompt, "name"))
				call, refusal := promptLookup(play, prompt)
				if refusal == nil && earlier != nil {
					refusal = refuse("a prompt before it stays, and lookups ask before vars_prompt does")
				}
				if m.note(book.File, prompt, "vars_prompt", name, name, refusal); refusal == nil {
					m.move(play, move{"vars_prompt", prompt, func() string { return source.Quote(name) + ": " + inTag(call) }})
				} else {
					earlier = refusal
				}
			}
		}
	}
}

func promptLookup(play *ansible.Play, prompt *yaml.Node) (ast.Node, *Refusal) {
	name := source.Text(source.Get(prompt, "name"))
	if refusal := refusePlayForm(play, "vars_prompt"); refusal != nil {
		return nil, refusal
	}
	if name == "" || play.Vars.Get(name) != nil {
		return nil, refuse("the play's vars have the same name; remove that definition, which never wins")
	}
	call, options := tree.Call("lookup", &ast.String{Value: scoped.PromptLookup}, &ast.String{Value: name}), &ast.Map{}
	for key, value := range source.Pairs(prompt) {
		read, _ := jinja.FromYAMLNode(value, nil) // what cannot be read is no literal
		literal := tree.Literal(read)
		switch {
		case literal == nil || ansible.Templated(value.Value):
			return nil, refuse("the prompt is computed")
		case key.Value == "prompt":
			call.Args[1] = literal
		case slices.Contains(scoped.PromptOptions, key.Value):
			options.Pairs = append(options.Pairs, ast.Pair{Key: &ast.String{Value: key.Value}, Value: literal})
		case key.Value != "name":
			return nil, &Refusal{"the prompt has an unknown key", key.Value}
		}
	}
	if source.Get(prompt, "prompt") == nil {
		call.Args = call.Args[:1]
	}
	if len(options.Pairs) > 0 {
		call.Args = append(call.Args, options)
	}
	return call, nil
}

func (m *migration) move(play *ansible.Play, what move) {
	if m.moves[play] = append(m.moves[play], what); len(m.moves[play]) == 1 {
		m.restructure(play.Book.File, func(e *source.Editor) { writeMoves(e, play, m.moves[play]) })
	}
}

// writeMoves puts the entries at the end of the play's vars, or in place of the first keyword that they empty. Comments go with them.
func writeMoves(e *source.Editor, play *ansible.Play, moves []move) {
	_, own := source.Key(play.Node, "vars")
	var lines []string
	var emptied []*yaml.Node
	for i, what := range moves {
		key, list := source.Key(play.Node, what.keyword)
		left := len(ansible.Listed(list))
		for _, other := range moves {
			if other.keyword == what.keyword {
				left--
			}
		}
		var above []string
		var beside string
		switch {
		case what.item == nil:
		case left > 0:
			above = e.Remove(what.item)
		default:
			above, beside = e.CommentsOf(what.item)
			if i == 0 || moves[i-1].keyword != what.keyword {
				emptied = append(emptied, key)
			}
		}
		lines = append(append(lines, above...), what.entry()+beside)
	}
	block := "vars:\n  " + strings.Join(lines, "\n  ")
	switch {
	case own != nil:
		e.Add(own, nil, strings.Join(lines, "\n"))
	case len(emptied) > 0:
		e.ReplaceEntry(emptied[0], block)
		emptied = emptied[1:]
	default:
		_, hosts := source.Key(play.Node, "hosts")
		e.Add(play.Node, hosts, block)
	}
	for _, key := range emptied {
		e.Remove(key)
	}
}
