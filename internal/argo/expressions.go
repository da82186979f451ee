package argo

import (
	"slices"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

// A Read is a place where an expression reads a dotted name.
type Read struct {
	ast.Span
	Name string
	// Guarded is set if the expression allows for the name to be missing, with ?? or ?. or a test for nil.
	Guarded bool
}

// Reads lists what an expression reads from Argo, each path as far as it is written out.
func Reads(root ast.Node) []Read {
	own := []string{"sprig", "$env"}
	for _, let := range ast.All[*ast.Let](root) {
		own = append(own, let.Name)
	}
	parents := tree.Parents(root)
	isCalled := func(n ast.Node) bool {
		call, ok := parents[n].(*ast.Call)
		return ok && call.Func == n
	}
	var reads []Read
	for _, first := range ast.All[*ast.Name](root) {
		if isCalled(first) || slices.Contains(own, first.Name) {
			continue
		}
		path := ast.Node(first)
		name := first.Name
		for outer := parents[path]; outer != nil && !isCalled(outer); outer = parents[path] {
			longer, dotted := DottedName(outer)
			if !dotted {
				break
			}
			path = outer
			name = longer
		}
		reads = append(reads, Read{path.Range(), name, isGuarded(path, parents)})
	}
	return reads
}

func isGuarded(n ast.Node, parents map[ast.Node]ast.Node) bool {
	if member, ok := parents[n].(*ast.Member); ok && member.Optional {
		return true
	}
	if pair, ok := parents[n].(*ast.Binary); ok {
		_, withNil := pair.Right.(*ast.Nil)
		return pair.Left == n && (withNil || pair.Op == ast.Coalesce)
	}
	return parents[n] != nil && isGuarded(parents[n], parents)
}

// Missing lists what an expression needs and the scope does not have.
func (s Scope) Missing(root ast.Node) []Read {
	return slices.DeleteFunc(Reads(root), func(r Read) bool { return r.Guarded || s.Encloses(r.Name) })
}
