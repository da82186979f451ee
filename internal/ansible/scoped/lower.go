package scoped

import (
	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

// A Lowering says what stands for a reference in a tree that knows no scopes.
type Lowering struct {
	Read func(Reference) ast.Node
	// ReadOr is for Play.x ?? fallback, which keeps null.
	ReadOr func(reference Reference, fallback ast.Node) ast.Node
}

// Apply copies an expression with its references replaced.
func (l Lowering) Apply(root ast.Node, references []Reference) ast.Node {
	byNode := map[ast.Node]Reference{}
	for _, reference := range references {
		byNode[reference.Node] = reference
	}
	var change func(ast.Node) ast.Node
	change = func(n ast.Node) ast.Node {
		if reference, ok := byNode[n]; ok {
			return l.Read(reference)
		}
		pair, ok := n.(*ast.Binary)
		if !ok || pair.Op != ast.Coalesce {
			return nil
		}
		// In a ?? b ?? c it is each operand, and not all that is left of a sign, that decides what the sign does.
		result := tree.Replace(pair.Right, change)
		for rest := pair.Left; rest != nil; {
			operand := rest
			rest = nil
			if inner, ok := operand.(*ast.Binary); ok && inner.Op == ast.Coalesce && byNode[operand].Node == nil {
				operand = inner.Right
				rest = inner.Left
			}
			if reference, ok := byNode[operand]; ok && reference.Qualified() {
				result = l.ReadOr(reference, result)
			} else {
				result = &ast.Binary{Span: pair.Span, Op: ast.Coalesce, Left: tree.Replace(operand, change), Right: result}
			}
		}
		return result
	}
	return tree.Replace(root, change)
}
