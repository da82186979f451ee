// Package syntax holds what the parsers share: their limits, and the way they stop at the first error.
package syntax

import "github.com/varmigrate/varmigrate/ast"

// Limits on one expression. They are far above real use, and keep every recursive walk of a tree shallow.
const (
	maxNesting = 200
	maxTokens  = 20_000
)

// Recover turns a panic with an [*ast.SyntaxError] into the error *err. It must be deferred.
func Recover(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *ast.SyntaxError:
		*err = cause
	default:
		panic(cause)
	}
}

// Nesting counts how deep a parser is.
type Nesting int

// Enter goes one level down, or panics at the limit.
func (n *Nesting) Enter(text string, at ast.Span) {
	*n++
	if *n > maxNesting {
		panic(ast.Errorf(text, at, "nested more than %d levels deep, which is the limit", maxNesting))
	}
}

// Leave comes back up.
func (n *Nesting) Leave() { *n-- }

// CheckLength panics if the token at a span, the count'th of its expression, is past the limit.
func CheckLength(text string, at ast.Span, count int) {
	if count > maxTokens {
		panic(ast.Errorf(text, at, "the expression has more than %d tokens, which is the limit", maxTokens))
	}
}
