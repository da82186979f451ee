package tojinja

import (
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/layout"
)

// This file holds the choices that a conversion makes only if it has the text of the expr source.

// An unwrapped is what stood in brackets, or in a call of str, that only expr needed. Its span is that of the whole, so
// that the printer finds the white space around it.
type unwrapped struct {
	ast.Span
	X ast.Node
}

// placed gives a conversion the span of its source. So does each filter of it, where one call has become several.
func (c converter) placed(converted, source ast.Node) ast.Node {
	if c.source == "" {
		return converted
	}
	for n := converted; n.Range() == (ast.Span{}); {
		filter, ok := layout.Place(n, source.Range()).(*ast.Filter)
		if !ok {
			break
		}
		n = filter.X
	}
	return converted
}

// bracketed converts brackets whose result goes to the filter consumer, if any.
func (c converter) bracketed(n *ast.Paren, consumer string) ast.Node {
	if name, ok := n.X.(*ast.Name); ok && !c.source.Has(n) {
		return c.node(name)
	}
	inner := c.subject(n.X, consumer)
	if _, isFilter := inner.(*ast.Filter); isFilter && c.isOnlyForExpr(n) {
		return &unwrapped{Span: n.Span, X: inner}
	}
	return &ast.Paren{Span: n.Span, X: inner}
}

// isOnlyForExpr reports whether brackets hold a pipeline after && or ||. expr needs them there, and Jinja's authors
// seldom write them. Around one filter they are a choice, since that could be a call.
func (c converter) isOnlyForExpr(n *ast.Paren) bool {
	pipe, ok := n.X.(*ast.Pipe)
	if !ok || !c.source.IsTight(n, pipe) {
		return false
	}
	_, isLong := pipe.X.(*ast.Pipe)
	preceding := c.source.Preceding(n)
	return (isLong || layout.Breaks(c.source.Trailing(pipe, pipe.X))) &&
		(strings.HasSuffix(preceding, "&&") || strings.HasSuffix(preceding, "||"))
}

// bare converts what expr had to bracket where Jinja need not: a key that is a variable, or a pipe in a predicate.
func (c converter) bare(n ast.Node) ast.Node {
	if paren, ok := n.(*ast.Paren); ok && c.source.Has(n) && c.source.IsTight(paren, paren.X) {
		if _, isOperator := paren.X.(*ast.Binary); !isOperator {
			return &unwrapped{Span: paren.Span, X: c.node(paren.X)}
		}
	}
	return c.node(n)
}

func (c converter) mapping(n *ast.Map) ast.Node {
	converted := &ast.Map{Span: n.Span}
	for _, pair := range n.Pairs {
		converted.Pairs = append(converted.Pairs, ast.Pair{Key: c.bare(pair.Key), Value: c.node(pair.Value)})
	}
	return converted
}

// isPrinted reports whether n is a call of str that stands for the conversion which ~ makes. As a stage of the
// author's pipe it stays a filter.
func (c converter) isPrinted(n ast.Node) bool {
	_, ok := Printed(n)
	_, isStage := n.(*ast.Pipe)
	return ok && (!isStage || !c.source.Has(n))
}

// term converts an operand of ~. The brackets of str stay around a pipe, and where they hold white space.
func (c converter) term(n ast.Node) ast.Node {
	inner, _ := Printed(n)
	_, holdsPipe := inner.(*ast.Pipe)
	switch {
	case !c.isPrinted(n):
		return c.node(n)
	case !c.source.Has(n):
		return c.node(inner)
	case holdsPipe || !c.source.IsTight(n, inner):
		return &ast.Paren{Span: n.Range(), X: c.node(inner)}
	}
	return &unwrapped{Span: n.Range(), X: c.node(inner)}
}
