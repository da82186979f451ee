// Package expr parses expr, the language that varmigrate writes.
//
// expr's own lexer and parser decide what is valid. Their tree has no brackets, pipes or
// whole-node positions, so the common tree is built from their tokens.
package expr

import (
	"github.com/expr-lang/expr/parser/lexer"

	"github.com/varmigrate/varmigrate/ast"
)

// Parse parses an expr expression. An error is an [*ast.SyntaxError].
func Parse(text string) (ast.Node, error) { return ParseIn(text, ast.Span{End: len(text)}) }

// ParseIn parses the expression at a span of a longer text. The places in its result are those of the whole text.
func ParseIn(text string, at ast.Span) (ast.Node, error) {
	if path := parsePath(text, at); path != nil {
		return path, nil
	}
	tokens, err := validTokens(text, at)
	if err != nil {
		return nil, err
	}
	return (&builder{tokens: tokens}).sequence(), nil
}

// A builder makes a tree from tokens that are known to be well formed, so it has no errors to report.
type builder struct {
	tokens []token
	at     int
}

func (b *builder) peek() token { return b.tokens[min(b.at, len(b.tokens)-1)] }

func (b *builder) take() token {
	t := b.peek()
	b.at++
	return t
}

func (b *builder) accept(symbol string) bool {
	if !b.peek().is(symbol) {
		return false
	}
	b.at++
	return true
}

func (b *builder) spanFrom(first ast.Node) ast.Span {
	return ast.Span{Start: first.Range().Start, End: b.tokens[b.at-1].End}
}

func (b *builder) sequence() ast.Node {
	items := []ast.Node{b.expression()}
	for b.accept(";") && b.peek().kind != lexer.EOF {
		items = append(items, b.expression())
	}
	if len(items) == 1 {
		return items[0]
	}
	return &ast.Sequence{Span: b.spanFrom(items[0]), Items: items}
}

func (b *builder) expression() ast.Node {
	first := b.peek()
	switch {
	case b.accept("let"):
		let := &ast.Let{Name: b.take().value}
		b.accept("=")
		let.Value = b.expression()
		b.accept(";")
		let.Body = b.sequence()
		let.Span = b.spanFrom(first)
		return let
	case b.accept("if"):
		choice := &ast.Conditional{Cond: b.expression(), Then: b.block()}
		b.accept("else")
		if b.peek().is("if") {
			choice.Else = b.expression()
		} else {
			choice.Else = b.block()
		}
		choice.Span = b.spanFrom(first)
		return choice
	}
	n := b.binary(b.unary(), 0)
	for b.accept("|") {
		call := b.call(b.name(), 1)
		n = b.binary(&ast.Pipe{Span: b.spanFrom(n), X: n, Call: call}, 0)
	}
	for b.accept("?") {
		choice := &ast.Conditional{Cond: n}
		if !b.peek().is(":") {
			choice.Then = b.expression()
		}
		b.accept(":")
		choice.Else = b.expression()
		choice.Span = b.spanFrom(n)
		n = choice
	}
	return n
}

func (b *builder) block() ast.Node {
	b.accept("{")
	defer b.accept("}")
	return b.sequence()
}

// infix returns the operator that comes next, and how many tokens spell it.
func (b *builder) infix() (operator ast.Operator, length int) {
	t := b.peek()
	spelling := t.value
	length = 1
	if t.is("not") {
		spelling = "not " + b.tokens[b.at+1].value
		length = 2
	}
	operator, ok := operators.Spelt(spelling, false)
	if !ok || t.kind != lexer.Operator {
		return operator, 0
	}
	return operator, length
}

// binary continues from left with the operators that bind at least as tightly as atLeast.
func (b *builder) binary(left ast.Node, atLeast int) ast.Node {
	var ordering *ast.Chain
	for {
		operator, length := b.infix()
		if length == 0 || operator.Precedence < atLeast {
			return left
		}
		b.at += length
		tighter := operator.Precedence + 1
		if operator.RightToLeft {
			tighter--
		}
		right := b.binary(b.unary(), tighter)
		if ordering != nil && operator.Op.Orders() {
			ordering.Operands = append(ordering.Operands, right)
			ordering.Ops = append(ordering.Ops, operator.Op)
			ordering.Span = b.spanFrom(left)
			left = ordering
			continue
		}
		ordering = nil
		if operator.Op.Orders() {
			ordering = &ast.Chain{Operands: []ast.Node{left, right}, Ops: []ast.Op{operator.Op}}
		}
		left = &ast.Binary{Span: b.spanFrom(left), Op: operator.Op, Left: left, Right: right}
	}
}

func (b *builder) unary() ast.Node {
	t := b.peek()
	operator, ok := operators.Spelt(t.value, true)
	if !ok || t.kind != lexer.Operator {
		return b.postfix(b.primary())
	}
	b.at++
	x := b.binary(b.unary(), operator.Precedence)
	return b.postfix(&ast.Unary{Span: b.spanFrom(t), Op: operator.Op, X: x})
}
