package tree

import (
	"slices"

	"github.com/varmigrate/varmigrate/ast"
)

// IsComparison reports whether an operator compares, or tests for membership or a match.
func IsComparison(op ast.Op) bool { return ast.Equal <= op && op <= ast.NotEndsWith }

// IsArithmetic reports whether an operator computes a number or joins text.
func IsArithmetic(op ast.Op) bool { return ast.Add <= op && op <= ast.Power }

// IsLogical reports whether an operator is and or or.
func IsLogical(op ast.Op) bool { return op == ast.And || op == ast.Or }

// IsBitwise reports whether an operator is one of &, | and ^.
func IsBitwise(op ast.Op) bool { return op == ast.BitAnd || op == ast.BitOr || op == ast.BitXor }

// IsLiteral reports whether a node is a string, a number or a list as it is written.
func IsLiteral(n ast.Node) bool {
	switch n.(type) {
	case *ast.String, *ast.Int, *ast.Float, *ast.List:
		return true
	}
	return false
}

// IsNumber reports whether a node is a literal number.
func IsNumber(n ast.Node) bool {
	_, isText := n.(*ast.String)
	_, isList := n.(*ast.List)
	return IsLiteral(n) && !isText && !isList
}

// SubjectOf returns what a run of filters and tests starts from.
func SubjectOf(n ast.Node) ast.Node {
	switch n := n.(type) {
	case *ast.Filter:
		return SubjectOf(n.X)
	case *ast.Test:
		return SubjectOf(n.X)
	}
	return n
}

// IsPlain reports whether an expression only reads a variable or is a constant, so that it may be evaluated twice.
func IsPlain(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.Member:
		return IsPlain(n.X)
	case *ast.Index:
		return IsPlain(n.X) && IsPlain(n.Key)
	case *ast.Filter:
		return IsPlain(n.X) && len(n.Args) == 0 && slices.Contains([]string{"int", "float", "length", "bool"}, n.Name)
	case *ast.Name, *ast.String, *ast.Int, *ast.Float, *ast.Bool, *ast.Nil:
		return true
	}
	return false
}
