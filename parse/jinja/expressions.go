package jinja

import (
	"slices"

	"github.com/varmigrate/varmigrate/ast"
)

// tuple reads one item, or several with commas. A comma may also come before a stop word.
func (p *parser) tuple(item func() ast.Node, stops ...string) ast.Node {
	first := item()
	if !p.peek().is(",") {
		return first
	}
	items := []ast.Node{first}
	for p.accept(",") && p.peek().kind != endToken && !p.peek().is(")") && !slices.ContainsFunc(stops, p.peek().is) {
		items = append(items, item())
	}
	return &ast.Tuple{Span: p.spanFrom(first), Items: items}
}

func (p *parser) conditional() ast.Node {
	p.nesting.Enter(p.text, p.peek().Span)
	defer p.nesting.Leave()
	n := p.unconditional()
	for p.accept("if") {
		choice := &ast.Conditional{Then: n, Cond: p.unconditional()}
		if p.accept("else") {
			choice.Else = p.conditional()
		}
		choice.Span = p.spanFrom(n)
		n = choice
	}
	return n
}

func (p *parser) unconditional() ast.Node { return p.binary(0) }

// infix returns the operator that comes next, and how many tokens spell it.
func (p *parser) infix() (ast.Operator, int) {
	if p.peek().kind == endToken {
		return ast.Operator{}, 0
	}
	spelling := p.peek().text
	length := 1
	if p.peek().is("not") && p.peekSecond().is("in") {
		spelling = "not in"
		length = 2
	}
	operator, ok := operators.Spelt(spelling, false)
	if !ok {
		length = 0
	}
	return operator, length
}

// binary reads the operators that bind more tightly than above. All group from the left, and comparisons chain.
func (p *parser) binary(above int) ast.Node {
	var left ast.Node
	if t := p.peek(); above <= notPrecedence && p.accept("not") {
		p.nesting.Enter(p.text, t.Span)
		defer p.nesting.Leave()
		x := p.binary(notPrecedence)
		left = &ast.Unary{Span: p.spanFrom(t), Op: ast.Not, X: x}
	} else {
		left = p.filtered(p.signed())
	}
	var chain *ast.Chain
	for {
		operator, length := p.infix()
		if length == 0 || operator.Precedence <= above {
			return left
		}
		p.at += length
		right := p.binary(operator.Precedence)
		compares := operator.Precedence == comparisonPrecedence
		if compares && chain != nil {
			chain.Span = p.spanFrom(left)
			chain.Operands = append(chain.Operands, right)
			chain.Ops = append(chain.Ops, operator.Op)
			left = chain
			continue
		}
		if compares {
			chain = &ast.Chain{Operands: []ast.Node{left, right}, Ops: []ast.Op{operator.Op}}
		}
		left = &ast.Binary{Span: p.spanFrom(left), Op: operator.Op, Left: left, Right: right}
	}
}

func (p *parser) signed() ast.Node {
	t := p.peek()
	if t.kind != symbolToken {
		return p.postfix(p.primary())
	}
	operator, ok := operators.Spelt(t.text, true)
	if !ok {
		return p.postfix(p.primary())
	}
	p.nesting.Enter(p.text, t.Span)
	defer p.nesting.Leave()
	p.take()
	x := p.signed()
	return &ast.Unary{Span: p.spanFrom(t), Op: operator.Op, X: x}
}

func (p *parser) filtered(x ast.Node) ast.Node {
	for {
		switch {
		case p.accept("|"):
			x = p.filter(x, x)
		case p.accept("is"):
			x = p.test(x)
		case p.peek().is("("):
			x = p.call(x)
		default:
			return x
		}
	}
}

func (p *parser) dottedName() string {
	name := p.expectName().text
	for p.accept(".") {
		name += "." + p.expectName().text
	}
	return name
}

func (p *parser) filter(x, from ast.Node) ast.Node {
	filter := &ast.Filter{X: x, Name: p.dottedName()}
	if p.peek().is("(") {
		filter.Args = p.arguments()
	}
	filter.Span = p.spanFrom(from)
	return filter
}

func (p *parser) test(x ast.Node) ast.Node {
	test := &ast.Test{X: x, Negated: p.accept("not"), Name: p.dottedName()}
	switch t := p.peek(); {
	case t.is("("):
		test.Args = p.arguments()
	case t.is("is"):
		p.fail(t, "tests cannot be chained with is")
	case t.is("else") || t.is("or") || t.is("and") || t.kind == endToken:
	case t.kind != symbolToken || t.is("[") || t.is("{"):
		// One argument needs no brackets. Jinja2 takes even if or in for it.
		test.Args = []ast.Node{p.postfix(p.primary())}
	}
	test.Span = p.spanFrom(x)
	return test
}
