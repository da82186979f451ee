package jinja

import (
	"slices"
	"strconv"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/syntax"
)

const (
	pongoLogicLevel = iota + 1
	pongoComparisonLevel
	pongoSumLevel
	pongoPrefixLevel // only at the start of a sum: a sign, then not
	pongoProductLevel
	pongoPowerLevel
)

var pongoOperators = ast.Operators{
	{Op: ast.Or, Token: "or", Precedence: pongoLogicLevel, RightToLeft: true},
	{Op: ast.Or, Token: "||", Precedence: pongoLogicLevel, RightToLeft: true},
	{Op: ast.And, Token: "and", Precedence: pongoLogicLevel, RightToLeft: true},
	{Op: ast.And, Token: "&&", Precedence: pongoLogicLevel, RightToLeft: true},
	{Op: ast.Equal, Token: "==", Precedence: pongoComparisonLevel, RightToLeft: true},
	{Op: ast.NotEqual, Token: "!=", Precedence: pongoComparisonLevel, RightToLeft: true},
	{Op: ast.NotEqual, Token: "<>", Precedence: pongoComparisonLevel, RightToLeft: true},
	{Op: ast.Less, Token: "<", Precedence: pongoComparisonLevel, RightToLeft: true},
	{Op: ast.LessEqual, Token: "<=", Precedence: pongoComparisonLevel, RightToLeft: true},
	{Op: ast.Greater, Token: ">", Precedence: pongoComparisonLevel, RightToLeft: true},
	{Op: ast.GreaterEqual, Token: ">=", Precedence: pongoComparisonLevel, RightToLeft: true},
	{Op: ast.In, Token: "in", Precedence: pongoComparisonLevel, RightToLeft: true},
	{Op: ast.Add, Token: "+", Precedence: pongoSumLevel},
	{Op: ast.Subtract, Token: "-", Precedence: pongoSumLevel},
	{Op: ast.Negate, Token: "-", Precedence: pongoPrefixLevel, Prefix: true},
	{Op: ast.Plus, Token: "+", Precedence: pongoPrefixLevel, Prefix: true},
	{Op: ast.Not, Token: "not", Precedence: pongoPrefixLevel, Prefix: true},
	{Op: ast.Not, Token: "!", Precedence: pongoPrefixLevel, Prefix: true},
	{Op: ast.Multiply, Token: "*", Precedence: pongoProductLevel},
	{Op: ast.Divide, Token: "/", Precedence: pongoProductLevel},
	{Op: ast.Remainder, Token: "%", Precedence: pongoProductLevel},
	{Op: ast.Power, Token: "^", Precedence: pongoPowerLevel, RightToLeft: true},
}

// ParsePongo2 parses one expression of github.com/flosch/pongo2 6.0.0, without the braces of its tag.
// Any filter name is accepted, since a host may register its own. The position in list.0 becomes an [ast.Index].
func ParsePongo2(text string) (root ast.Node, err error) {
	defer syntax.Recover(&err)
	p := pongoParser{text: text, tokens: pongoScan(text)}
	n := p.expression()
	if p.peek().kind != pongoEnd {
		p.expected("an operator or the end")
	}
	return n, nil
}

type pongoParser struct {
	text    string
	tokens  []pongoToken
	at      int
	nesting syntax.Nesting
}

func (p *pongoParser) peek() pongoToken { return p.tokens[p.at] }

func (p *pongoParser) expected(what string) {
	t := p.peek()
	found := "the end"
	if t.kind != pongoEnd {
		found = t.In(p.text)
	}
	panic(ast.Errorf(p.text, t.Span, "expected %s, found %s", what, found))
}

func (p *pongoParser) take(kind pongoKind, what string) pongoToken {
	if p.peek().kind != kind {
		p.expected(what)
	}
	p.at++
	return p.tokens[p.at-1]
}

func (p *pongoParser) accept(symbol string) bool {
	found := p.peek().kind == pongoSymbol && p.peek().value == symbol
	if found {
		p.at++
	}
	return found
}

func (p *pongoParser) require(symbol string) {
	if !p.accept(symbol) {
		p.expected("an operator or " + symbol)
	}
}

func (p *pongoParser) spanFrom(first ast.Node) ast.Span {
	return ast.Span{Start: first.Range().Start, End: p.tokens[p.at-1].End}
}

// operator looks the next token up in the table.
func (p *pongoParser) operator(level int) (ast.Operator, bool) {
	row, ok := pongoOperators.Spelt(p.peek().value, level == pongoPrefixLevel)
	return row, ok && p.peek().kind == pongoSymbol && row.Precedence == level
}

func (p *pongoParser) expression() ast.Node {
	p.nesting.Enter(p.text, p.peek().Span)
	defer p.nesting.Leave()
	return p.infix(pongoLogicLevel)
}

func (p *pongoParser) infix(level int) ast.Node {
	if level > pongoPowerLevel {
		return p.factor()
	}
	var left ast.Node
	if level == pongoSumLevel {
		left = p.prefixed(ast.Negate, ast.Plus, ast.Not)
	} else {
		left = p.infix(level + 1)
	}
	for {
		row, ok := p.operator(level)
		if !ok {
			return left
		}
		p.at++
		var right ast.Node
		switch {
		case row.Op == ast.In:
			right = p.infix(pongoSumLevel)
			if _, chained := p.operator(level); chained {
				p.expected("brackets around the in before another comparison")
			}
		case row.RightToLeft:
			right = p.infix(level)
		case level == pongoSumLevel:
			right = p.infix(pongoProductLevel)
		default:
			right = p.infix(level + 1)
		}
		left = &ast.Binary{Span: p.spanFrom(left), Op: row.Op, Left: left, Right: right}
	}
}

// prefixed parses the first term of a sum, which may start with one of the allowed operators.
func (p *pongoParser) prefixed(allowed ...ast.Op) ast.Node {
	first := p.peek()
	row, ok := p.operator(pongoPrefixLevel)
	if !ok || !slices.Contains(allowed, row.Op) {
		return p.infix(pongoProductLevel)
	}
	p.at++
	var next []ast.Op
	if row.Op != ast.Not {
		next = []ast.Op{ast.Not}
	}
	x := p.prefixed(next...)
	return &ast.Unary{Span: p.spanFrom(first), Op: row.Op, X: x}
}

func (p *pongoParser) factor() ast.Node {
	if first := p.peek(); p.accept("(") {
		x := p.expression()
		p.require(")")
		return &ast.Paren{Span: p.spanFrom(first), X: x}
	}
	x := p.value("a value")
	for p.accept("|") {
		filter := &ast.Filter{X: x, Name: p.take(pongoName, "the name of a filter").value}
		if p.accept(":") {
			filter.Args = []ast.Node{p.value("a name or a literal as the filter's argument")}
		}
		filter.Span = p.spanFrom(x)
		x = filter
	}
	return x
}

func (p *pongoParser) value(what string) ast.Node {
	t := p.peek()
	switch {
	case p.accept("true") || p.accept("false"):
		return &ast.Bool{Span: t.Span, Value: t.value == "true"}
	case t.kind == pongoString:
		p.at++
		return &ast.String{Span: t.Span, Value: t.value}
	case t.kind == pongoDigits:
		p.at++
		return p.number(t)
	default:
		return p.lookups(&ast.Name{Span: t.Span, Name: p.take(pongoName, what).value})
	}
}

func (p *pongoParser) number(whole pongoToken) ast.Node {
	if !p.accept(".") {
		return p.integer(whole)
	}
	value, err := strconv.ParseFloat(whole.value+"."+p.take(pongoDigits, "digits after the point").value, 64)
	if err != nil {
		panic(ast.Errorf(p.text, p.spanFrom(whole), "expected a number that fits in 64 bits"))
	}
	return &ast.Float{Span: p.spanFrom(whole), Value: value}
}

func (p *pongoParser) integer(digits pongoToken) ast.Node {
	value, err := strconv.ParseInt(digits.value, 10, 64)
	if err != nil {
		panic(ast.Errorf(p.text, digits.Span, "expected an integer that fits in 64 bits"))
	}
	return &ast.Int{Span: digits.Span, Value: value}
}

// lookups parses what follows a name. Nothing may follow a subscript.
func (p *pongoParser) lookups(x ast.Node) ast.Node {
	for {
		switch {
		case p.accept("."):
			if t := p.peek(); t.kind == pongoDigits {
				p.at++
				x = &ast.Index{Span: p.spanFrom(x), X: x, Key: p.integer(t)}
			} else {
				name := p.take(pongoName, "a name or a position after the dot").value
				x = &ast.Member{Span: p.spanFrom(x), X: x, Name: name}
			}
		case p.accept("["):
			key := p.expression()
			p.require("]")
			return &ast.Index{Span: p.spanFrom(x), X: x, Key: key}
		case p.accept("("):
			x = p.call(x)
		default:
			return x
		}
	}
}

func (p *pongoParser) call(callee ast.Node) ast.Node {
	// pongo2 reads f(a)(b) as f(a, b).
	call, again := callee.(*ast.Call)
	if !again {
		call = &ast.Call{Func: callee}
	}
	for !p.accept(")") {
		call.Args = append(call.Args, p.expression())
		if !p.accept(",") {
			p.require(")")
			break
		}
	}
	call.Span = p.spanFrom(callee)
	return call
}
