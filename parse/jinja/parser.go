// Package jinja parses Jinja2, with the extensions of Ansible and Salt, and expressions of pongo2.
//
// A tag that starts with = holds expr, as in {{= a ?? b }} and {%= if a && b %}. Errors are of type [*ast.SyntaxError].
package jinja

import (
	"sync"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/syntax"
)

// Options say where a template stands.
type Options struct {
	// InValue is for an Ansible YAML value, where a backslash in a string inside {{ }} is an ordinary character.
	InValue bool
}

// ParseExpression parses a bare expression, such as an Ansible conditional.
func ParseExpression(text string) (root ast.Node, err error) {
	defer syntax.Recover(&err)
	p := newParser(text, Options{})
	defer p.release()
	p.scan(ast.Span{}, "")
	n := p.conditional()
	p.expectEnd()
	return n, nil
}

// ParseTemplate parses a text with tags. A raw block is an [ast.Block] whose body is text.
func ParseTemplate(text string, options Options) (template *ast.Template, err error) {
	defer syntax.Recover(&err)
	p := newParser(text, options)
	defer p.release()
	parts, stray := p.body()
	if stray != nil {
		p.fail(stray, "this %s belongs to no open block", stray.Keyword)
	}
	return &ast.Template{Span: ast.Span{End: len(text)}, Parts: parts}, nil
}

type parser struct {
	text    string
	options Options
	offset  int // of the text that comes after the last tag
	nesting syntax.Nesting

	// The tag being read.
	tokens     []token // the last is an endToken
	at         int
	inExpr     bool
	rawStrings bool
}

// A project has thousands of short texts, and each would otherwise grow a list of tokens of its own.
var spareParsers = sync.Pool{New: func() any { return &parser{} }}

func newParser(text string, options Options) *parser {
	p := spareParsers.Get().(*parser)
	*p = parser{text: text, options: options, tokens: p.tokens[:0]}
	return p
}

func (p *parser) release() { spareParsers.Put(p) }

func (p *parser) fail(at ast.Node, format string, args ...any) {
	panic(ast.Errorf(p.text, at.Range(), format, args...))
}

func (p *parser) peek() token { return p.tokens[p.at] }

func (p *parser) peekSecond() token { return p.tokens[min(p.at+1, len(p.tokens)-1)] }

func (p *parser) take() token {
	t := p.peek()
	if t.kind != endToken {
		p.at++
	}
	return t
}

func (p *parser) accept(text string) bool {
	if !p.peek().is(text) {
		return false
	}
	p.at++
	return true
}

func (p *parser) expected(what string) {
	found := p.peek().text
	if found == "" {
		found = "the end"
	}
	p.fail(p.peek(), "expected %s, found %s", what, found)
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.expected(text)
	}
}

func (p *parser) expectName() token {
	if p.peek().kind != nameToken {
		p.expected("a name")
	}
	return p.take()
}

func (p *parser) expectEnd() {
	if p.peek().kind != endToken {
		p.expected("an operator or the end of the expression")
	}
}

func (p *parser) spanFrom(first ast.Node) ast.Span {
	return ast.Span{Start: first.Range().Start, End: p.tokens[p.at-1].End}
}
