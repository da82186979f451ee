package jinja

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
)

// callWith builds a call whose arguments may end in named({...}).
func (p *patcher) callWith(replaced ast.Node, args []ast.Node, use func(c *Call) any) ast.Node {
	var named ast.Node
	if len(args) > 0 {
		named = namedArguments(args[len(args)-1])
		if named != nil {
			args = append(slices.Clone(args[:len(args)-1]), named)
		}
	}
	return p.call(replaced, func(r *run, values []any) any {
		c := &Call{Args: values, Named: &Mapping{}, run: r}
		if named != nil {
			c.Args = values[:len(values)-1]
			c.Named = mustMapping(values[len(values)-1])
		}
		return use(c)
	}, p.each(args)...)
}

func namedArguments(n ast.Node) ast.Node {
	if predicate, ok := n.(*ast.PredicateNode); ok {
		n = predicate.Node
	}
	if call, ok := n.(*ast.CallNode); ok && len(call.Arguments) == 1 {
		if callee, ok := call.Callee.(*ast.IdentifierNode); ok && callee.Value == jinjanames.Named {
			return call.Arguments[0]
		}
	}
	return nil
}

// syntaxFunctions stand for parts of Jinja's syntax, and so fail at once, as operators do.
var syntaxFunctions = table{
	jinjanames.Tuple:    func(c *Call) any { return Tuple(c.Args) },
	jinjanames.Mod:      func(c *Call) any { return modulo(c.required(0, "x"), c.required(1, "y")) },
	jinjanames.FloorDiv: func(c *Call) any { return floorDivide(c.required(0, "x"), c.required(1, "y")) },
	jinjanames.Power:    func(c *Call) any { return power(c.required(0, "x"), c.required(1, "y")) },
	jinjanames.Nothing: func(*Call) any {
		return &Undefined{Reason: "the inline if was false and has no else", omitted: true}
	},
	jinjanames.Attribute: func(c *Call) any { return attributeOf(c.required(0, "x"), mustString(c.required(1, "name"))) },
	jinjanames.SliceOf: func(c *Call) any {
		return c.run.noteCopy(sliceOf(c.required(0, "x"), c.Arg(1, "", nil), c.Arg(2, "", nil), c.Arg(3, "", nil)))
	},
	jinjanames.Invoke: func(c *Call) any { return callValue(jinjanames.Invoke, c.required(0, "function"), c, 1) },
	jinjanames.Plugin: func(c *Call) any {
		return c.filter(mustString(c.required(1, "name")), c.Args[0], c.Args[2:], c.Named)
	},
	jinjanames.Is: func(c *Call) any { return c.test(mustString(c.required(1, "name")), c.Args[0], c.Args[2:], c.Named) },
}

func (p *patcher) callNode(n *ast.CallNode) ast.Node {
	if method, ok := n.Callee.(*ast.MemberNode); ok {
		return p.callWith(n, append([]ast.Node{method.Node, method.Property}, n.Arguments...), func(c *Call) any {
			name := mustString(c.Args[1])
			if method.Optional && isNilOrUndefined(c.Args[0]) {
				return nil
			}
			return callValue(name, attributeOf(c.Args[0], name), c, 2)
		})
	}
	name := n.Callee.(*ast.IdentifierNode).Value
	if _, hostsOwn := p.config.Functions[name]; hostsOwn {
		return p.onGoValues(
			n,
			n.Arguments,
			func(args []ast.Node) ast.Node { return &ast.CallNode{Callee: n.Callee, Arguments: args} },
		)
	}
	if function, ok := syntaxFunctions[name]; ok {
		return p.callWith(n, n.Arguments, function)
	}
	if library := p.libraryCall(n, name, n.Arguments); library != nil {
		return library
	}
	return p.callWith(
		n,
		append([]ast.Node{n.Callee}, n.Arguments...),
		func(c *Call) any { return callValue(name, c.Args[0], c, 1) },
	)
}

// callValue calls a method, macro or global with the arguments of c from place first on.
func callValue(name string, callee any, c *Call, first int) any {
	if isUndefined(callee) {
		return callee
	}
	return invoke(name, func(c *Call) any {
		function, ok := callee.(Callable)
		if !ok {
			fail("'%s' object is not callable", TypeName(callee))
		}
		return function(c)
	}, &Call{Args: c.Args[first:], Named: c.Named, run: c.run}, false)
}

// libraryCall returns nil if name is not that of a filter or test.
func (p *patcher) libraryCall(replaced ast.Node, name string, args []ast.Node) ast.Node {
	function, isTest, ok := jinjanames.FromExpr(name)
	if !ok {
		return nil
	}
	return p.callWith(replaced, args, func(c *Call) any {
		if subject := c.required(0, "value"); isTest {
			return c.test(function.Name, subject, c.Args[1:], c.Named)
		}
		return c.filter(function.Name, c.Args[0], c.Args[1:], c.Named)
	})
}

// onGoValues calls one of expr's or the host's own functions, which know nothing of this package's values.
func (p *patcher) onGoValues(replaced ast.Node, args []ast.Node, build func([]ast.Node) ast.Node) ast.Node {
	var converted []ast.Node
	for _, arg := range args {
		converted = append(converted, p.call1(arg, ToGo, p.patch(arg)))
	}
	call := build(converted)
	call.SetLocation(replaced.Location())
	return p.call1(replaced, FromGo, call)
}

// hasOwnMeaning reports whether a builtin that shares a filter's name is given arguments that only expr's takes.
func hasOwnMeaning(n *ast.BuiltinNode) bool {
	plain := len(n.Arguments)
	if plain > 0 && namedArguments(n.Arguments[plain-1]) != nil {
		plain--
	}
	limit, limited := map[string]int{"split": 2, "min": 1, "max": 1, "sum": 1}[n.Name]
	return limited && plain > limit
}

func (p *patcher) builtin(n *ast.BuiltinNode) ast.Node {
	if !hasOwnMeaning(n) {
		if library := p.libraryCall(n, n.Name, n.Arguments); library != nil {
			return library
		}
	}
	if len(n.Arguments) > 1 {
		if predicate, ok := n.Arguments[1].(*ast.PredicateNode); ok {
			return p.overElements(n, predicate)
		}
	}
	switch n.Name {
	case "now":
		return p.callNode(&ast.CallNode{Callee: identifier(n.Name), Arguments: n.Arguments})
	case "keys", "values":
		return p.callWith(n, n.Arguments, func(c *Call) any {
			return callValue(n.Name, attributeOf(mustMapping(c.required(0, "map")), n.Name), c, 1)
		})
	}
	return p.onGoValues(
		n,
		n.Arguments,
		func(args []ast.Node) ast.Node { return &ast.BuiltinNode{Name: n.Name, Arguments: args} },
	)
}
