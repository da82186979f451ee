package jinja

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/parse/expr"
)

// blockOption marks a set that takes its value from a body.
const blockOption = "block"

func (p *parser) statement() *ast.Statement {
	s := &ast.Statement{}
	s.Span, s.Marks = p.openTag("%}")
	keyword := p.expectName()
	switch s.Keyword = keyword.text; s.Keyword {
	case "if", "elif":
		s.Exprs = []ast.Node{p.values(p.unconditional)}
	case "do":
		s.Exprs = []ast.Node{p.values(p.conditional)}
	case "extends", "autoescape":
		s.Exprs = []ast.Node{p.value()}
	case "print":
		for p.peek().kind != endToken && (s.Exprs == nil || p.accept(",")) {
			s.Exprs = append(s.Exprs, p.value())
		}
	case "for":
		p.loop(s)
	case "set":
		p.assignment(s)
	case "with":
		for p.peek().kind != endToken && (s.Exprs == nil || p.accept(",")) {
			s.Binds = append(s.Binds, p.target())
			p.expect("=")
			s.Exprs = append(s.Exprs, p.value())
		}
	case "macro":
		s.Name = p.expectName().text
		p.signature(s)
	case "call":
		if p.peek().is("(") {
			p.signature(s)
		}
		s.Exprs = append(s.Exprs, p.value())
	case "filter":
		s.Exprs = []ast.Node{p.filterChain()}
	case "block":
		s.Name = p.expectName().text
		p.words(s, "scoped", "required")
	case "endblock":
		if p.peek().kind == nameToken {
			s.Name = p.take().text
		}
	case "include":
		s.Exprs = []ast.Node{p.value("ignore", "with", "without")}
		p.words(s, "ignore missing", "with context", "without context")
	case "import", "import_yaml", "import_json", "import_text", "import_toml":
		s.Exprs = []ast.Node{p.value("as")}
		p.expect("as")
		s.Binds = []ast.Node{p.name()}
		p.words(s, "with context", "without context")
	case "from":
		p.importedNames(s)
	case "load_yaml", "load_json", "load_text":
		p.expect("as")
		s.Binds = []ast.Node{p.target()}
	case "profile":
		p.expect("as")
		s.Exprs = []ast.Node{p.value()}
	case "else", "raw", "break", "continue", "debug":
	default:
		if !strings.HasPrefix(s.Keyword, "end") {
			p.fail(keyword, "expected a statement such as if, for or set, found %s", s.Keyword)
		}
	}
	if opensBlock(s) || s.Keyword == "elif" || s.Keyword == "else" {
		p.accept(":") // as in Python
	}
	if p.peek().kind != endToken {
		p.expected("the end of the " + s.Keyword + " tag")
	}
	return s
}

// value reads one expression, in the tag's language. A stop word ends it.
func (p *parser) value(stops ...string) ast.Node {
	if p.inExpr {
		return p.expr(append(stops, ","))
	}
	return p.conditional()
}

// values is value where Jinja also takes a tuple without brackets.
func (p *parser) values(item func() ast.Node, stops ...string) ast.Node {
	if p.inExpr {
		return p.expr(stops)
	}
	return p.tuple(item, stops...)
}

func (p *parser) expr(stops []string) ast.Node {
	first := p.at
	depth := 0
	for t := p.peek(); t.kind != endToken; t = p.peek() {
		if t.is(")") || t.is("]") || t.is("}") {
			depth--
		}
		afterOperand := p.at > first &&
			(p.tokens[p.at-1].kind != symbolToken || strings.Contains(")]}", p.tokens[p.at-1].text))
		if depth < 0 || depth == 0 && afterOperand && slices.ContainsFunc(stops, t.is) {
			break
		}
		if t.kind == symbolToken && closerOf(t.text) != "" {
			depth++
		}
		p.take()
	}
	if p.at == first {
		p.expected("a value")
	}
	n, err := expr.ParseIn(p.text, p.spanFrom(p.tokens[first]))
	if err != nil {
		panic(err)
	}
	if slices.ContainsFunc(p.tokens[first:p.at], func(t token) bool { return t.is(jinjanames.ShortDefault) }) {
		expandShortDefault(n)
	}
	return n
}

// expandShortDefault reads x | d(1) as x | default(1).
func expandShortDefault(root ast.Node) {
	for _, pipe := range ast.All[*ast.Pipe](root) {
		if name, ok := pipe.Call.Func.(*ast.Name); ok && name.Name == jinjanames.ShortDefault {
			name.Name = "default"
		}
	}
}

// words accepts each of some phrases, in order.
func (p *parser) words(s *ast.Statement, phrases ...string) {
	for _, phrase := range phrases {
		first, second, two := strings.Cut(phrase, " ")
		if p.peek().is(first) && (!two || p.peekSecond().is(second)) {
			p.at += len(strings.Fields(phrase))
			s.Options = append(s.Options, phrase)
		}
	}
}

func (p *parser) name() *ast.Name {
	t := p.expectName()
	name, ok := word(t).(*ast.Name)
	if !ok {
		p.fail(t, "cannot assign to %s", t.text)
	}
	return name
}

// target reads what is assigned to: a name, a namespace's attribute, or a tuple of those.
func (p *parser) target() ast.Node {
	return p.tuple(func() ast.Node {
		if t := p.peek(); p.accept("(") {
			p.nesting.Enter(p.text, t.Span)
			defer p.nesting.Leave()
			inner := p.target()
			p.expect(")")
			return &ast.Paren{Span: p.spanFrom(t), X: inner}
		}
		name := p.name()
		if p.tokens[0].is("set") && p.accept(".") {
			attribute := p.expectName().text
			return &ast.Member{Span: p.spanFrom(name), X: name, Name: attribute}
		}
		return name
	}, "in")
}

func (p *parser) loop(s *ast.Statement) {
	s.Binds = []ast.Node{p.target()}
	p.expect("in")
	if p.inExpr {
		s.Exprs = []ast.Node{p.expr([]string{"if", "recursive"})}
	} else {
		s.Exprs = []ast.Node{p.tuple(p.unconditional, "recursive")}
	}
	if p.accept("if") {
		s.Exprs = append(s.Exprs, p.value("recursive"))
	}
	p.words(s, "recursive")
}

func (p *parser) assignment(s *ast.Statement) {
	s.Binds = []ast.Node{p.target()}
	if p.accept("=") {
		s.Exprs = []ast.Node{p.values(p.conditional)}
		return
	}
	s.Options = []string{blockOption}
	if p.accept("|") {
		s.Exprs = []ast.Node{p.filterChain()}
	}
}

func (p *parser) filterChain() ast.Node {
	first := p.peek()
	chain := p.filter(nil, first)
	for p.accept("|") {
		chain = p.filter(chain, first)
	}
	return chain
}

func (p *parser) signature(s *ast.Statement) {
	p.expect("(")
	for !p.accept(")") {
		if s.Binds != nil {
			p.expect(",")
		}
		s.Binds = append(s.Binds, p.name())
		if p.accept("=") {
			s.Exprs = append(s.Exprs, p.value())
		} else if s.Exprs != nil {
			p.expected("= and a default, as the parameter before has")
		}
	}
}

func (p *parser) importedNames(s *ast.Statement) {
	s.Exprs = []ast.Node{p.value("import")}
	p.expect("import")
	for more := true; more; more = s.Options == nil && p.accept(",") {
		p.words(s, "with context", "without context")
		if s.Options != nil {
			return
		}
		var bound ast.Node = p.name()
		if p.accept("as") {
			alias := p.name()
			bound = &ast.Keyword{Span: p.spanFrom(bound), Name: alias.Name, Value: bound}
		}
		s.Binds = append(s.Binds, bound)
		p.words(s, "with context", "without context")
	}
}
