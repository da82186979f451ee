// Package legacy parses govaluate expressions and fasttemplate texts.
//
// The parsers accept what the real libraries accept and group as they do. Errors are of type [*ast.SyntaxError].
package legacy

import (
	"regexp"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/syntax"
)

// ParseGovaluate parses an expression of github.com/Knetic/govaluate.
// Any name before a bracket is taken to be one of the host's functions.
func ParseGovaluate(text string) (ast.Node, error) {
	return parse(&lexer{text: text, operators: knetic, calls: true})
}

// ParseCasbin parses an expression of github.com/casbin/govaluate 1.11. Unlike the original, that fork ranks
// the bit operators as C does, lets a field start with a small letter, and takes fewer strings for dates.
func ParseCasbin(text string) (ast.Node, error) {
	return parse(&lexer{text: text, operators: casbin, calls: true, casbin: true})
}

// ParseCondition parses the when of an Argo workflow: govaluate with no functions, and with tags still in it.
// A tag is an operand of its own, an [ast.Tag], unless it is inside a string, which is then an [ast.Template].
func ParseCondition(text string) (ast.Node, error) {
	template, err := ParseTemplate(text)
	if err != nil {
		return nil, err
	}
	tags := map[int]*ast.Tag{}
	for _, tag := range ast.All[*ast.Tag](template) {
		tags[tag.Start] = tag
	}
	return parse(&lexer{text: text, operators: knetic, tags: tags})
}

func parse(l *lexer) (root ast.Node, err error) {
	defer syntax.Recover(&err)
	p := parser{text: l.text}
	p.scan(l)
	return p.tuple(), nil
}

type parser struct {
	text    string
	tokens  []token // the last is of kind end
	at      int
	nesting syntax.Nesting
}

func (p *parser) fail(at token, format string, args ...any) {
	panic(ast.Errorf(p.text, at.Span, format, args...))
}

// scan reads all tokens and makes the checks that govaluate makes before it builds a tree.
func (p *parser) scan(l *lexer) {
	var unclosed, unopened []token
	for previous := (token{kind: start}); previous.kind != end; {
		t := l.next(previous.kind)
		p.checkPair(previous, t)
		switch {
		case t.kind == open:
			unclosed = append(unclosed, t)
		case t.kind == closing && len(unclosed) > 0:
			unclosed = unclosed[:len(unclosed)-1]
		case t.kind == closing:
			unopened = append(unopened, t)
		}
		p.tokens = append(p.tokens, t)
		syntax.CheckLength(p.text, t.Span, len(p.tokens))
		previous = t
	}
	if len(unclosed) > len(unopened) {
		p.fail(unclosed[0], "this ( is never closed")
	}
	if len(unclosed) < len(unopened) {
		p.fail(unopened[0], "this ) closes nothing")
	}
	p.checkFunctions()
}

// checkFunctions finds a name that is called in one place and not in another. Only [name] is then a variable.
func (p *parser) checkFunctions() {
	called := map[string]bool{}
	for _, t := range p.tokens {
		if t.kind == function {
			called[t.In(p.text)] = true
		}
	}
	for _, t := range p.tokens {
		if t.kind == name && called[t.In(p.text)] {
			p.fail(t, "expected ( after %s, which is a function", t.In(p.text))
		}
	}
}

func (p *parser) checkPair(previous, t token) {
	allowed := previous.kind.followers()
	switch {
	case allowed&t.kind != 0:
	case previous.kind == start && t.kind == end:
		p.fail(t, "expected an expression")
	case t.kind == end:
		p.fail(t, "expected a value after %s", previous.In(p.text))
	case previous.kind == date && t.kind == ternary:
		p.fail(t, "govaluate reads %s as a date, which cannot stand before %s", previous.In(p.text), t.In(p.text))
	case t.kind&(date|str) != 0 && allowed&name != 0:
		p.fail(t, "%s cannot follow %s in govaluate", t.In(p.text), previous.In(p.text))
	case allowed&comparison != 0:
		p.fail(t, "expected an operator after %s, found %s", previous.In(p.text), t.In(p.text))
	default:
		p.fail(t, "expected a value, found %s", t.In(p.text))
	}
	if pattern, ok := t.node.(*ast.String); ok &&
		(previous.operator.Op == ast.Matches || previous.operator.Op == ast.NotMatches) {
		if _, err := regexp.Compile(pattern.Value); err != nil {
			p.fail(t, "%v", err)
		}
	}
}

func (p *parser) peek() token { return p.tokens[p.at] }

func (p *parser) take() token {
	t := p.peek()
	if t.kind != end {
		p.at++
	}
	return t
}

func (p *parser) spanFrom(first ast.Span) ast.Span {
	return ast.Span{Start: first.Start, End: max(first.End, p.tokens[p.at-1].End)}
}

func (p *parser) tuple() ast.Node {
	p.nesting.Enter(p.text, p.peek().Span)
	defer p.nesting.Leave()
	items := []ast.Node{p.binary(0)}
	for p.peek().kind == comma {
		p.take()
		items = append(items, p.binary(0))
	}
	if len(items) == 1 {
		return items[0]
	}
	return &ast.Tuple{Span: p.spanFrom(items[0].Range()), Items: items}
}

func (p *parser) binary(above int) ast.Node {
	left := p.operand()
	for p.peek().kind&infix != 0 && p.peek().operator.Precedence > above {
		operator := p.take().operator
		right := p.binary(operator.Precedence)
		left = &ast.Binary{Span: p.spanFrom(left.Range()), Op: operator.Op, Left: left, Right: right}
	}
	return left
}

func (p *parser) operand() ast.Node {
	if t := p.peek(); t.kind == closing {
		return &ast.Nil{Span: ast.Span{Start: t.Start, End: t.Start}}
	}
	switch t := p.take(); t.kind {
	case prefix:
		x := p.operand()
		return &ast.Unary{Span: p.spanFrom(t.Span), Op: t.operator.Op, X: x}
	case open:
		x := p.tuple()
		p.take() // govaluate takes whatever comes next for the closing bracket
		return &ast.Paren{Span: p.spanFrom(t.Span), X: x}
	case function:
		return p.call(t, p.operand())
	case accessor:
		if p.peek().kind != open {
			return t.node
		}
		// A method's argument is all the rest of the expression: u.Twice(2) + 1 is u.Twice((2) + 1).
		return p.call(t, p.tuple())
	default:
		if t.node == nil {
			p.fail(t, "expected a value, found %s", t.In(p.text))
		}
		return t.node
	}
}

func (p *parser) call(callee token, argument ast.Node) ast.Node {
	call := &ast.Call{Span: p.spanFrom(callee.Span), Func: callee.node}
	if paren, ok := argument.(*ast.Paren); ok {
		argument = paren.X
	}
	switch argument := argument.(type) {
	case *ast.Nil:
	case *ast.Tuple:
		call.Args = argument.Items
	default:
		call.Args = []ast.Node{argument}
	}
	return call
}
