package jinja

import (
	"strconv"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
)

func (p *parser) primary() ast.Node {
	t := p.peek()
	switch {
	case t.kind == nameToken:
		return word(p.take())
	case t.kind == stringToken:
		parts := make([]string, 0, 2)
		for p.peek().kind == stringToken {
			parts = append(parts, p.decode(p.take()))
		}
		return &ast.String{Span: p.spanFrom(t), Value: strings.Join(parts, "")}
	case t.kind == integerToken || t.kind == floatToken:
		return number(p.take())
	case p.accept("("):
		var x ast.Node = &ast.Tuple{Span: ast.Span{Start: t.End, End: t.End}}
		if !p.peek().is(")") {
			x = p.tuple(p.conditional)
		}
		p.expect(")")
		return &ast.Paren{Span: p.spanFrom(t), X: x}
	case p.accept("["):
		list := &ast.List{}
		p.items("]", func() { list.Items = append(list.Items, p.conditional()) })
		list.Span = p.spanFrom(t)
		return list
	case p.accept("{"):
		mapping := &ast.Map{}
		p.items("}", func() {
			key := p.conditional()
			p.expect(":")
			mapping.Pairs = append(mapping.Pairs, ast.Pair{Key: key, Value: p.conditional()})
		})
		mapping.Span = p.spanFrom(t)
		return mapping
	default:
		p.expected("a value")
		return nil
	}
}

func word(t token) ast.Node {
	switch t.text {
	case "true", "True":
		return &ast.Bool{Span: t.Span, Value: true}
	case "false", "False":
		return &ast.Bool{Span: t.Span}
	case "none", "None":
		return &ast.Nil{Span: t.Span}
	default:
		return &ast.Name{Span: t.Span, Name: t.text}
	}
}

func number(t token) ast.Node {
	digits := strings.ReplaceAll(t.text, "_", "")
	if t.kind == floatToken {
		value, _ := strconv.ParseFloat(digits, 64) // too large is infinite, as in Python
		return &ast.Float{Span: t.Span, Value: value}
	}
	value, err := strconv.ParseInt(digits, 0, 64)
	if err != nil {
		return &ast.BigInt{Span: t.Span, Digits: digits}
	}
	return &ast.Int{Span: t.Span, Value: value}
}

// items reads a list with commas up to its closing bracket. A last comma is allowed.
func (p *parser) items(closer string, item func()) {
	for !p.accept(closer) {
		item()
		if !p.peek().is(closer) && !p.accept(",") {
			p.expected(", or " + closer)
		}
	}
}

func (p *parser) postfix(x ast.Node) ast.Node {
	for {
		switch {
		case p.accept("."):
			if p.peek().kind == integerToken {
				key := number(p.take())
				x = &ast.Index{Span: p.spanFrom(x), X: x, Key: key}
			} else {
				name := p.expectName().text
				x = &ast.Member{Span: p.spanFrom(x), X: x, Name: name}
			}
		case p.peek().is("["):
			x = p.subscript(x)
		case p.peek().is("("):
			x = p.call(x)
		default:
			return x
		}
	}
}

func (p *parser) subscript(x ast.Node) ast.Node {
	bracket := p.take()
	var keys []ast.Node
	for !p.peek().is("]") {
		if len(keys) > 0 {
			p.expect(",")
		}
		keys = append(keys, p.keyOrSlice())
	}
	inner := ast.Span{Start: bracket.End, End: p.take().Start}
	if len(keys) != 1 {
		return &ast.Index{Span: p.spanFrom(x), X: x, Key: &ast.Tuple{Span: inner, Items: keys}}
	}
	if slice, ok := keys[0].(*ast.Slice); ok && slice.X == nil {
		slice.Span = p.spanFrom(x)
		slice.X = x
		return slice
	}
	return &ast.Index{Span: p.spanFrom(x), X: x, Key: keys[0]}
}

// keyOrSlice gives a slice without its X.
func (p *parser) keyOrSlice() ast.Node {
	first := p.peek()
	bound := func() ast.Node {
		if t := p.peek(); t.is(":") || t.is("]") || t.is(",") {
			return nil
		}
		return p.conditional()
	}
	slice := &ast.Slice{}
	if !first.is(":") {
		slice.From = p.conditional()
	}
	if !p.accept(":") {
		return slice.From
	}
	slice.To = bound()
	if p.accept(":") {
		slice.Step = bound()
	}
	slice.Span = p.spanFrom(first)
	return slice
}

func (p *parser) call(callee ast.Node) ast.Node {
	args := p.arguments()
	return &ast.Call{Span: p.spanFrom(callee), Func: callee, Args: args}
}

func (p *parser) arguments() []ast.Node {
	var args []ast.Node
	var named, spread, spreadNamed bool
	p.expect("(")
	p.items(")", func() {
		t := p.peek()
		misplaced := spreadNamed
		switch {
		case p.accept("*") || p.accept("**"):
			x := p.conditional()
			args = append(args, &ast.Spread{Span: p.spanFrom(t), X: x, Keywords: t.is("**")})
			misplaced = misplaced || spread && t.is("*")
			spread = true
			spreadNamed = t.is("**")
		case t.kind == nameToken && p.peekSecond().is("="):
			p.at += 2
			value := p.conditional()
			args = append(args, &ast.Keyword{Span: p.spanFrom(t), Name: t.text, Value: value})
			named = true
		default:
			args = append(args, p.conditional())
			misplaced = named || spread
		}
		if misplaced {
			p.fail(t, "this argument is out of order; expected plain ones first, then named ones and *, then **")
		}
	})
	return args
}
