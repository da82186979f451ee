package legacy

import "github.com/varmigrate/varmigrate/ast"

// A kind is a class of govaluate token. Kinds are bits, so that a set of them is a kind too.
type kind uint32

const (
	start kind = 1 << iota
	end
	number
	boolean
	str
	date
	name
	function
	accessor
	open
	closing
	comma
	prefix
	arithmetic
	comparison
	logical
	ternary

	operand = number | boolean | str | date | name | function | accessor | open
	infix   = arithmetic | comparison | logical | ternary
)

type token struct {
	ast.Span
	kind     kind
	node     ast.Node     // of an operand
	operator ast.Operator // of an operator
}

// followers gives the kinds that may come after k. govaluate checks only such pairs and the
// count of brackets, which is why it accepts (a ||) and (a) 5.
func (k kind) followers() kind {
	const afterValue = infix | closing | comma | end
	switch k {
	case start, comma:
		return operand | prefix
	case open, comparison, logical:
		return operand | prefix | closing
	case arithmetic:
		return operand&^date | prefix | closing
	case prefix:
		return operand&^(str|date) | closing
	case ternary:
		return operand | prefix | comma
	case function:
		return open
	case accessor:
		return afterValue | open
	case date:
		return afterValue &^ ternary
	case closing:
		return afterValue | operand&^(function|accessor)
	default:
		return afterValue
	}
}

func infixKind(op ast.Op) kind {
	switch op {
	case ast.And, ast.Or:
		return logical
	case ast.Then, ast.Otherwise, ast.Coalesce:
		return ternary
	case ast.Equal,
		ast.NotEqual,
		ast.Less,
		ast.LessEqual,
		ast.Greater,
		ast.GreaterEqual,
		ast.Matches,
		ast.NotMatches,
		ast.In:
		return comparison
	default:
		return arithmetic
	}
}
