// Package pongo2 is the run-time library for expressions that were translated from pongo2.
//
// It adds named functions, and extends operators and builtins to the operands on which stock expr fails.
// Conversions and filters are pongo2's own.
package pongo2

import (
	"fmt"
	"reflect"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/conf"
)

// Settings adapt the library to a trial run. The zero value is for real use.
type Settings struct {
	// StandIn, if set, names the built-in filter that takes the place of all the host's filters.
	StandIn string
	// MaxSize, if set, makes a filter fail with [ErrTooLarge] rather than build a value far past that many bytes.
	MaxSize int
}

type function = func(args ...any) (any, error)

// Option returns the library as an option for expr.
func Option(settings Settings) expr.Option {
	return func(config *conf.Config) {
		config.Visitors = append(config.Visitors, &patcher{config: config, settings: settings})
	}
}

// A patcher serves one compilation. It registers functions as they are needed, under names that no variable can have,
// so that a variable may be called title although a filter is.
type patcher struct {
	config   *conf.Config
	settings Settings
	lets     int
}

const prefix = "pongo2 "

func (p *patcher) Visit(node *ast.Node) {
	if patched := p.patch(*node); patched != nil {
		patched.SetLocation((*node).Location())
		*node = patched
	}
}

func (p *patcher) call(name string, run function, args ...ast.Node) ast.Node {
	p.config.Functions[prefix+name] = &builtin.Function{Name: prefix + name, Func: run}
	return &ast.CallNode{Callee: &ast.IdentifierNode{Value: prefix + name}, Arguments: args}
}

func (p *patcher) patch(node ast.Node) ast.Node {
	switch n := node.(type) {
	case *ast.UnaryNode:
		switch n.Operator {
		case "!", "not":
			return p.call("!", not, n.Node)
		case "-":
			return p.call("negative", negative, n.Node)
		}
	case *ast.BinaryNode:
		return p.binary(n)
	case *ast.ConditionalNode:
		n.Cond = p.call("truthy", truthy, n.Cond)
	case *ast.MemberNode:
		return p.member(n)
	case *ast.BuiltinNode:
		return p.builtin(n.Name, n.Arguments)
	case *ast.CallNode:
		return p.called(n)
	}
	return nil
}

func (p *patcher) binary(n *ast.BinaryNode) ast.Node {
	switch n.Operator {
	case "&&", "and", "||", "or":
		n.Left = p.call("truthy", truthy, n.Left)
		// Stock expr hands back the right side whatever it is, so only what the extended ! gave may be converted.
		if call, ok := n.Right.(*ast.CallNode); ok && nameOf(call.Callee) == prefix+"!" {
			n.Right = p.call("truthy", truthy, n.Right)
		}
	default:
		if operator, ok := operators[n.Operator]; ok {
			return p.call(n.Operator, operator.extended, n.Left, n.Right)
		}
	}
	return nil
}

func (p *patcher) member(n *ast.MemberNode) ast.Node {
	switch {
	case n.Optional || nameOf(n.Node) == "$env":
		return nil
	case n.Location() == n.Property.Location(): // the only trace of x.k rather than x["k"]
		return p.call(".", field, n.Node, n.Property)
	default:
		return p.unlessNil(n.Node, func(x ast.Node) ast.Node { return p.call("[]", subscript, x, n.Property) })
	}
}

// builtin extends those of expr's builtins that agree with a filter wherever they give a result.
func (p *patcher) builtin(name string, args []ast.Node) ast.Node {
	if name == "replace" && len(args) == 3 {
		if with, ok := args[2].(*ast.StringNode); ok && with.Value == "" {
			return p.call("cut", p.settings.filter("cut"), args[:2]...)
		}
	}
	if same, ok := builtinFilters[name]; ok && len(args) == same.operands {
		return p.call(name, p.settings.filter(same.filter), args...)
	}
	return nil
}

func (p *patcher) called(n *ast.CallNode) ast.Node {
	name := nameOf(n.Callee)
	if _, hosts := p.config.Functions[name]; hosts {
		return nil
	}
	// A variable that has a builtin's name makes the parser take the builtin for that variable.
	if patched := p.builtin(name, n.Arguments); patched != nil {
		return patched
	}
	if name == "item" && len(n.Arguments) == 2 {
		return p.unlessNil(n.Arguments[0], func(x ast.Node) ast.Node { return p.call(name, item, x, n.Arguments[1]) })
	}
	if run := p.settings.function(name); run != nil {
		return p.call(name, run, n.Arguments...)
	}
	if member, ok := n.Callee.(*ast.MemberNode); ok && member.Optional {
		return nil
	}
	if t := n.Callee.Type(); t != nil && t.Kind() == reflect.Func && !usesValues(t) {
		return nil
	}
	return p.unlessNil(p.call("adapt", adapt, n.Callee), func(callee ast.Node) ast.Node {
		return &ast.CallNode{Callee: callee, Arguments: n.Arguments}
	})
}

// unlessNil builds let v = x; v == nil ? nil : use(v). pongo2 evaluates no subscript or argument of what is missing.
func (p *patcher) unlessNil(x ast.Node, use func(ast.Node) ast.Node) ast.Node {
	p.lets++
	name := fmt.Sprint(prefix, p.lets)
	used := use(&ast.IdentifierNode{Value: name})
	used.SetLocation(x.Location())
	return &ast.VariableDeclaratorNode{Name: name, Value: x, Expr: &ast.ConditionalNode{
		Cond: p.call("missing", missing, &ast.IdentifierNode{Value: name}),
		Exp1: &ast.NilNode{},
		Exp2: used,
	}}
}

func nameOf(n ast.Node) string {
	if identifier, ok := n.(*ast.IdentifierNode); ok {
		return identifier.Value
	}
	return ""
}
