package jinja

import "github.com/varmigrate/varmigrate/ast"

const (
	notPrecedence        = 4
	comparisonPrecedence = 5
)

// The inline if binds more loosely than any row. Filters and tests bind between ** and the signs: -1 | abs is 1.
var operators = ast.Operators{
	{Op: ast.Or, Token: "or", Precedence: 2},
	{Op: ast.And, Token: "and", Precedence: 3},
	{Op: ast.Not, Token: "not", Precedence: notPrecedence, Prefix: true},
	{Op: ast.Equal, Token: "==", Precedence: comparisonPrecedence},
	{Op: ast.NotEqual, Token: "!=", Precedence: comparisonPrecedence},
	{Op: ast.Less, Token: "<", Precedence: comparisonPrecedence},
	{Op: ast.LessEqual, Token: "<=", Precedence: comparisonPrecedence},
	{Op: ast.Greater, Token: ">", Precedence: comparisonPrecedence},
	{Op: ast.GreaterEqual, Token: ">=", Precedence: comparisonPrecedence},
	{Op: ast.In, Token: "in", Precedence: comparisonPrecedence},
	{Op: ast.NotIn, Token: "not in", Precedence: comparisonPrecedence},
	{Op: ast.Add, Token: "+", Precedence: 6},
	{Op: ast.Subtract, Token: "-", Precedence: 6},
	{Op: ast.Concat, Token: "~", Precedence: 7},
	{Op: ast.Multiply, Token: "*", Precedence: 8},
	{Op: ast.Divide, Token: "/", Precedence: 8},
	{Op: ast.FloorDivide, Token: "//", Precedence: 8},
	{Op: ast.Modulo, Token: "%", Precedence: 8},
	{Op: ast.Power, Token: "**", Precedence: 9},
	{Op: ast.Negate, Token: "-", Precedence: 11, Prefix: true},
	{Op: ast.Plus, Token: "+", Precedence: 11, Prefix: true},
}
