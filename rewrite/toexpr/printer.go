// Package toexpr turns the common tree into expr text.
package toexpr

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/layout"
	"github.com/varmigrate/varmigrate/parse/expr"
)

// A Style chooses between spellings that mean the same. The zero Style has double quotes and && || !.
type Style struct {
	SingleQuotes bool
	Words        bool // and, or, not
}

// Print writes a tree as expr. It keeps every [ast.Paren] and adds only the brackets without which
// expr would group differently. It never writes }} outside a string, so the text can stand in a tag.
//
// The tree must hold only what expr can say; Print panics on an operator such as [ast.BitAnd].
func Print(n ast.Node, style Style) string {
	p := printer{style: style}
	p.print(n, place{})
	return p.String()
}

// How tightly the forms that are not in the precedence table bind.
const (
	conditionalLevel = 1
	pipeLevel        = 2
	postfixLevel     = 100
)

// A place is where a node is printed.
type place struct {
	atLeast int // the node must bind this tightly
	before  int // the precedence of the operator that comes next, which a prefix operator could swallow
	// follows is set if an operator stands to the left, which a pipe would take in.
	follows bool
}

var (
	operators = expr.Operators()
	enclosed  = place{atLeast: conditionalLevel}
	receiver  = place{atLeast: postfixLevel, before: postfixLevel}
)

type printer struct {
	strings.Builder
	style    Style
	original Original
	source   layout.Text
}

func (p *printer) write(parts ...string) {
	for _, part := range parts {
		p.WriteString(part)
	}
}

func (p *printer) print(n ast.Node, at place) {
	if needsBrackets(n, at) && !p.leadsWithPipe(n, at) {
		n = &ast.Paren{X: n}
	}
	switch n := n.(type) {
	case *ast.Paren:
		p.write("(", p.source.Leading(n, n.X))
		p.print(n.X, place{})
		p.write(p.source.Trailing(n, n.X), ")")
	case *ast.Unary:
		p.unary(n, at)
	case *ast.Binary:
		p.infix([]ast.Node{n.Left, n.Right}, []ast.Op{n.Op}, at)
	case *ast.Chain:
		p.infix(n.Operands, n.Ops, at)
	case *ast.Conditional:
		p.conditional(n)
	case *ast.Pipe:
		p.pipe(n)
	case *ast.Let:
		p.write("let ", n.Name, " = ")
		p.print(n.Value, enclosed)
		p.write("; ")
		p.print(n.Body, place{})
	case *ast.Sequence:
		p.sequence(n.Items)
	default:
		p.operand(n)
	}
}

// leadsWithPipe reports whether n is a pipe that an original had before an operator. expr reads x | len() > 0 as Jinja
// does.
func (p *printer) leadsWithPipe(n ast.Node, at place) bool {
	_, isPipe := n.(*ast.Pipe)
	return isPipe && p.source.Has(n) && !at.follows && at.atLeast < postfixLevel
}

func needsBrackets(n ast.Node, at place) bool {
	switch n := n.(type) {
	case *ast.Unary:
		return at.before >= row(n.Op).Precedence
	case *ast.Binary:
		return row(n.Op).Precedence < at.atLeast
	case *ast.Chain:
		return row(n.Ops[0]).Precedence < at.atLeast
	case *ast.Conditional:
		return conditionalLevel < at.atLeast
	case *ast.Pipe:
		return pipeLevel < at.atLeast
	case *ast.Let, *ast.Sequence:
		return at.atLeast > 0
	case *ast.Int, *ast.Float:
		return at == receiver || strings.HasPrefix(number(n), "-") && at.before >= row(ast.Negate).Precedence
	case *ast.Bool, *ast.Nil:
		return at == receiver
	default:
		return false
	}
}

func row(op ast.Op) ast.Operator {
	operator, ok := operators.For(op)
	if !ok {
		panic(fmt.Sprintf("toexpr: expr has no operator for ast.Op(%d)", op))
	}
	return operator
}

func (p *printer) spelling(op ast.Op) string {
	if p.style.Words {
		switch op {
		case ast.And:
			return "and"
		case ast.Or:
			return "or"
		case ast.Not:
			return "not "
		}
	}
	return row(op).Token
}

func (p *printer) unary(n *ast.Unary, at place) {
	if n.Op == ast.Not {
		p.write(p.not(n))
	} else {
		p.write(p.spelling(n.Op), p.source.Leading(n, n.X))
	}
	p.print(n.X, place{atLeast: row(n.Op).Precedence, before: at.before, follows: true})
}

func (p *printer) infix(operands []ast.Node, ops []ast.Op, at place) {
	operator := row(ops[0])
	left := place{atLeast: operator.Precedence, before: operator.Precedence, follows: at.follows}
	right := place{atLeast: operator.Precedence + 1, before: operator.Precedence, follows: true}
	if operator.RightToLeft {
		left.atLeast, right.atLeast = right.atLeast, left.atLeast
	}
	if cannotPrecede(operands[0], operator.Op) {
		left.atLeast = postfixLevel
	}
	p.print(operands[0], left)
	for i, op := range ops {
		if i == len(ops)-1 {
			right.before = at.before
		}
		p.write(p.source.Infix(operands[i], p.spelling(op), operands[i+1]))
		p.print(operands[i+1], right)
	}
}

// cannotPrecede covers what precedence does not: a < b < c would be a chain, and expr refuses a ?? b + c.
func cannotPrecede(left ast.Node, op ast.Op) bool {
	switch left := left.(type) {
	case *ast.Binary:
		return left.Op.Orders() && op.Orders() || left.Op == ast.Coalesce && op != ast.Coalesce
	case *ast.Chain:
		return op.Orders()
	default:
		return false
	}
}

func (p *printer) conditional(n *ast.Conditional) {
	p.print(n.Cond, place{atLeast: pipeLevel})
	if n.Then == nil {
		p.write(" ?: ")
	} else {
		question, colon := p.source.Choice(n, "?", ":")
		p.write(question)
		p.print(n.Then, enclosed)
		p.write(colon)
	}
	p.print(n.Else, enclosed)
}

func (p *printer) sequence(items []ast.Node) {
	for i, item := range items {
		if i > 0 {
			p.write("; ")
		}
		p.print(item, enclosed)
	}
}

func (p *printer) operand(n ast.Node) {
	switch n := n.(type) {
	case *ast.Nil:
		p.write("nil")
	case *ast.Bool:
		p.write(strconv.FormatBool(n.Value))
	case *ast.Int, *ast.Float:
		p.write(p.number(n))
	case *ast.String:
		p.write(p.text(n))
	case *ast.Bytes:
		p.write(quoteBytes(n.Value))
	case *ast.Name:
		p.write(n.Name)
	case *ast.Element:
		p.write("#", n.Name)
	case *ast.Member:
		p.member(n)
	case *ast.Index:
		p.subscript(n, n.X, n.Optional, n.Key)
	case *ast.Slice:
		p.subscript(n, n.X, n.Optional, n.From, n.To)
	case *ast.Call:
		p.call(n, 0)
	case *ast.List:
		p.write("[")
		for i, item := range n.Items {
			p.write(p.source.Separator(n, n.Items, i))
			p.print(item, enclosed)
		}
		p.write(p.source.Closing(n, n.Items), "]")
	case *ast.Map:
		p.mapping(n)
	default:
		panic(fmt.Sprintf("toexpr: expr has no form for %T", n))
	}
}

func (p *printer) member(n *ast.Member) {
	if !isIdentifier(n.Name) {
		p.subscript(n, n.X, n.Optional, &ast.String{Value: n.Name})
		return
	}
	if element, ok := n.X.(*ast.Element); !ok || element.Name != "" || n.Optional {
		p.print(n.X, receiver)
		p.write(p.source.Trailing(n, n.X))
	}
	if n.Optional {
		p.write("?")
	}
	p.write(".", n.Name)
}

func (p *printer) subscript(n, x ast.Node, optional bool, bounds ...ast.Node) {
	p.print(x, receiver)
	p.write(p.source.Trailing(n, x))
	if optional {
		p.write("?.")
	}
	p.write("[")
	for i, bound := range bounds {
		if i > 0 {
			p.write(":")
		}
		if call, ok := leftmost(bound).(*ast.Call); ok && call.Builtin && i > 0 {
			p.write(" ")
		}
		if bound != nil {
			p.write(p.source.Leading(n, bound))
			p.print(bound, enclosed)
			p.write(p.source.Trailing(n, bound))
		}
	}
	p.write("]")
}

// call prints a call whose first few arguments were given by a pipe.
func (p *printer) call(n *ast.Call, given int) {
	if n.Builtin {
		p.write("::")
	}
	p.print(n.Func, receiver)
	p.write(p.source.BeforeArguments(n, n.Args), "(")
	name, named := n.Func.(*ast.Name)
	for i, arg := range n.Args {
		p.write(p.source.Separator(n, n.Args, i))
		// At the start of a predicate, { opens a block.
		if _, braced := leftmost(arg).(*ast.Map); braced && named && given+i == 1 && expr.TakesPredicate(name.Name) {
			arg = &ast.Paren{X: arg}
		}
		p.print(arg, enclosed)
	}
	p.write(p.source.Closing(n, n.Args), ")")
}

func (p *printer) mapping(n *ast.Map) {
	p.write("{")
	entries := layout.Entries(n)
	for i, pair := range n.Pairs {
		p.write(p.source.Separator(n, entries, i))
		switch key := pair.Key.(type) {
		case *ast.String:
			if IsName(key.Value) && !isQuoted(p.source.Of(key)) {
				p.write(key.Value)
			} else {
				p.operand(key)
			}
		case *ast.Paren:
			p.print(key, enclosed)
		default:
			p.print(&ast.Paren{X: key}, enclosed)
		}
		p.write(p.source.Binding(":", " ", pair.Value))
		p.print(pair.Value, enclosed)
	}
	p.write(p.source.Closing(n, entries))
	if strings.HasSuffix(p.String(), "}") && !strings.HasSuffix(p.source.Of(n), "}}") {
		p.write(" ")
	}
	p.write("}")
}

// leftmost returns the operand that n starts with.
func leftmost(n ast.Node) ast.Node {
	switch n := n.(type) {
	case *ast.Binary:
		return leftmost(n.Left)
	case *ast.Chain:
		return leftmost(n.Operands[0])
	case *ast.Conditional:
		return leftmost(n.Cond)
	case *ast.Pipe:
		return leftmost(n.X)
	case *ast.Member:
		return leftmost(n.X)
	case *ast.Index:
		return leftmost(n.X)
	case *ast.Slice:
		return leftmost(n.X)
	case *ast.Call:
		if method, ok := n.Func.(*ast.Member); ok {
			return leftmost(method)
		}
	}
	return n
}
