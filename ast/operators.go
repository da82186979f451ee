package ast

// An Op is what an operator does, however its dialect spells it.
type Op uint8

// The operators of all dialects.
const (
	Or Op = iota + 1
	And
	Not

	Equal
	NotEqual
	Less
	LessEqual
	Greater
	GreaterEqual
	In
	NotIn
	Matches
	NotMatches
	Contains
	NotContains
	StartsWith
	NotStartsWith
	EndsWith
	NotEndsWith

	Add
	Subtract
	Multiply
	Divide
	Remainder // has the sign of the dividend
	Modulo    // has the sign of the divisor, or formats a string
	FloorDivide
	Concat // joins the printed forms
	Power
	Negate
	Plus

	BitAnd
	BitOr
	BitXor
	BitNot
	ShiftLeft
	ShiftRight

	Range     // expr's a..b
	Coalesce  // the left operand, or the right if that is nil
	Then      // govaluate's c ? x, which is nil when c is false
	Otherwise // govaluate's x : y, a Coalesce that is meant to follow a Then
)

// Orders reports whether op is one of <, <=, > and >=.
func (op Op) Orders() bool { return Less <= op && op <= GreaterEqual }

// An Operator is one row of a dialect's precedence table.
type Operator struct {
	Op          Op
	Token       string
	Precedence  int // higher binds tighter; comparable only within one table
	Prefix      bool
	RightToLeft bool
}

// Operators is a dialect's precedence table. Where an Op has several spellings, the usual one is first.
type Operators []Operator

// Spelt finds the prefix or infix operator that is written as token.
func (table Operators) Spelt(token string, prefix bool) (Operator, bool) {
	for _, row := range table {
		if row.Token == token && row.Prefix == prefix {
			return row, true
		}
	}
	return Operator{}, false
}

// For finds the usual spelling of op.
func (table Operators) For(op Op) (Operator, bool) {
	for _, row := range table {
		if row.Op == op {
			return row, true
		}
	}
	return Operator{}, false
}
