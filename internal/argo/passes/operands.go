package passes

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
)

// An operandKind is the type that govaluate gives to a part of a condition.
type operandKind int

const (
	unknownKind operandKind = iota
	booleanKind
	numberKind
	textKind
	pastedKind // an unquoted tag: a word, a number or a boolean, depending on the value
	mixedKind  // likewise for a sum or a choice that has such a tag in it
)

var domainKinds = map[argo.Domain]operandKind{argo.AnyText: pastedKind, argo.Word: textKind, argo.Integer: numberKind}

var bitFunctions = map[ast.Op]string{
	ast.BitAnd: "bitand",
	ast.BitOr:  "bitor",
	ast.BitXor: "bitxor",
	ast.BitNot: "bitnot",
}

func (m *merger) kind(n ast.Node) operandKind {
	if _, then, otherwise, ok := choice(n); ok {
		if kind := m.kind(then); kind == m.kind(otherwise) && kind != pastedKind {
			return kind
		}
		return mixedKind
	}
	switch n := ast.Unparen(n).(type) {
	case *ast.Bool:
		return booleanKind
	case *ast.Float:
		return numberKind
	case *ast.String, *ast.Name, *ast.Time, *ast.Template:
		return textKind
	case *ast.Tag:
		return domainKinds[m.byTag[n].Domain]
	case *ast.Unary:
		if n.Op == ast.Not {
			return booleanKind
		}
		return numberKind
	case *ast.Binary:
		return m.binaryKind(n)
	case *ast.Member, *ast.Call:
		m.giveUp("govaluate reads a word with a dot as a field, and fails", n)
	}
	return unknownKind
}

func (m *merger) binaryKind(n *ast.Binary) operandKind {
	switch n.Op {
	case ast.Add:
		switch left, right := m.kind(n.Left), m.kind(n.Right); {
		case left == textKind || right == textKind:
			return textKind
		case left == numberKind && right == numberKind:
			return numberKind
		default:
			return mixedKind
		}
	case ast.Then, ast.Otherwise, ast.Coalesce:
		return unknownKind
	case ast.And,
		ast.Or,
		ast.Equal,
		ast.NotEqual,
		ast.Less,
		ast.LessEqual,
		ast.Greater,
		ast.GreaterEqual,
		ast.In,
		ast.Matches,
		ast.NotMatches:
		return booleanKind
	default:
		return numberKind
	}
}

// choice takes apart govaluate's c ? a : b, which is two operators.
func choice(n ast.Node) (cond, then, otherwise ast.Node, ok bool) {
	if outer, ok := ast.Unparen(n).(*ast.Binary); ok && (outer.Op == ast.Otherwise || outer.Op == ast.Coalesce) {
		if inner, ok := outer.Left.(*ast.Binary); ok && inner.Op == ast.Then {
			return inner.Left, inner.Right, outer.Right, true
		}
	}
	return nil, nil, nil, false
}

// through translates the forms that only hand a value on, brackets and choices, with as for what is inside.
func (m *merger) through(n ast.Node, as func(ast.Node) ast.Node) (ast.Node, bool) {
	if paren, ok := n.(*ast.Paren); ok {
		inner := as(paren.X)
		if _, called := inner.(*ast.Call); called || isTag(paren) {
			return inner, true
		}
		return &ast.Paren{X: inner}, true
	}
	if cond, then, otherwise, ok := choice(n); ok {
		return &ast.Conditional{Cond: m.boolean(cond), Then: as(then), Else: as(otherwise)}, true
	}
	return nil, false
}

// value reads a tag's variable, without the padding that govaluate would pass over.
func (m *merger) value(tag *ast.Tag) ast.Node {
	v := m.byTag[tag]
	if v.Domain == argo.Integer {
		return read(v.Path)
	}
	if m.site.Field == argo.CronCondition {
		m.giveUp("a CronWorkflow's when fails on a bare word", tag)
	}
	return call("trim", read(v.Path))
}

// unquoted is value for a tag that is compared as text. govaluate reads "heads" and 'heads' as it reads heads.
// The padding goes first, because what stands inside the quotes counts.
func (m *merger) unquoted(tag *ast.Tag) ast.Node {
	if !mayBringQuotes(m.byTag[tag]) {
		return m.value(tag)
	}
	return call("trim", m.value(tag), &ast.String{Value: quoteMarks})
}

const quoteMarks = `"'`

func mayBringQuotes(v argo.Variable) bool {
	return !v.Closed() ||
		slices.ContainsFunc(v.Shown(), func(value string) bool { return strings.ContainsAny(value, quoteMarks) })
}

// boolean, number and text translate an operand that govaluate accepts only if it has that type.

func (m *merger) boolean(n ast.Node) ast.Node {
	if translated, ok := m.through(n, m.boolean); ok {
		return translated
	}
	switch n := n.(type) {
	case *ast.Bool:
		return n
	case *ast.Tag:
		if m.kind(n) == pastedKind {
			return binary(ast.Equal, m.value(n), &ast.String{Value: "true"})
		}
	case *ast.Unary:
		if tag, ok := ast.Unparen(n.X).(*ast.Tag); ok && n.Op == ast.Not && m.kind(tag) == pastedKind {
			return binary(ast.Equal, m.value(tag), &ast.String{Value: "false"})
		}
		if n.Op == ast.Not {
			return &ast.Unary{Op: ast.Not, X: m.boolean(n.X)}
		}
	case *ast.Binary:
		if n.Op == ast.And || n.Op == ast.Or {
			return binary(n.Op, m.boolean(n.Left), m.boolean(n.Right))
		}
		if m.kind(n) == booleanKind {
			return m.comparison(n)
		}
	}
	m.giveUp("govaluate needs true or false here, and does not always get it", n)
	return nil
}

func (m *merger) number(n ast.Node) ast.Node {
	if translated, ok := m.through(n, m.number); ok {
		return translated
	}
	switch kind := m.kind(n); {
	case kind == textKind && len(ast.All[*ast.Tag](n)) > 0:
		m.inexact("a quoted value is text to govaluate, which fails on it as a number unless it is a date", n)
		return call("asFloat", m.text(n))
	case kind == textKind || kind == booleanKind || kind == unknownKind:
		m.giveUp("govaluate needs a number here, and fails; quote the operand if it is text", n)
	}
	switch n := n.(type) {
	case *ast.Float:
		// Larger integers could overflow in expr, where govaluate's floats do not.
		if n.Value == math.Trunc(n.Value) && n.Value < 1<<31 {
			return &ast.Int{Value: int64(n.Value)}
		}
		return n
	case *ast.Tag:
		if m.kind(n) == numberKind {
			return call("asInt", m.value(n))
		}
		return call("asFloat", m.value(n))
	case *ast.Unary:
		if n.Op == ast.Negate {
			return &ast.Unary{Op: ast.Negate, X: m.number(n.X)}
		}
		return m.bits(n, n.Op, n.X)
	default:
		return m.arithmetic(n.(*ast.Binary))
	}
}

func (m *merger) arithmetic(n *ast.Binary) ast.Node {
	switch n.Op {
	case ast.ShiftLeft, ast.ShiftRight:
		m.giveUp("govaluate shifts unsigned numbers, and expr signed ones", n)
	case ast.BitAnd, ast.BitOr, ast.BitXor:
		return m.bits(n, n.Op, n.Left, n.Right)
	case ast.Remainder:
		divisor, constant := constantNumber(n.Right)
		if !m.whole(n.Left) || !m.whole(n.Right) || !constant || divisor == 0 {
			m.inexact("expr has % only for integers, and govaluate also takes fractions", n)
		}
		return binary(n.Op, m.remainderOperand(n.Left), m.remainderOperand(n.Right))
	}
	return binary(n.Op, m.real(n.Left), m.real(n.Right))
}

// remainderOperand fails on a fraction, since cutting it off would give another remainder than govaluate's.
func (m *merger) remainderOperand(n ast.Node) ast.Node {
	if tag, ok := ast.Unparen(n).(*ast.Tag); ok && m.kind(tag) == pastedKind {
		return call("asInt", m.value(tag))
	}
	m.mayFlip = m.mayFlip || !m.whole(n)
	return m.integer(n)
}

// real is number for an operand of arithmetic, where the integer from a bit function could overflow.
func (m *merger) real(n ast.Node) ast.Node {
	translated := m.number(n)
	if function, ok := ast.Unparen(translated).(*ast.Call); ok {
		if name := function.Func.(*ast.Name).Name; name != "asInt" && name != "asFloat" {
			return call("asFloat", function)
		}
	}
	return translated
}

func (m *merger) bits(n ast.Node, op ast.Op, operands ...ast.Node) ast.Node {
	if !m.releases.HasBitFunctions() {
		m.giveUp("Argo 3.5 has no bit functions", n)
	}
	var args []ast.Node
	for _, operand := range operands {
		args = append(args, ast.Unparen(m.integer(operand)))
	}
	return call(bitFunctions[op], args...)
}

func (m *merger) integer(n ast.Node) ast.Node {
	if m.whole(n) {
		return m.number(n)
	}
	return call("asInt", ast.Unparen(m.number(n)))
}

// whole reports whether n is sure to be a small integer, in both languages.
func (m *merger) whole(n ast.Node) bool {
	if value, ok := constantNumber(n); ok {
		return value == math.Trunc(value) && math.Abs(value) < 1<<31
	}
	if sum, ok := ast.Unparen(n).(*ast.Binary); ok && (sum.Op == ast.Add || sum.Op == ast.Subtract) {
		return m.whole(sum.Left) && m.whole(sum.Right)
	}
	return isTag(n) && m.kind(n) == numberKind
}

func (m *merger) text(n ast.Node) ast.Node {
	if translated, ok := m.through(n, m.text); ok {
		return translated
	}
	switch n := n.(type) {
	case *ast.Time:
		m.misleading("govaluate compares dates as instants, however they are spelt", n)
	case *ast.Tag:
		return m.unquoted(n)
	case *ast.Template:
		return m.joined(n)
	case *ast.Binary:
		if n.Op == ast.Add {
			m.misleading("govaluate's + adds or joins, depending on the values", n)
			return binary(ast.Add, m.text(n.Left), m.text(n.Right))
		}
	}
	text, ok := constantText(n)
	if !ok {
		m.giveUp("govaluate needs text here, and fails", n)
	}
	return &ast.String{Value: text}
}

func (m *merger) joined(template *ast.Template) (sum ast.Node) {
	for _, part := range template.Parts {
		var next ast.Node
		if tag, ok := part.(*ast.Tag); ok {
			next = read(m.byTag[tag].Path)
		} else {
			next = &ast.String{Value: part.(*ast.Text).Value}
		}
		if sum != nil {
			next = binary(ast.Add, sum, next)
		}
		sum = next
	}
	return sum
}

// constantText returns the text of a literal of any type.
func constantText(n ast.Node) (string, bool) {
	switch n := ast.Unparen(n).(type) {
	case *ast.String:
		return n.Value, true
	case *ast.Name:
		return n.Name, true
	case *ast.Time:
		return n.Text, true
	case *ast.Bool:
		return strconv.FormatBool(n.Value), true
	}
	value, ok := constantNumber(n)
	return strconv.FormatFloat(value, 'f', -1, 64), ok
}

func constantNumber(n ast.Node) (float64, bool) {
	switch n := ast.Unparen(n).(type) {
	case *ast.Float:
		return n.Value, true
	case *ast.Unary:
		value, ok := constantNumber(n.X)
		return 0 - value, ok && n.Op == ast.Negate // 0 - 0 is not the negative zero
	default:
		return 0, false
	}
}
