package plan

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

// A lookupCall is a call of lookup, query or q.
type lookupCall struct {
	plugin         string
	terms, options []ast.Node
}

func asLookup(n ast.Node) (lookupCall, bool) {
	callee, args := tree.Called(n)
	if !jinjanames.IsLookup(callee) || len(args) < 2 {
		return lookupCall{}, false
	}
	plugin, _ := tree.Text(args[0])
	terms, options := splitOptions(args[1:])
	return lookupCall{ansible.LastPart(plugin), terms, options}, true
}

// splitOptions parts the arguments with a name from the others. In expr they are written named({...}).
func splitOptions(args []ast.Node) (positional, options []ast.Node) {
	for _, arg := range args {
		switch arg := arg.(type) {
		case *ast.Keyword:
			pair := ast.Pair{Key: &ast.String{Value: arg.Name}, Value: arg.Value}
			options = append(options, &ast.Map{Pairs: []ast.Pair{pair}})
		case *ast.Spread:
			if arg.Keywords {
				options = append(options, arg.X)
			} else {
				positional = append(positional, arg.X)
			}
		default:
			if callee, named := tree.Called(arg); callee == "named" {
				options = append(options, named...)
			} else {
				positional = append(positional, arg)
			}
		}
	}
	return positional, options
}

func (e *evaluator) option(call lookupCall, name string) []value {
	return fields(e.ofAll(call.options), name)
}

var (
	// choosingFunctions give some of their subject, and mergingFunctions some of all their arguments.
	choosingFunctions = strings.Fields(
		`first last list sort sort_nocase unique uniq reverse flatten flatten_nonull filter select reject
		selectattr rejectattr difference intersect random shuffle mandatory string str trim strip realpath normpath
		expanduser safe`,
	)
	mergingFunctions = strings.Fields(`default d union zip zip_longest product combine concat`)
)

// ofCall evaluates a lookup, a filter, a method or a function of expr.
func (e *evaluator) ofCall(n ast.Node) []value {
	if call, ok := asLookup(n); ok {
		terms := e.ofAll(call.terms)
		if call.plugin == "first_found" {
			options := e.ofAll(call.options)
			terms = append(terms, options...)
			terms = append(terms, inFolders(fields(options, "paths"), terms)...)
		}
		return e.ofLookup(call.plugin, terms)
	}
	name, args := tree.Called(n)
	switch n := n.(type) {
	case *ast.Filter:
		name = n.Name
		args = append([]ast.Node{n.X}, n.Args...)
	case *ast.Call:
		if method, ok := n.Func.(*ast.Member); ok {
			name = method.Name
			args = append([]ast.Node{method.X}, n.Args...)
		}
	}
	args, options := splitOptions(args)
	if len(args) == 0 {
		return unknown()
	}
	return e.ofFunction(ansible.LastPart(name), args, e.ofAll(options))
}

func (e *evaluator) ofFunction(name string, args []ast.Node, options []value) []value {
	switch {
	case slices.Contains(choosingFunctions, name):
		return e.of(args[0])
	case slices.Contains(mergingFunctions, name):
		return e.ofAll(args)
	}
	switch name {
	case "ternary":
		return e.ofAll(args[1:])
	case "fileglob", "subelements":
		return e.ofLookup(name, e.ofAll(args))
	case "dict2items":
		return e.ofLookup("dict", e.of(args[0]))
	case "values":
		return asItems(entriesOf(e.of(args[0])))
	case "basename":
		return changed(e.of(args[0]), func(path string) string {
			return strings.ReplaceAll(filepath.Base(path), anyPath, anyName)
		})
	case "dirname":
		return changed(e.of(args[0]), filepath.Dir)
	case "path_join":
		return e.ofJoin(args[0], []value{{text: "/"}})
	case "join":
		return e.ofJoin(args[0], append(e.ofAll(args[1:]), value{}))
	case "map", "map_by_name":
		return e.ofMapping(args, fields(options, "attribute"))
	case "format":
		return e.ofFormat(args)
	}
	return e.ofUnknownFunction(args[0])
}

// ofUnknownFunction takes it that a path which is edited, as by regex_replace, stays in its templates folder.
func (e *evaluator) ofUnknownFunction(subject ast.Node) []value {
	found := unknown()
	for _, path := range inTemplatesFolder(e.of(subject)) {
		folder := path.text[:strings.LastIndex(path.text, templatesFolder)+len(templatesFolder)]
		found = append(found, value{text: folder + "/" + computed})
	}
	return distinct(found)
}

func changed(values []value, change func(string) string) []value {
	for i := range values {
		values[i].text = change(values[i].text)
	}
	return distinct(values)
}

func (e *evaluator) ofJoin(subject ast.Node, separators []value) []value {
	var items []ast.Node
	switch list := ast.Unparen(subject).(type) {
	case *ast.List:
		items = list.Items
	case *ast.Tuple:
		items = list.Items
	}
	if len(items) == 0 {
		return append(e.of(subject), unknown()...)
	}
	found := e.of(items[0])
	for _, item := range items[1:] {
		found = joined(joined(found, separators[:1]), e.of(item))
	}
	return found
}

// ofMapping evaluates the filter map, which takes an attribute or applies another filter.
func (e *evaluator) ofMapping(args []ast.Node, attributes []value) []value {
	if len(attributes) == 1 {
		found := e.of(args[0])
		for key := range strings.SplitSeq(attributes[0].text, ".") {
			found = fields(found, key)
		}
		return found
	}
	if len(args) < 2 {
		return unknown()
	}
	filter, byName := tree.Text(args[1])
	if !byName { // expr's own map, in which # is each item
		outer := e.element
		e.element = new(e.of(args[0]))
		found := e.of(args[1])
		e.element = outer
		return found
	}
	return e.ofFunction(ansible.LastPart(filter), slices.Concat(args[:1], args[2:]), nil)
}

func (e *evaluator) ofFormat(args []ast.Node) []value {
	format, _ := tree.Text(args[0])
	parts := strings.Split(strings.ReplaceAll(format, "{}", "%s"), "%s")
	if len(parts) != len(args) {
		return e.ofUnknownFunction(args[0])
	}
	found := []value{{text: parts[0]}}
	for i, part := range parts[1:] {
		found = joined(joined(found, e.of(args[i+1])), []value{{text: part}})
	}
	return found
}

// listLookups give their terms in some arrangement.
var listLookups = strings.Fields(`items list flattened nested cartesian together indexed_items random_choice`)

// ofLookup gives what a lookup returns for some terms.
func (e *evaluator) ofLookup(plugin string, terms []value) []value {
	var found []value
	for _, term := range terms {
		switch {
		case slices.Contains(listLookups, plugin):
			found = append(found, term)
		case plugin == "subelements":
			found = append(found, term)
			found = append(found, fields(terms, term.text)...)
		case plugin == "fileglob":
			found = append(found, e.absolute(globPattern(term.text))...)
		case plugin == "filetree":
			found = append(found, e.fileTree(term.text))
		case plugin == "first_found":
			found = append(found, e.firstFound(term)...)
		case plugin == "dict":
			for _, key := range term.knownKeys() {
				found = append(found, mapping(map[string][]value{"key": {{text: key}}, "value": term.field(key)}))
			}
		case plugin == "vars" && !strings.ContainsAny(term.text, wildcards):
			found = append(found, e.variable(term.text)...)
		case plugin == scoped.VarsFileLookup:
			return []value{lazyMapping(e.variable)}
		default:
			return unknown()
		}
	}
	return distinct(found)
}

// absolute gives the paths at which a lookup may find a pattern.
func (e *evaluator) absolute(pattern string) []value {
	var found []value
	for _, place := range e.places("files", pattern) {
		found = append(found, value{text: place})
	}
	return found
}

func (e *evaluator) fileTree(dir string) value {
	roots := e.absolute(dir)
	return mapping(map[string][]value{
		"root": roots,
		"src":  joined(roots, []value{{text: "/" + anyPath}}),
		"path": {{text: anyPath}},
	})
}

// firstFound gives the names that first_found tries for a term: a name, or a mapping with files and paths.
func (e *evaluator) firstFound(term value) []value {
	if term.keyed == nil {
		return []value{term}
	}
	files := term.field("files")
	if folders := term.field("paths"); len(folders) > 0 {
		return inFolders(folders, files)
	}
	return files
}

func inFolders(folders, names []value) []value {
	names = slices.DeleteFunc(slices.Clone(names), func(name value) bool { return name.text == "" })
	return joined(joined(folders, []value{{text: "/"}}), names)
}
