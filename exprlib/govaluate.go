package exprlib

import (
	"github.com/expr-lang/expr"

	"github.com/varmigrate/varmigrate/internal/lang/govaluate"
)

// Govaluate returns the library for running translations from govaluate with expr itself. Most need none.
// The plain form needs [CompileGovaluate] instead, which runs the default form too.
//
// It extends two operators to operands on which stock expr fails: + joins a string with any value, and % takes
// floats and a zero divisor. It adds the functions widen, shiftLeft, shiftRight, commaList, identical and invoke.
func Govaluate() expr.Option { return govaluate.Library() }

// GovaluateFunction adapts a govaluate.ExpressionFunction, so that expr passes it what govaluate did: a float64
// for every number, the items of a list in first place, and nothing for a lone nil. Put the result among the variables.
func GovaluateFunction(f func(arguments ...any) (any, error)) func(arguments ...any) (any, error) {
	return govaluate.Function(f)
}
