package legacy

import (
	"slices"

	"github.com/varmigrate/varmigrate/ast"
)

// Every infix operator of govaluate groups from the left, ** and the halves of ?: included.
var knetic = ast.Operators{
	{Op: ast.Then, Token: "?", Precedence: 1},
	{Op: ast.Otherwise, Token: ":", Precedence: 1},
	{Op: ast.Coalesce, Token: "??", Precedence: 1},
	{Op: ast.Or, Token: "||", Precedence: 2},
	{Op: ast.And, Token: "&&", Precedence: 3},
	{Op: ast.Equal, Token: "==", Precedence: 4},
	{Op: ast.NotEqual, Token: "!=", Precedence: 4},
	{Op: ast.Less, Token: "<", Precedence: 4},
	{Op: ast.LessEqual, Token: "<=", Precedence: 4},
	{Op: ast.Greater, Token: ">", Precedence: 4},
	{Op: ast.GreaterEqual, Token: ">=", Precedence: 4},
	{Op: ast.Matches, Token: "=~", Precedence: 4},
	{Op: ast.NotMatches, Token: "!~", Precedence: 4},
	{Op: ast.In, Token: "in", Precedence: 4},
	{Op: ast.BitOr, Token: "|", Precedence: 5},
	{Op: ast.BitXor, Token: "^", Precedence: 5},
	{Op: ast.BitAnd, Token: "&", Precedence: 5},
	{Op: ast.ShiftLeft, Token: "<<", Precedence: 8},
	{Op: ast.ShiftRight, Token: ">>", Precedence: 8},
	{Op: ast.Add, Token: "+", Precedence: 9},
	{Op: ast.Subtract, Token: "-", Precedence: 9},
	{Op: ast.Multiply, Token: "*", Precedence: 10},
	{Op: ast.Divide, Token: "/", Precedence: 10},
	{Op: ast.Remainder, Token: "%", Precedence: 10},
	{Op: ast.Power, Token: "**", Precedence: 11},
	{Op: ast.Negate, Token: "-", Precedence: 12, Prefix: true},
	{Op: ast.Not, Token: "!", Precedence: 12, Prefix: true},
	{Op: ast.BitNot, Token: "~", Precedence: 12, Prefix: true},
}

// casbin's fork binds & tighter than ^, and ^ tighter than |.
var casbin = func() ast.Operators {
	table := slices.Clone(knetic)
	for i, row := range table {
		switch row.Op {
		case ast.BitXor:
			table[i].Precedence++
		case ast.BitAnd:
			table[i].Precedence += 2
		}
	}
	return table
}()
