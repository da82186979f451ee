package jinja

import (
	"slices"

	"github.com/expr-lang/expr/ast"
)

// overElements patches a builtin that takes a predicate. An undefined list is its own result, so that default can catch
// it.
func (p *patcher) overElements(n *ast.BuiltinNode, predicate *ast.PredicateNode) ast.Node {
	soft := p.soft
	p.soft = n.Name == "filter"
	body := p.patch(predicate.Node)
	p.soft = false
	defer func() { p.soft = soft }()

	name := n.Name
	rest := p.each(n.Arguments[2:])
	finish := func(result ast.Node, _ func() ast.Node) ast.Node {
		return p.call1(n, func(v any) any {
			if items, ok := v.([]any); ok {
				return NewList(items...)
			}
			return FromGo(v)
		}, result)
	}
	switch n.Name {
	case "filter":
		name = "map"
		finish = func(verdicts ast.Node, list func() ast.Node) ast.Node { return p.call(n, selected, list(), verdicts) }
	case "all", "any", "none", "one", "count", "find", "findIndex", "findLast", "findLastIndex":
		body = p.call1(n, func(v any) any { return Truth(v) }, body)
	}
	return p.let(p.call1(n, listOrFailure, p.patch(n.Arguments[0])), func(list func() ast.Node) ast.Node {
		loop := &ast.BuiltinNode{
			Name:      name,
			Arguments: append([]ast.Node{p.call1(n, elements, list()), &ast.PredicateNode{Node: body}}, rest...),
		}
		loop.SetLocation(n.Location())
		return p.choose(n, isUndefined, list(), list(), finish(loop, list))
	})
}

// elements takes anything false for an empty list, as Jinja's map and select do.
func elements(v any) any {
	if !Truth(v) {
		return []any{}
	}
	return slices.Clone(Items(v))
}

// listOrFailure gives the failure of a value that has no elements in its place, as a filter would.
func listOrFailure(v any) any {
	if _, missing := v.(*Undefined); missing || !Truth(v) ||
		slices.Contains([]string{"str", "list", "tuple", "dict", "range"}, TypeName(v)) {
		return v
	}
	return &Undefined{Reason: "'" + TypeName(v) + "' object is not iterable", broken: true}
}

func selected(_ *run, args []any) any {
	kept := &List{}
	for i, item := range elements(args[0]).([]any) {
		if verdict := args[1].([]any)[i]; isUndefined(verdict) {
			return verdict
		} else if Truth(verdict) {
			kept.Items = append(kept.Items, item)
		}
	}
	return kept
}
