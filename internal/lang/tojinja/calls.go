package tojinja

import (
	"cmp"
	"slices"

	"github.com/expr-lang/expr/builtin"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/layout"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

var syntaxOperators = map[string]ast.Op{
	jinjanames.Mod:      ast.Modulo,
	jinjanames.FloorDiv: ast.FloorDivide,
	jinjanames.Power:    ast.Power,
}

func endsInKeywords(args []ast.Node) bool {
	if len(args) == 0 {
		return false
	}
	name, _ := tree.Called(args[len(args)-1])
	return name == jinjanames.Named
}

// arguments turns a last named({...}) into keywords.
func (c converter) arguments(args []ast.Node) []ast.Node {
	if !endsInKeywords(args) {
		return c.each(args)
	}
	_, inner := tree.Called(args[len(args)-1])
	var keywords *ast.Map
	if len(inner) > 0 {
		keywords, _ = inner[0].(*ast.Map)
	}
	if keywords == nil {
		refuse(args[len(args)-1], "named takes a map that is written out")
	}
	converted := c.each(args[:len(args)-1])
	for i, pair := range keywords.Pairs {
		key, _ := tree.Text(pair.Key)
		if !isIdentifier(key) {
			refuse(pair.Key, "the name of an argument must be a plain word")
		}
		// The first keyword starts where named does, so it follows the same white space.
		span := layout.Joining(pair.Key, pair.Value)
		if i == 0 {
			span = layout.Joining(args[len(args)-1], pair.Value)
		}
		converted = append(converted, &ast.Keyword{Span: span, Name: key, Value: c.node(pair.Value)})
	}
	return converted
}

// subject converts what a filter is applied to.
func (c converter) subject(n ast.Node, consumer string) ast.Node {
	c.guarded = c.guarded || slices.Contains([]string{"default", "type_debug", "defined", "undefined"}, consumer)
	switch n := n.(type) {
	case *ast.Call, *ast.Pipe:
		return c.placed(c.call(n, consumer), n)
	case *ast.Paren:
		return c.bracketed(n, consumer)
	}
	return c.node(n)
}

// call converts a call whose result goes to the filter consumer, if any.
func (c converter) call(n ast.Node, consumer string) ast.Node {
	name, args := tree.Called(n)
	if call, ok := n.(*ast.Call); ok && name == "" {
		callee, ok := call.Func.(*ast.Member)
		if !ok || callee.Optional {
			refuse(n, "Jinja cannot make this call")
		}
		member := &ast.Member{Span: callee.Span, X: c.node(callee.X), Name: callee.Name}
		return &ast.Call{Func: member, Args: c.arguments(call.Args)}
	}
	if converted := c.syntax(n, name, args); converted != nil {
		return converted
	}
	if converted := c.builtin(n, name, args, consumer); converted != nil {
		return converted
	}
	if function, isTest, ok := jinjanames.FromExpr(name); ok {
		need(n, name, args, 1)
		return c.apply(function.Name, isTest, args[0], args[1:])
	}
	if global, _ := jinjanames.IsGlobal(name); !global {
		if filter, ok := jinjanames.Filter(name); ok && !c.isMacro(name) {
			refuse(n, "Jinja's filter %s is called %s in expr", name, filter.Expr)
		}
		if _, inExpr := builtin.Index[name]; inExpr {
			refuse(n, "Jinja has nothing with the same results as expr's %s; use one of Ansible's filters", name)
		}
		if !c.isMacro(name) {
			refuse(n, `there is no function %s; a filter from outside ansible-core is called as plugin(x, "%[1]s")`, name)
		}
	}
	return tree.Call(name, c.arguments(args)...)
}

func need(n ast.Node, name string, args []ast.Node, count int) {
	if len(args) < count {
		refuse(n, "%s has too few arguments", name)
	}
}

// symbolTests gives a word for each test that is named by a symbol, which cannot follow is.
var symbolTests = map[string]string{"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}

func (c converter) apply(name string, isTest bool, subject ast.Node, args []ast.Node) ast.Node {
	x := c.subject(subject, name)
	rest := c.arguments(args)
	if isTest {
		return &ast.Test{X: x, Name: cmp.Or(symbolTests[name], name), Args: rest}
	}
	return filter(x, name, rest...)
}

// syntax converts the functions that stand for Jinja's syntax. It returns nil for any other.
func (c converter) syntax(n ast.Node, name string, args []ast.Node) ast.Node {
	literal := func() string {
		need(n, name, args, 2)
		value, ok := tree.Text(args[1])
		if !ok || value == "" {
			refuse(args[1], "%s needs a name that is written out", name)
		}
		return value
	}
	switch name {
	case jinjanames.Plugin, jinjanames.Is:
		plugin := literal()
		return c.apply(plugin, name == jinjanames.Is, args[0], args[2:])
	case jinjanames.Attribute:
		attribute := literal()
		return &ast.Member{X: c.node(args[0]), Name: attribute}
	case jinjanames.Tuple:
		return &ast.Tuple{Items: c.each(args)}
	case jinjanames.Nothing:
		return &ast.Conditional{Cond: &ast.Bool{}, Then: &ast.Nil{}}
	case jinjanames.Invoke:
		need(n, name, args, 1)
		return &ast.Call{Func: c.node(args[0]), Args: c.arguments(args[1:])}
	case jinjanames.SliceOf:
		need(n, name, args, 1)
		var bounds [3]ast.Node
		for i, bound := range args[1:min(4, len(args))] {
			if _, open := bound.(*ast.Nil); !open {
				bounds[i] = c.node(bound)
			}
		}
		return &ast.Slice{X: c.node(args[0]), From: bounds[0], To: bounds[1], Step: bounds[2]}
	case jinjanames.Mod, jinjanames.FloorDiv, jinjanames.Power:
		need(n, name, args, 2)
		return tree.Infix(c.node(args[0]), syntaxOperators[name], c.node(args[1]))
	case jinjanames.Named:
		refuse(n, "named can only be the last argument of a call")
	}
	return nil
}

var stringMethods = map[string]string{
	"hasPrefix":  "startswith",
	"hasSuffix":  "endswith",
	"trimPrefix": "removeprefix",
	"trimSuffix": "removesuffix",
}

// builtin converts those of expr's own functions that are not Ansible's filters too. It returns nil for any other.
func (c converter) builtin(n ast.Node, name string, args []ast.Node, consumer string) ast.Node {
	plain := len(args)
	if endsInKeywords(args) {
		plain--
	}
	caseSensitive := &ast.Keyword{Name: "case_sensitive", Value: &ast.Bool{Value: true}}
	switch {
	case plain == 2 && slices.Contains(withPredicate, name):
		return c.overElements(name, args[0], args[1], consumer)
	case plain > 1 && (name == "min" || name == "max"):
		return filter(&ast.List{Items: c.each(args)}, name)
	case plain == 3 && name == "split":
		refuse(n, "expr's split counts parts and Python's counts cuts; write named({maxsplit: n})")
	case plain == 1 && (name == "keys" || name == "values"):
		return filter(method(c.node(args[0]), name), "list")
	case plain == 1 && name == "uniq":
		return filter(c.node(args[0]), "unique", caseSensitive)
	case plain == 1 && name == "sort":
		return filter(c.node(args[0]), "sort", caseSensitive)
	case plain == 1 && (name == "ceil" || name == "floor"):
		return filter(c.node(args[0]), "round", &ast.Int{}, text(name))
	case plain == 2 && stringMethods[name] != "":
		return method(c.node(args[0]), stringMethods[name], c.node(args[1]))
	case plain == 2 && name == "repeat":
		return tree.Infix(c.node(args[0]), ast.Multiply, c.node(args[1]))
	case plain == 2 && name == "take":
		return &ast.Slice{X: c.node(args[0]), To: c.node(args[1])}
	case plain == 2 && name == "get":
		return filter(&ast.Index{X: c.node(args[0]), Key: c.node(args[1])}, "default", &ast.Nil{})
	case plain > 1 && name == "concat":
		joined := c.node(args[0])
		for _, list := range args[1:] {
			joined = tree.Infix(joined, ast.Add, c.node(list))
		}
		return joined
	}
	return nil
}
