package tojinja

import (
	"slices"
	"strconv"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

// withPredicate holds the builtins that take a list and a predicate, and have a form in Jinja.
var withPredicate = strings.Fields("map filter all any none one count find sum")

func (c converter) overElements(name string, list, predicate ast.Node, consumer string) ast.Node {
	x := c.subject(list, "map")
	count := func(selected ast.Node) ast.Node { return filter(filter(selected, "list"), "length") }
	switch name {
	case "map":
		x = c.mapped(x, predicate)
	case "sum":
		return filter(c.mapped(x, predicate), "sum")
	case "filter":
		x = c.selected(x, predicate, false)
	case "find":
		return filter(filter(c.selected(x, predicate, false), "first"), "default", &ast.Nil{})
	case "count":
		return count(c.selected(x, predicate, false))
	case "any":
		return tree.Infix(count(c.selected(x, predicate, false)), ast.Greater, &ast.Int{})
	case "one":
		return tree.Infix(count(c.selected(x, predicate, false)), ast.Equal, &ast.Int{Value: 1})
	case "none":
		return tree.Infix(count(c.selected(x, predicate, false)), ast.Equal, &ast.Int{})
	default:
		once(list)
		return tree.Infix(count(c.selected(x, predicate, false)), ast.Equal, count(x))
	}
	if c.guarded || jinjanames.Iterates(consumer) {
		return x
	}
	return filter(x, "list")
}

// readsElement reports whether n reads the element of the predicate that it is in. A predicate within it has its own.
func readsElement(n ast.Node) bool {
	found := false
	ast.Walk(n, func(n ast.Node) bool {
		_, isElement := n.(*ast.Element)
		name, args := tree.Called(n)
		found = found || isElement
		if len(args) == 2 && slices.Contains(withPredicate, name) {
			found = found || readsElement(args[0])
			return false
		}
		return !found
	})
	return found
}

// attributePath gives .a.b[0] as Jinja's "a.b.0", and the element itself as "".
func attributePath(n ast.Node) (path string, ok bool) {
	var owner ast.Node
	switch n := ast.Unparen(n).(type) {
	case *ast.Element:
		return "", n.Name == ""
	case *ast.Member:
		owner = n.X
		path = n.Name
		ok = !n.Optional
	case *ast.Index:
		if n.Optional {
			return "", false
		}
		owner = n.X
		path, ok = tree.Text(n.Key)
		if index, isIndex := n.Key.(*ast.Int); isIndex {
			outer, ok := attributePath(owner)
			return strings.TrimPrefix(outer+"."+strconv.FormatInt(index.Value, 10), "."), ok
		}
	}
	if _, err := strconv.ParseUint(path, 10, 63); !ok || err == nil || path == "" || strings.Contains(path, ".") {
		return "", false
	}
	outer, ok := attributePath(owner)
	return strings.TrimPrefix(outer+"."+path, "."), ok
}

func (c converter) mapped(list, predicate ast.Node) ast.Node {
	if path, ok := attributePath(predicate); ok && path == "" {
		return list
	} else if ok {
		return filter(list, "map", &ast.Keyword{Name: "attribute", Value: text(path)})
	}
	if name, ok := tree.Text(predicate); ok {
		if function, known := jinjanames.Filter(name); known {
			refuse(predicate, "expr's map takes an expression of the element; write map(%s(#))", function.Expr)
		}
	}
	if index, ok := ast.Unparen(predicate).(*ast.Index); ok && !readsElement(index.X) {
		return filter(c.mapped(list, index.Key), "map", text("extract"), c.node(index.X))
	}
	if sum, ok := ast.Unparen(predicate).(*ast.Binary); ok && sum.Op == ast.Add && IsText(sum) {
		return c.affixed(list, sum)
	}
	if name, args := tree.Called(ast.Unparen(predicate)); len(args) > 0 && !slices.ContainsFunc(args[1:], readsElement) {
		standIn := &ast.Name{Name: "element"}
		onStandIn := &ast.Call{
			Span: predicate.Range(),
			Func: &ast.Name{Name: name},
			Args: append([]ast.Node{standIn}, args[1:]...),
		}
		applied, ok := c.call(onStandIn, "list").(*ast.Filter)
		if ok {
			if _, direct := applied.X.(*ast.Name); direct {
				return filter(c.mapped(list, args[0]), "map", append([]ast.Node{text(applied.Name)}, applied.Args...)...)
			}
		}
	}
	return refuse(predicate, "Jinja's map takes only an attribute of the element, or filters on that; use a for loop")
}

// affixed maps each element to a text with constant parts around it.
func (c converter) affixed(list ast.Node, sum *ast.Binary) ast.Node {
	terms := Terms(sum)
	at := slices.IndexFunc(terms, readsElement)
	if at < 0 || slices.ContainsFunc(terms[at+1:], readsElement) {
		refuse(sum, "Jinja's map can use the element only once; use a for loop")
	}
	list = c.mapped(list, terms[at])
	affix := func(pattern string, term ast.Node) {
		list = filter(
			list,
			"map",
			text("regex_replace"),
			text(pattern),
			filter(c.node(term), "replace", text(`\`), text(`\\`)),
		)
	}
	for _, term := range slices.Backward(terms[:at]) {
		affix(`\A`, term)
	}
	for _, term := range terms[at+1:] {
		affix(`\Z`, term)
	}
	return list
}

var (
	comparisonTests = map[ast.Op]string{
		ast.Equal:        "equalto",
		ast.Less:         "lt",
		ast.LessEqual:    "le",
		ast.Greater:      "gt",
		ast.GreaterEqual: "ge",
		ast.In:           "in",
		ast.Contains:     "contains",
	}
	negations = map[ast.Op]ast.Op{ast.NotEqual: ast.Equal, ast.NotIn: ast.In}
	mirrored  = map[ast.Op]ast.Op{
		ast.Equal:        ast.Equal,
		ast.Less:         ast.Greater,
		ast.LessEqual:    ast.GreaterEqual,
		ast.Greater:      ast.Less,
		ast.GreaterEqual: ast.LessEqual,
		ast.In:           ast.Contains,
	}
)

// selected keeps the elements for which a predicate holds or, if rejects is set, those for which it does not.
func (c converter) selected(list, predicate ast.Node, rejects bool) ast.Node {
	subject := ast.Unparen(predicate)
	test := []ast.Node(nil)
	switch n := subject.(type) {
	case *ast.Unary:
		if n.Op == ast.Not {
			return c.selected(list, n.X, !rejects)
		}
	case *ast.Binary:
		if op := max(negations[n.Op], affirmed[n.Op]); op != 0 {
			return c.selected(list, &ast.Binary{Span: n.Span, Op: op, Left: n.Left, Right: n.Right}, !rejects)
		}
		if n.Op == ast.And && !rejects || n.Op == ast.Or && rejects {
			return c.selected(c.selected(list, n.Left, rejects), n.Right, rejects)
		}
		subject, test = c.comparison(n)
	case *ast.Call, *ast.Pipe:
		name, args := tree.Called(n)
		if _, isTest, _ := jinjanames.FromExpr(name); (isTest || name == jinjanames.Is) && len(args) > 0 {
			applied := c.call(tree.Call(name, append([]ast.Node{&ast.Nil{}}, args[1:]...)...), "").(*ast.Test)
			subject = args[0]
			test = append([]ast.Node{text(applied.Name)}, applied.Args...)
		}
	}
	path, ok := attributePath(subject)
	if !ok {
		refuse(
			predicate,
			"Jinja's select takes only tests of the element or of an attribute, joined with &&; use a for loop",
		)
	}
	name := "select"
	if rejects {
		name = "reject"
	}
	if path != "" {
		name = name + "attr"
		test = append([]ast.Node{text(path)}, test...)
	}
	return filter(list, name, test...)
}

// comparison returns the side of a comparison that reads the element, and the test to apply to it. The side is nil if
// there is no such test.
func (c converter) comparison(n *ast.Binary) (subject ast.Node, test []ast.Node) {
	subject = n.Left
	op := n.Op
	other := n.Right
	if readsElement(other) {
		subject, other = other, subject
		op = mirrored[op]
	}
	_, isNil := other.(*ast.Nil)
	switch {
	case op == ast.Equal && isNil:
		return subject, []ast.Node{text("none")}
	case comparisonTests[op] != "":
		return subject, []ast.Node{text(comparisonTests[op]), c.bare(other)}
	case op == ast.StartsWith:
		return subject, []ast.Node{text("match"), filter(c.node(other), "regex_escape")}
	case op == ast.EndsWith:
		escaped := filter(c.node(other), "regex_escape")
		return subject, []ast.Node{text("search"), tree.Infix(escaped, ast.Concat, text(`\Z`))}
	case op == ast.Matches:
		return subject, []ast.Node{text("search"), pythonPattern(other)}
	}
	return nil, nil
}
