package jinja

import (
	"fmt"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/conf"
)

// A patcher replaces the names, member access, literals, operators and builtins of a tree with calls that know this
// package's values.
//
// expr visits children first, but what a node needs depends on its parents. So Visit only notes the root,
// which comes last, and the work is done from the top in ShouldRepeat, which expr calls after the walk.
type patcher struct {
	host   Host
	config *conf.Config
	root   *ast.Node
	done   bool

	locals    map[string]int
	temporary int
	// soft is set in the predicate of filter, where an operator hands an undefined value or its own failure on, as
	// Jinja's tests do.
	soft bool
}

func (p *patcher) Visit(node *ast.Node) { p.root = node }

func (*patcher) Reset() {}

func (p *patcher) ShouldRepeat() bool {
	if p.done {
		return false
	}
	p.done = true
	p.locals = map[string]int{}
	root := *p.root
	start := &ast.CallNode{Callee: identifier(applyName), Arguments: []ast.Node{
		&ast.ConstantNode{Value: &operation{run: p.start}}, &ast.NilNode{}, identifier("$env"),
	}}
	*p.root = &ast.VariableDeclaratorNode{Name: runName, Value: start, Expr: p.call(root, finish, p.patch(root))}
	return false
}

// Neither can be written in expr text, so no variable can clash with them.
const (
	applyName = "jinja library"
	runName   = "jinja run"
)

type operation struct {
	run  func(r *run, args []any) any
	soft bool
}

func apply(params ...any) (result any, _ error) {
	defer markBug()
	op := params[0].(*operation)
	if op.soft {
		defer failureAsResult(&result, "")
	}
	r, _ := params[1].(*run)
	// expr reuses the memory of params.
	return op.run(r, append([]any(nil), params[2:]...)), nil
}

func (p *patcher) start(_ *run, args []any) any {
	if prepared, ok := args[0].(*run); ok {
		return prepared
	}
	return &run{variables: variablesOf(args[0]), host: p.host, forGo: true}
}

func finish(r *run, args []any) any {
	if r.forGo {
		return toOrdered(args[0])
	}
	return args[0]
}

func identifier(name string) ast.Node { return &ast.IdentifierNode{Value: name} }

// call builds a call of use on arguments that are patched already. Its errors point at the node that it replaces.
func (p *patcher) call(replaced ast.Node, use func(*run, []any) any, args ...ast.Node) ast.Node {
	call := &ast.CallNode{
		Callee: identifier(applyName),
		Arguments: append(
			[]ast.Node{&ast.ConstantNode{Value: &operation{run: use, soft: p.soft}}, identifier(runName)},
			args...),
	}
	call.SetLocation(replaced.Location())
	return call
}

func (p *patcher) call1(replaced ast.Node, use func(any) any, arg ast.Node) ast.Node {
	return p.call(replaced, func(_ *run, args []any) any { return use(args[0]) }, arg)
}

// let evaluates a patched node once, for a body that uses it more often.
func (p *patcher) let(value ast.Node, body func(use func() ast.Node) ast.Node) ast.Node {
	p.temporary++
	name := fmt.Sprint("jinja ", p.temporary)
	return &ast.VariableDeclaratorNode{
		Name:  name,
		Value: value,
		Expr:  body(func() ast.Node { return identifier(name) }),
	}
}

func (p *patcher) choose(replaced ast.Node, test func(any) bool, subject, then, otherwise ast.Node) ast.Node {
	soft := p.soft
	p.soft = false
	defer func() { p.soft = soft }()
	return &ast.ConditionalNode{
		Cond: p.call1(replaced, func(v any) any { return test(v) }, subject),
		Exp1: then,
		Exp2: otherwise,
	}
}

func (p *patcher) each(nodes []ast.Node) []ast.Node {
	patched := make([]ast.Node, len(nodes))
	for i, n := range nodes {
		patched[i] = p.patch(n)
	}
	return patched
}

// patch returns a new tree. It leaves n alone, which a chain of comparisons shares between two parents.
func (p *patcher) patch(n ast.Node) ast.Node {
	switch n := n.(type) {
	case nil:
		return &ast.NilNode{}
	case *ast.IdentifierNode:
		return p.name(n)
	case *ast.ChainNode:
		return p.patch(n.Node)
	case *ast.MemberNode:
		return p.member(n)
	case *ast.SliceNode:
		return p.call(n, cutLikeExpr, p.patch(n.Node), p.patch(n.From), p.patch(n.To))
	case *ast.ArrayNode:
		return p.call(n, func(_ *run, items []any) any { return NewList(items...) }, p.each(n.Nodes)...)
	case *ast.MapNode:
		var pairs []ast.Node
		for _, pair := range n.Pairs {
			pairs = append(pairs, pair.(*ast.PairNode).Key, pair.(*ast.PairNode).Value)
		}
		return p.call(n, func(_ *run, pairs []any) any { return NewMapping(pairs...) }, p.each(pairs)...)
	case *ast.UnaryNode:
		return p.call1(n, unaryOperators[n.Operator], p.patch(n.Node))
	case *ast.BinaryNode:
		return p.binary(n)
	case *ast.ConditionalNode:
		return p.choose(n, Truth, p.patch(n.Cond), p.patch(n.Exp1), p.patch(n.Exp2))
	case *ast.CallNode:
		return p.callNode(n)
	case *ast.BuiltinNode:
		return p.builtin(n)
	case *ast.VariableDeclaratorNode:
		value := p.patch(n.Value)
		p.locals[n.Name]++
		defer func() { p.locals[n.Name]-- }()
		return &ast.VariableDeclaratorNode{Name: n.Name, Value: value, Expr: p.patch(n.Expr)}
	case *ast.SequenceNode:
		return &ast.SequenceNode{Nodes: p.each(n.Nodes)}
	default:
		return n
	}
}

func (p *patcher) name(n *ast.IdentifierNode) ast.Node {
	if p.locals[n.Value] > 0 {
		return identifier(n.Value)
	}
	return p.call(n, func(r *run, _ []any) any { return r.variable(n.Value) })
}

func (p *patcher) member(n *ast.MemberNode) ast.Node {
	if owner, ok := n.Node.(*ast.IdentifierNode); ok && owner.Value == "$env" {
		return p.call(n, func(r *run, args []any) any { return r.variable(mustString(args[0])) }, p.patch(n.Property))
	}
	optional := false
	for link, ok := n, true; ok; link, ok = link.Node.(*ast.MemberNode) {
		optional = optional || link.Optional
	}
	return p.call(n, func(_ *run, args []any) any {
		if found := itemOrMethod(args[0], args[1]); !optional || !isNilOrUndefined(found) {
			return found
		}
		return nil
	}, p.patch(n.Node), p.patch(n.Property))
}

func isNilOrUndefined(v any) bool {
	u, ok := v.(*Undefined)
	return v == nil || ok && !u.broken
}

// cutLikeExpr is expr's own slice, which cuts a string at bytes. Jinja's is slice_of.
func cutLikeExpr(_ *run, args []any) any {
	text, ok := args[0].(string)
	if !ok {
		return sliceOf(args[0], args[1], args[2], nil)
	}
	bytes := make(Tuple, len(text))
	for i := range bytes {
		bytes[i] = text[i : i+1]
	}
	var cut []byte
	for _, b := range Items(sliceOf(bytes, args[1], args[2], nil)) {
		cut = append(cut, b.(string)...)
	}
	return string(cut)
}
