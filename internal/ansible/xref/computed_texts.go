package xref

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/source"
)

// anyText stands for a part of a text that is not known. [ansible.Wildcard] would be lost in a regular expression.
const anyText = "\x00"

// Past these limits a text counts as unknown.
const (
	mostTexts        = 4096
	mostValuesFollow = 8
)

// A textFinder lists the texts that an expression may give or hold, by following names to the values that the project
// writes for them. Each method takes the path of keys that is read from the result.
type textFinder struct {
	*Index
	depth int
	// budget counts the values that may still be looked at.
	budget int
}

var unknownText = []string{anyText}

// isVague reports whether a text has an unknown part, and no letter or digit.
func isVague(text string) bool {
	return strings.Contains(text, anyText) &&
		!strings.ContainsFunc(text, func(r rune) bool { return r != '_' && isWordLetter(r) })
}

// written gives the constant parts of a concatenation.
func written(n ast.Node) string {
	switch n := ast.Unparen(n).(type) {
	case *ast.String:
		return n.Value
	case *ast.Binary:
		if n.Op == ast.Add || n.Op == ast.Concat {
			return written(n.Left) + written(n.Right)
		}
	}
	return anyText
}

func joinEach(left, right []string) []string {
	if len(left)*len(right) > mostTexts {
		return unknownText
	}
	var joined []string
	for _, first := range left {
		for _, second := range right {
			joined = append(joined, first+second)
		}
	}
	return joined
}

// inExpression does not follow the names in 'limit_' ~ kind, since a user may give kind another value.
func (t *textFinder) inExpression(site *ansible.Site, n ast.Node, path []string) []string {
	n = ast.Unparen(n)
	if text := written(n); !isVague(text) {
		return []string{text}
	}
	if read := t.ReadAt(site, n); read != nil {
		return t.inVariable(site, read.Name, path)
	}
	if owner, key, ok := tree.Keyed(n); ok {
		return t.inExpression(site, owner, append([]string{key}, path...))
	}
	switch n := n.(type) {
	case *ast.Int, *ast.Bool, *ast.Nil:
		return nil
	case *ast.Index:
		return t.inExpression(site, n.X, nil)
	case *ast.Spread:
		return t.inExpression(site, n.X, path)
	case *ast.List:
		return t.inAll(site, n.Items, path)
	case *ast.Conditional:
		return t.inAll(site, []ast.Node{n.Then, n.Else}, path)
	case *ast.Name:
		return t.inLocal(site, n.Name, path)
	case *ast.Binary:
		return t.inBinary(site, n, path)
	}
	return t.inApplied(site, n, path)
}

func (t *textFinder) inAll(site *ansible.Site, nodes []ast.Node, path []string) (texts []string) {
	for _, n := range nodes {
		if n != nil {
			texts = append(texts, t.inExpression(site, n, path)...)
		}
	}
	return texts
}

func (t *textFinder) inBinary(site *ansible.Site, n *ast.Binary, path []string) []string {
	left := t.inExpression(site, n.Left, path)
	right := t.inExpression(site, n.Right, path)
	_, startsWithText := ast.Unparen(n.Left).(*ast.String)
	_, endsWithText := ast.Unparen(n.Right).(*ast.String)
	switch {
	case n.Op == ast.Concat || n.Op == ast.Add && (startsWithText || endsWithText):
		return joinEach(left, right)
	case n.Op == ast.Add: // of lists or of strings
		return slices.Concat(left, right, joinEach(left, right))
	case n.Op == ast.Or || n.Op == ast.Coalesce:
		return slices.Concat(left, right)
	}
	return unknownText
}

// selecting holds the filters and methods that give some of the texts in their subject, unchanged.
var selecting = strings.Fields(`list sort unique flatten select reject selectattr rejectattr difference intersect
	first last reverse string str trim dict2items keys values items mandatory regex_escape`)

func (t *textFinder) inApplied(site *ansible.Site, n ast.Node, path []string) []string {
	name, args := applied(n)
	switch {
	case len(args) == 0:
	case slices.Contains(selecting, name):
		return t.inExpression(site, args[0], path)
	case jinjanames.IsDefault(name) || name == "union":
		return t.inAll(site, args, path)
	case name == "join" && len(args) == 2 && written(args[1]) == "|": // the choices of a regular expression
		return []string{strings.Join(t.inExpression(site, args[0], path), "|")}
	case jinjanames.IsLookup(name) && jinjanames.Short(written(args[0])) == "varnames":
		return nil // that read stands for these names
	}
	return unknownText
}

// inLocal follows a name that the template's own for or set binds.
func (t *textFinder) inLocal(site *ansible.Site, name string, path []string) []string {
	if site.Template == nil || t.depth >= mostValuesFollow {
		return unknownText
	}
	t.depth++
	defer func() { t.depth-- }()
	var texts []string
	for _, statement := range ast.All[*ast.Statement](site.Template) {
		if !slices.Contains(appendSetBy(nil, statement), name) {
			continue
		}
		t.budget--
		if statement.Keyword != "for" && statement.Keyword != "set" || len(statement.Exprs) == 0 || t.budget < 0 {
			return unknownText
		}
		texts = append(texts, t.inExpression(site, statement.Exprs[0], path)...)
	}
	if len(texts) == 0 {
		return unknownText
	}
	return texts
}

func (t *textFinder) inVariable(site *ansible.Site, name string, path []string) (texts []string) {
	if t.depth >= mostValuesFollow || len(t.Definitions[name]) == 0 {
		return unknownText
	}
	t.depth++
	defer func() { t.depth-- }()
	if loops := t.loopsAround(site, name); len(loops) > 0 {
		for _, task := range loops {
			texts = append(texts, t.inLoop(task, path)...)
		}
		return texts
	}
	for _, v := range t.Definitions[name] {
		texts = append(texts, t.inValue(v.Value, path)...)
	}
	return texts
}

// loopsAround lists the tasks whose loops give a site a name.
func (t *textFinder) loopsAround(site *ansible.Site, name string) (loops []*ansible.Task) {
	if site.Task != nil && slices.Contains(site.Task.LoopVars(), name) {
		return []*ansible.Task{site.Task}
	}
	for _, step := range t.evaluating(site) {
		for at := range step.Lineage() {
			if at.Task != nil && slices.Contains(at.Task.LoopVars(), name) {
				if !slices.Contains(loops, at.Task) {
					loops = append(loops, at.Task)
				}
				break
			}
		}
	}
	return loops
}

func (t *textFinder) inLoop(task *ansible.Task, path []string) []string {
	switch kind, over := task.Loop(); kind {
	case "", "items", "list", "flattened", "dict":
		return t.inValue(over, path)
	case "nested", "together":
		return t.inValue(over, nil)
	}
	return unknownText
}

func (t *textFinder) inValue(n *yaml.Node, path []string) (texts []string) {
	t.budget--
	switch n = source.Resolve(n); {
	case n == nil || source.IsVaulted(n) || t.budget < 0:
		return unknownText
	case n.Kind == yaml.SequenceNode:
		for _, item := range n.Content {
			texts = append(texts, t.inValue(item, path)...)
		}
	case n.Kind == yaml.MappingNode && len(path) > 0 && source.Get(n, path[0]) != nil:
		return t.inValue(source.Get(n, path[0]), path[1:])
	case n.Kind == yaml.MappingNode:
		for key, value := range source.Pairs(n) {
			texts = append(texts, t.inValue(key, nil)...)
			if len(path) == 0 || path[0] != "key" { // as dict2items calls it
				texts = append(texts, t.inValue(value, nil)...)
			}
		}
	case !ansible.Templated(n.Value):
		return []string{n.Value}
	default:
		return t.inTemplate(t.byScalar()[n], path)
	}
	return texts
}

func (t *textFinder) inTemplate(site *ansible.Site, path []string) []string {
	if site == nil || site.Template == nil {
		return unknownText
	}
	text := ""
	var outputs []ast.Node
	for _, part := range site.Template.Parts {
		switch part := part.(type) {
		case *ast.Text:
			text += strings.TrimSpace(part.Value)
		case *ast.Output:
			text += written(part.X)
			outputs = append(outputs, part.X)
		default:
			return unknownText
		}
	}
	if len(outputs) == 1 && text == written(outputs[0]) {
		return t.inExpression(site, outputs[0], path)
	}
	return []string{text}
}
