package expr

import (
	"slices"

	"github.com/varmigrate/varmigrate/ast"
)

// Operators returns expr's precedence table. The pipe and the conditional bind more loosely than any row.
func Operators() ast.Operators { return slices.Clone(operators) }

var operators = ast.Operators{
	{Op: ast.Or, Token: "||", Precedence: 3},
	{Op: ast.Or, Token: "or", Precedence: 3},
	{Op: ast.And, Token: "&&", Precedence: 4},
	{Op: ast.And, Token: "and", Precedence: 4},
	{Op: ast.Equal, Token: "==", Precedence: 5},
	{Op: ast.NotEqual, Token: "!=", Precedence: 5},
	{Op: ast.Less, Token: "<", Precedence: 5},
	{Op: ast.LessEqual, Token: "<=", Precedence: 5},
	{Op: ast.Greater, Token: ">", Precedence: 5},
	{Op: ast.GreaterEqual, Token: ">=", Precedence: 5},
	{Op: ast.In, Token: "in", Precedence: 5},
	{Op: ast.NotIn, Token: "not in", Precedence: 5},
	{Op: ast.Matches, Token: "matches", Precedence: 5},
	{Op: ast.NotMatches, Token: "not matches", Precedence: 5},
	{Op: ast.Contains, Token: "contains", Precedence: 5},
	{Op: ast.NotContains, Token: "not contains", Precedence: 5},
	{Op: ast.StartsWith, Token: "startsWith", Precedence: 5},
	{Op: ast.NotStartsWith, Token: "not startsWith", Precedence: 5},
	{Op: ast.EndsWith, Token: "endsWith", Precedence: 5},
	{Op: ast.NotEndsWith, Token: "not endsWith", Precedence: 5},
	{Op: ast.Range, Token: "..", Precedence: 6},
	{Op: ast.Add, Token: "+", Precedence: 7},
	{Op: ast.Subtract, Token: "-", Precedence: 7},
	{Op: ast.Not, Token: "!", Precedence: 8, Prefix: true},
	{Op: ast.Not, Token: "not", Precedence: 8, Prefix: true},
	{Op: ast.Multiply, Token: "*", Precedence: 9},
	{Op: ast.Divide, Token: "/", Precedence: 9},
	{Op: ast.Remainder, Token: "%", Precedence: 9},
	{Op: ast.Negate, Token: "-", Precedence: 10, Prefix: true},
	{Op: ast.Plus, Token: "+", Precedence: 10, Prefix: true},
	{Op: ast.Power, Token: "**", Precedence: 11, RightToLeft: true},
	{Op: ast.Power, Token: "^", Precedence: 11, RightToLeft: true},
	{Op: ast.Coalesce, Token: "??", Precedence: 12},
}

// TakesPredicate reports whether the second argument of the builtin called name is a predicate, in which # has a
// meaning.
func TakesPredicate(name string) bool { return slices.Contains(withPredicate, name) }

var withPredicate = []string{
	"all", "any", "count", "filter", "find", "findIndex", "findLast", "findLastIndex",
	"groupBy", "map", "none", "one", "reduce", "sortBy", "sum",
}
