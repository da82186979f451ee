package equivalence

import (
	"cmp"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

// normal gives one tree for the spellings of an expression that Ansible evaluates alike, for undefined values too.
func (r Rules) normal(n ast.Node, readWhole bool) ast.Node {
	n = r.normalNode(n)
	if readWhole {
		return withoutList(n)
	}
	return n
}

func (r Rules) normalNode(n ast.Node) ast.Node {
	switch n := tree.Rebuild(ast.Unparen(n), r.normalNode).(type) {
	case *ast.Member:
		// The facts are a mapping, so a dot finds a key unless a method has its name.
		owner, ok := n.X.(*ast.Name)
		if ok && owner.Name == "ansible_facts" && !jinjanames.IsDictMethod(n.Name) && !strings.HasPrefix(n.Name, "_") {
			return &ast.Index{X: owner, Key: &ast.String{Value: n.Name}}
		}
		return n
	case *ast.Test:
		test := &ast.Test{X: n.X, Name: r.testName(n.Name), Args: n.Args}
		if n.Negated {
			return &ast.Unary{Op: ast.Not, X: test}
		}
		return test
	case *ast.Filter:
		return r.normalFilter(n)
	case *ast.Binary:
		return normalBinary(n)
	default:
		return n
	}
}

var (
	filterAliases = map[string]string{"d": "default", "count": "length"}
	testAliases   = map[string]string{
		"==":          "eq",
		"equalto":     "eq",
		"!=":          "ne",
		"<":           "lt",
		"lessthan":    "lt",
		"<=":          "le",
		">":           "gt",
		"greaterthan": "gt",
		">=":          "ge",
	}
)

// pluginName gives a filter or test of Ansible's own its short name, and any other a name that none of those has.
func (r Rules) pluginName(name string, aliases map[string]string) string {
	short := r.Builtin(name)
	if short == "" {
		return "ansible.legacy." + strings.TrimPrefix(name, "ansible.legacy.")
	}
	return cmp.Or(aliases[short], short)
}

func (r Rules) testName(name string) string { return r.pluginName(name, testAliases) }

// parameters names those of some filters, in order.
var parameters = map[string][]string{
	"split": {"sep", "maxsplit"},
	"min":   {"case_sensitive", "attribute"},
	"max":   {"case_sensitive", "attribute"},
	"sum":   {"attribute", "start"},
}

// readsEveryElement holds the filters whose result is undefined if any element is, as that of list is.
var readsEveryElement = strings.Fields(`list join unique sort min max sum flatten reverse difference union intersect
	product string to_json to_yaml to_nice_json to_nice_yaml`)

// readsArgumentsToo holds those of them that read another list in the same way.
var readsArgumentsToo = []string{"difference", "union", "intersect"}

// normalFilter changes a filter that is a copy.
func (r Rules) normalFilter(n *ast.Filter) ast.Node {
	n.Name = r.pluginName(n.Name, filterAliases)
	for i, parameter := range parameters[n.Name] {
		if i < len(n.Args) && isPositional(n.Args[i]) {
			n.Args[i] = &ast.Keyword{Name: parameter, Value: n.Args[i]}
		}
	}
	if name, ok := textAt(n.Args, 0); ok && n.Name == "map" {
		applied, ok := r.normalFilter(&ast.Filter{X: &ast.Nil{}, Name: name, Args: n.Args[1:]}).(*ast.Filter)
		if ok {
			n.Args = append([]ast.Node{&ast.String{Value: applied.Name}}, applied.Args...)
		}
	}
	if _, selects := selectors[n.Name]; selects {
		r.normalSelection(n)
	}
	if slices.Contains(readsEveryElement, n.Name) {
		n.X = withoutList(n.X)
	}
	if slices.Contains(readsArgumentsToo, n.Name) && len(n.Args) == 1 {
		n.Args[0] = withoutList(n.Args[0])
	}
	if inner, ok := n.X.(*ast.Filter); ok && isList(n) && keepsOnlyDefined(inner) {
		return inner
	}
	return n
}

func isPositional(arg ast.Node) bool {
	switch arg.(type) {
	case *ast.Keyword, *ast.Spread:
		return false
	}
	return true
}

func textAt(args []ast.Node, i int) (string, bool) {
	if i >= len(args) {
		return "", false
	}
	return tree.Text(args[i])
}

// selectors gives, for each filter that selects, its opposite and the place of the test's name among its arguments.
var selectors = map[string]struct {
	opposite string
	testAt   int
}{
	"select": {"reject", 0}, "reject": {"select", 0}, "selectattr": {"rejectattr", 1}, "rejectattr": {"selectattr", 1},
}

// normalSelection writes select('!=', x) as reject('eq', x), and select('in', (a, b)) with a list.
func (r Rules) normalSelection(n *ast.Filter) {
	selector := selectors[n.Name]
	written, ok := textAt(n.Args, selector.testAt)
	if !ok {
		return
	}
	test := r.testName(written)
	if test == "ne" {
		n.Name = selector.opposite
		test = "eq"
	}
	n.Args[selector.testAt] = &ast.String{Value: test}
	if last := len(n.Args) - 1; test == "in" {
		n.Args[last] = asList(n.Args[last])
	}
}

func isList(n *ast.Filter) bool { return n.Name == "list" && len(n.Args) == 0 }

// withoutList drops a list after a map or a selection, whose result Ansible makes a list by itself. All that the filter
// adds, since 2.19, is that one undefined element makes the whole undefined.
func withoutList(n ast.Node) ast.Node {
	if choice, ok := n.(*ast.Conditional); ok {
		return &ast.Conditional{Cond: choice.Cond, Then: withoutList(choice.Then), Else: withoutList(choice.Else)}
	}
	if list, ok := n.(*ast.Filter); ok && isList(list) {
		if inner, ok := list.X.(*ast.Filter); ok {
			if _, selects := selectors[inner.Name]; selects || inner.Name == "map" {
				return inner
			}
		}
	}
	return n
}

// keepsOnlyDefined reports whether a filter is a selection that passes on no undefined element.
func keepsOnlyDefined(n *ast.Filter) bool {
	selector, selects := selectors[n.Name]
	test, named := textAt(n.Args, selector.testAt)
	if !selects || !named {
		return selects && len(n.Args) == selector.testAt
	}
	if strings.HasPrefix(n.Name, "reject") {
		return test != "defined"
	}
	return test != "undefined"
}

func asList(n ast.Node) ast.Node {
	if tuple, ok := n.(*ast.Tuple); ok {
		return &ast.List{Items: tuple.Items}
	}
	return n
}

func normalBinary(n *ast.Binary) ast.Node {
	switch {
	case n.Op == ast.In || n.Op == ast.NotIn:
		n.Right = asList(n.Right)
	case n.Op == ast.Concat || n.Op == ast.Add && isText(n.Left) && isText(n.Right):
		terms := slices.Concat(joinedTerms(n.Left), joinedTerms(n.Right))
		joined := terms[0]
		for _, term := range terms[1:] {
			joined = &ast.Binary{Op: ast.Concat, Left: joined, Right: term}
		}
		return joined
	}
	return n
}

// joinedTerms lists what a ~ b ~ c joins. The operator makes a string of each, as the filter does.
func joinedTerms(n ast.Node) []ast.Node {
	switch n := n.(type) {
	case *ast.Binary:
		if n.Op == ast.Concat {
			return append(joinedTerms(n.Left), joinedTerms(n.Right)...)
		}
	case *ast.Filter:
		if n.Name == "string" && len(n.Args) == 0 {
			return joinedTerms(n.X)
		}
	}
	return []ast.Node{n}
}

// isText reports whether a normal tree gives a string, if it gives anything.
func isText(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.String:
		return true
	case *ast.Binary:
		return n.Op == ast.Concat || (n.Op == ast.Add || n.Op == ast.Modulo) && isText(n.Left)
	case *ast.Conditional:
		return isText(n.Then) && isText(n.Else)
	case *ast.Filter:
		filter, _ := jinjanames.Filter(n.Name)
		return filter.Text && filter.Name == n.Name
	}
	return false
}
