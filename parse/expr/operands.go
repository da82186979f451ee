package expr

import (
	"strconv"
	"strings"

	"github.com/expr-lang/expr/parser/lexer"

	"github.com/varmigrate/varmigrate/ast"
)

func (b *builder) primary() ast.Node {
	t := b.peek()
	switch {
	case t.kind == lexer.Identifier:
		return b.word()
	case t.is("."):
		return &ast.Element{Span: ast.Span{Start: t.Start, End: t.Start}}
	}
	b.at++
	switch {
	case t.kind == lexer.Number:
		return number(t)
	case t.kind == lexer.String:
		return &ast.String{Span: t.Span, Value: t.value}
	case t.kind == lexer.Bytes:
		return &ast.Bytes{Span: t.Span, Value: t.value}
	case t.is("#"):
		element := &ast.Element{}
		if b.peek().kind == lexer.Identifier {
			element.Name = b.take().value
		}
		element.Span = b.spanFrom(t)
		return element
	case t.is("::"):
		call := b.call(b.name(), 0)
		call.Start = t.Start
		call.Builtin = true
		return call
	case t.is("["):
		list := &ast.List{}
		b.items("]", func() { list.Items = append(list.Items, b.expression()) })
		list.Span = b.spanFrom(t)
		return list
	case t.is("{"):
		mapping := &ast.Map{}
		b.items("}", func() { mapping.Pairs = append(mapping.Pairs, b.pair()) })
		mapping.Span = b.spanFrom(t)
		return mapping
	default:
		x := b.sequence()
		b.accept(")")
		return &ast.Paren{Span: b.spanFrom(t), X: x}
	}
}

func (b *builder) name() *ast.Name {
	t := b.take()
	return &ast.Name{Span: t.Span, Name: t.value}
}

func (b *builder) word() ast.Node {
	switch name := b.name(); {
	case name.Name == "true" || name.Name == "false":
		return &ast.Bool{Span: name.Span, Value: name.Name == "true"}
	case name.Name == "nil":
		return &ast.Nil{Span: name.Span}
	case b.peek().is("("):
		return b.call(name, 0)
	default:
		return name
	}
}

func number(t token) ast.Node {
	digits := strings.ToLower(strings.ReplaceAll(t.value, "_", ""))
	base := 10
	if strings.ContainsAny(digits, "xob") {
		base = 0
	}
	if whole, err := strconv.ParseInt(digits, base, 64); err == nil {
		return &ast.Int{Span: t.Span, Value: whole}
	}
	value, _ := strconv.ParseFloat(digits, 64)
	return &ast.Float{Span: t.Span, Value: value}
}

func (b *builder) items(closer string, item func()) {
	for !b.accept(closer) && b.peek().kind != lexer.EOF {
		item()
		b.accept(",")
	}
}

func (b *builder) pair() ast.Pair {
	var key ast.Node
	if b.peek().is("(") {
		key = b.expression()
	} else {
		t := b.take()
		key = &ast.String{Span: t.Span, Value: t.value}
	}
	b.accept(":")
	return ast.Pair{Key: key, Value: b.expression()}
}

// call reads the arguments of callee, which a pipe may already have given some.
func (b *builder) call(callee ast.Node, given int) *ast.Call {
	call := &ast.Call{Func: callee}
	name, named := callee.(*ast.Name)
	b.accept("(")
	b.items(")", func() {
		if named && given+len(call.Args) == 1 && TakesPredicate(name.Name) && b.peek().is("{") {
			call.Args = append(call.Args, b.block())
		} else {
			call.Args = append(call.Args, b.expression())
		}
	})
	call.Span = b.spanFrom(callee)
	return call
}

func (b *builder) postfix(x ast.Node) ast.Node {
	for {
		optional := b.accept("?.")
		switch {
		case b.accept("["):
			x = b.subscript(x, optional)
		case optional || b.accept("."):
			name := b.take().value
			x = &ast.Member{Span: b.spanFrom(x), X: x, Name: name, Optional: optional}
			if b.peek().is("(") {
				x = b.call(x, 0)
			}
		default:
			return x
		}
	}
}

func (b *builder) subscript(x ast.Node, optional bool) ast.Node {
	var from, to ast.Node
	if !b.peek().is(":") {
		from = b.expression()
	}
	if b.accept("]") {
		return &ast.Index{Span: b.spanFrom(x), X: x, Key: from, Optional: optional}
	}
	b.accept(":")
	if !b.peek().is("]") {
		to = b.expression()
	}
	b.accept("]")
	return &ast.Slice{Span: b.spanFrom(x), X: x, From: from, To: to, Optional: optional}
}
