package check

import "github.com/varmigrate/varmigrate/ast"

// A Dialect is a language of expressions.
type Dialect string

// The dialects, as messages and the settings name them.
const (
	Jinja     Dialect = "Jinja"
	Expr      Dialect = "expr"
	Pongo2    Dialect = "pongo2"
	Govaluate Dialect = "govaluate"
	Casbin    Dialect = "govaluate-casbin"
)

// An Expression is a tree whose spans are in a snippet.
type Expression struct {
	Snippet
	Root    ast.Node
	Dialect Dialect
}

// EachExpression makes an expression an [ExpressionSource] of itself.
func (e Expression) EachExpression(visit func(Expression, func(ast.Node) bool)) {
	visit(e, func(ast.Node) bool { return false })
}
