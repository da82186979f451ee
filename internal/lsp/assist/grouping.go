package assist

import (
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

// describeGrouping says how a language groups an expression, whose spans are in a text.
func describeGrouping(language, text string, root ast.Node) string {
	return wordGrouping(language, root.Range().In(text), bracketed(text, root))
}

func wordGrouping(language, written, grouped string) string {
	if grouped == written {
		return "In " + language + " this needs no more brackets:\n\n" + codeBlock(written)
	}
	return "In " + language + " this is grouped as:\n\n" + codeBlock(grouped)
}

// bracketed returns an expression as it is written, with brackets around each operation that is the operand of another.
func bracketed(text string, root ast.Node) string {
	opens := map[int]int{}
	closes := map[int]int{}
	ast.Walk(root, func(outer ast.Node) bool {
		for _, operand := range operandsOf(outer) {
			if needsBrackets(outer, operand) {
				opens[operand.Range().Start]++
				closes[operand.Range().End]++
			}
		}
		return true
	})
	var out strings.Builder
	whole := root.Range()
	for at := whole.Start; at < whole.End; at++ {
		out.WriteString(strings.Repeat("(", opens[at]))
		out.WriteByte(text[at])
		out.WriteString(strings.Repeat(")", closes[at+1]))
	}
	return out.String()
}

// operandsOf lists the children of an operation that no brackets or commas set apart. It is nil for any other node.
func operandsOf(n ast.Node) []ast.Node {
	switch n := n.(type) {
	case *ast.Unary:
		return []ast.Node{n.X}
	case *ast.Binary:
		return []ast.Node{n.Left, n.Right}
	case *ast.Chain:
		return n.Operands
	case *ast.Conditional:
		return []ast.Node{n.Cond, n.Then, n.Else}
	case *ast.Filter:
		return []ast.Node{n.X}
	case *ast.Test:
		return []ast.Node{n.X}
	case *ast.Pipe:
		return []ast.Node{n.X}
	}
	return nil
}

func needsBrackets(outer, operand ast.Node) bool {
	if operandsOf(operand) == nil || operand.Range().Start >= operand.Range().End || isStage(outer) && isStage(operand) {
		return false
	}
	around, inBinary := outer.(*ast.Binary)
	switch operand := operand.(type) {
	case *ast.Unary:
		// The sign of a number is worth brackets only where languages differ over it.
		return operand.Op == ast.Not || !tree.IsNumber(operand.X) || isStage(outer) || inBinary && around.Op == ast.Power
	case *ast.Binary:
		if inBinary && around.Left == ast.Node(operand) {
			continues := around.Op == operand.Op && (tree.IsLogical(around.Op) || around.Op == ast.Concat)
			isChoice := around.Op == ast.Otherwise && operand.Op == ast.Then
			return !continues && !isChoice
		}
	}
	return true
}

// isStage reports whether a node is one of a row of filters, which are read from left to right.
func isStage(n ast.Node) bool {
	switch n.(type) {
	case *ast.Filter, *ast.Pipe:
		return true
	}
	return false
}
