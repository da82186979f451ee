package refactor

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// unknown stands in a text for a part that only a run can give.
const unknown = "\x00"

// The limits past which a value counts as unknown.
const (
	maxValues = 2000
	maxSteps  = 50000
)

// A value is one that an expression may have: a list, a mapping, or else a text.
type value struct {
	text string
	// items and keys are not nil for a list and a mapping. Each item lists what may stand at its place.
	items [][]value
	keys  []value
	// fields holds what may stand at each key of a mapping.
	fields [][]value
}

var anything = []value{{text: unknown}}

func (v value) isText() bool { return v.items == nil && v.keys == nil }

// An evaluator bounds the values of an expression on any host and at any step, by all the definitions of what it reads.
// It serves to tell which names a computed one cannot be.
type evaluator struct {
	*xref.Index
	// open holds the names that are being worked out, and steps counts the work for the outermost.
	open  map[string]bool
	steps int
	// unindexed lists the files outside the index that have the name which is searched for. A run may be given one.
	unindexed func() []*varfile.File
}

func newEvaluator(x *xref.Index, searched string) *evaluator {
	unindexed := sync.OnceValue(func() (files []*varfile.File) {
		for _, path := range x.Paths {
			if f := x.Loader.Load(path); x.Kind(f) == 0 && !isDocument(f) && hasWord(f.Text, searched) {
				files = append(files, f)
			}
		}
		return files
	})
	return &evaluator{Index: x, open: map[string]bool{}, unindexed: unindexed}
}

func (e *evaluator) of(site *ansible.Site, n ast.Node) []value {
	switch n := ast.Unparen(n).(type) {
	case *ast.String:
		return []value{{text: n.Value}}
	case *ast.Int, *ast.Bool:
		return []value{{text: n.Range().In(site.Text)}}
	case *ast.List:
		list := value{items: [][]value{}}
		for _, item := range n.Items {
			list.items = append(list.items, e.of(site, item))
		}
		return []value{list}
	case *ast.Map:
		mapping := value{keys: []value{}}
		for _, pair := range n.Pairs {
			mapping.add(e.of(site, pair.Key), e.of(site, pair.Value))
		}
		return []value{mapping}
	case *ast.Spread:
		return itemsOf(e.of(site, n.X))
	case *ast.Keyword:
		return e.of(site, n.Value)
	case *ast.Conditional:
		return slices.Concat(e.of(site, n.Then), e.of(site, n.Else))
	case *ast.Binary:
		switch n.Op {
		case ast.Add, ast.Concat:
			return joined(e.of(site, n.Left), e.of(site, n.Right))
		case ast.Or, ast.Coalesce:
			return slices.Concat(e.of(site, n.Left), e.of(site, n.Right))
		}
	case *ast.Name, *ast.Member, *ast.Index:
		return e.ofPath(site, n)
	case *ast.Filter, *ast.Call, *ast.Pipe:
		return e.ofCall(site, n)
	}
	return anything
}

func (v *value) add(keys, field []value) {
	for _, key := range keys {
		v.keys = append(v.keys, key)
		v.fields = append(v.fields, field)
	}
}

func (e *evaluator) ofPath(site *ansible.Site, n ast.Node) []value {
	for _, reference := range site.References(e.Reader) {
		switch {
		case reference.MaybeLocal && reference.Node == n:
			return slices.Concat(e.ofVariable(site, reference.Name), e.ofLocal(site, reference.Name))
		case slices.Contains(linksOf(reference.Node), n):
			return e.ofVariable(site, reference.Name)
		}
	}
	switch n := n.(type) {
	case *ast.Name:
		return e.ofLocal(site, n.Name)
	case *ast.Member:
		return fieldOf(e.of(site, n.X), n.Name)
	case *ast.Index:
		key, isText := tree.Text(n.Key)
		if !isText {
			key = unknown
		}
		return fieldOf(e.of(site, n.X), key)
	}
	return anything
}

// sameItems are the filters whose result has no item that their subject has not.
var sameItems = strings.Fields("list sort unique reverse select reject selectattr rejectattr difference intersect")

func (e *evaluator) ofCall(site *ansible.Site, n ast.Node) []value {
	name, args := applied(n)
	if len(args) == 0 || args[0] == nil {
		return anything
	}
	switch {
	case jinjanames.IsLookup(name):
		if plugin, _ := tree.Text(args[0]); jinjanames.Short(plugin) == "varnames" && name != "lookup" {
			return e.namesMatching(site, args[1:])
		}
	case name == "string" || name == "str" || name == "mandatory":
		return e.of(site, args[0])
	case jinjanames.IsDefault(name) && len(args) > 1:
		return slices.Concat(e.of(site, args[0]), e.of(site, args[1]))
	case name == "keys" || slices.Contains(sameItems, name):
		return listOf(itemsOf(e.of(site, args[0])))
	case name == "first" || name == "last":
		return itemsOf(e.of(site, args[0]))
	case name == "dict2items" && len(args) == 1:
		return listOf(pairsOf(e.of(site, args[0])))
	case name == "lower" || name == "upper":
		change := map[string]func(string) string{"lower": strings.ToLower, "upper": strings.ToUpper}[name]
		var changed []value
		for _, text := range textsOf(e.of(site, args[0])) {
			changed = append(changed, value{text: change(text)})
		}
		return changed
	case name == "join" && len(args) == 2:
		if separator, ok := tree.Text(args[1]); ok {
			return joinedItems(e.of(site, args[0]), separator)
		}
	}
	return anything
}

// applied gives the name of a filter, function or method, and its arguments with the subject first.
func applied(n ast.Node) (name string, args []ast.Node) {
	if call, ok := n.(*ast.Call); ok {
		if method, ok := call.Func.(*ast.Member); ok {
			return method.Name, append([]ast.Node{method.X}, call.Args...)
		}
	}
	return tree.Applied(n)
}

func (e *evaluator) namesMatching(site *ansible.Site, terms []ast.Node) []value {
	matches := e.matcher(site, terms)
	var names []value
	for name := range e.Definitions {
		if matches(name) {
			names = append(names, value{text: name})
		}
	}
	return listOf(names)
}

// matcher tells which names the terms of a varnames lookup may match.
func (e *evaluator) matcher(site *ansible.Site, terms []ast.Node) func(name string) bool {
	var patterns []*regexp.Regexp
	for _, term := range terms {
		if xref.IsOption(term) {
			continue
		}
		for _, text := range textsOf(e.of(site, term)) {
			// An unknown part is taken for a part of a name, and not for a piece of the pattern's syntax.
			pattern, err := regexp.Compile(strings.ReplaceAll(text, unknown, ".*"))
			if err != nil {
				return func(string) bool { return true }
			}
			patterns = append(patterns, pattern)
		}
	}
	return func(name string) bool {
		return slices.ContainsFunc(patterns, func(pattern *regexp.Regexp) bool { return pattern.MatchString(name) })
	}
}

// ofSite gives the values of a whole site.
func (e *evaluator) ofSite(site *ansible.Site) []value {
	if site.Template == nil {
		return anything
	}
	if output, ok := scoped.WholeTag(site.Template); ok {
		return e.of(site, output.X)
	}
	return e.ofParts(site, site.Template.Parts)
}

func (e *evaluator) ofParts(site *ansible.Site, parts []ast.Node) []value {
	all := []value{{}}
	for _, part := range parts {
		switch part := part.(type) {
		case *ast.Text:
			all = joined(all, []value{{text: part.Value}})
		case *ast.Output:
			all = joined(all, e.of(site, part.X))
		case *ast.Block:
			all = joined(all, e.ofBlock(site, part))
		}
	}
	// The marks of tags may take blanks away.
	for i := range all {
		all[i].text = strings.TrimSpace(all[i].text)
	}
	return all
}

func (e *evaluator) ofBlock(site *ansible.Site, block *ast.Block) []value {
	if block.Clauses[0].Tag.Keyword != "if" {
		return anything
	}
	var all []value
	for _, clause := range block.Clauses {
		all = append(all, e.ofParts(site, clause.Body)...)
	}
	if block.Clauses[len(block.Clauses)-1].Tag.Keyword != "else" {
		all = append(all, value{})
	}
	return all
}

// ofNode gives the values of YAML that is written in a task, or in none.
func (e *evaluator) ofNode(f *varfile.File, task *ansible.Task, n *yaml.Node) []value {
	e.steps++
	switch n = source.Resolve(n); {
	case n == nil || source.IsVaulted(n) || len(e.open) > 0 && e.steps > maxSteps:
		return anything
	case n.Kind == yaml.SequenceNode:
		list := value{items: [][]value{}}
		for _, item := range n.Content {
			list.items = append(list.items, e.ofNode(f, task, item))
		}
		return []value{list}
	case n.Kind == yaml.MappingNode:
		mapping := value{keys: []value{}}
		for key, field := range source.Pairs(n) {
			mapping.add(e.ofNode(f, task, key), e.ofNode(f, task, field))
		}
		return []value{mapping}
	case !ansible.Templated(n.Value) || n.Tag == "!unsafe":
		return []value{{text: n.Value}}
	}
	site := e.SiteOf(f, n, ansible.Value)
	site.Task = task
	return e.ofSite(site)
}

func listOf(items []value) []value {
	// How many items there are is not known, so that a join of them is not either.
	return []value{{items: [][]value{items}, text: unknown}}
}

// itemsOf gives what a loop over any of some values may yield.
func itemsOf(values []value) (items []value) {
	for _, v := range values {
		if v.isText() {
			return anything
		}
		items = append(append(items, v.keys...), slices.Concat(v.items...)...)
	}
	return items
}

func keysOf(values []value) (keys []value) {
	for _, v := range values {
		if v.keys == nil {
			return anything
		}
		keys = append(keys, v.keys...)
	}
	return keys
}

func pairsOf(values []value) (pairs []value) {
	for _, v := range values {
		if v.keys == nil {
			return anything
		}
		for i, key := range v.keys {
			var pair value
			pair.add([]value{{text: "key"}}, []value{key})
			pair.add([]value{{text: "value"}}, v.fields[i])
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

func fieldOf(values []value, name string) (fields []value) {
	for _, v := range values {
		if v.isText() {
			return anything
		}
		fields = append(fields, slices.Concat(v.items...)...)
		for i, key := range v.keys {
			if name == unknown || fits(key.text, name) {
				fields = append(fields, v.fields[i]...)
			}
		}
	}
	return fields
}

// joined gives the values of left + right.
func joined(left, right []value) (all []value) {
	if len(left)*len(right) > maxValues {
		return anything
	}
	for _, a := range left {
		for _, b := range right {
			switch {
			case a.isText() && b.isText():
				all = append(all, value{text: a.text + b.text})
			case a.items != nil && b.items != nil:
				all = append(all, value{items: append(slices.Clip(a.items), b.items...), text: a.text + b.text})
			default:
				return anything
			}
		}
	}
	return all
}

func joinedItems(lists []value, separator string) (all []value) {
	for _, list := range lists {
		if list.items == nil || list.text != "" {
			return anything
		}
		texts := []value{{}}
		for i, item := range list.items {
			if i > 0 {
				texts = joined(texts, []value{{text: separator}})
			}
			texts = joined(texts, item)
		}
		all = append(all, texts...)
	}
	return all
}

// textsOf gives the texts among some values, and among their items.
func textsOf(values []value) (texts []string) {
	for _, v := range values {
		switch {
		case v.isText():
			texts = append(texts, v.text)
		case v.keys != nil:
			texts = append(texts, unknown)
		default:
			texts = append(texts, textsOf(slices.Concat(v.items...))...)
		}
	}
	return texts
}

// fits reports whether a text with unknown parts may be a name.
func fits(text, name string) bool {
	return !strings.Contains(text, ansible.Wildcard) &&
		vars.MatchesPattern(strings.ReplaceAll(text, unknown, ansible.Wildcard), name)
}
