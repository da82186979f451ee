package equivalence

import (
	"slices"

	"github.com/varmigrate/varmigrate/ast"
)

// sameTree compares all but spans and brackets. A kind of node that Jinja lacks equals nothing.
func sameTree(a, b ast.Node) bool {
	b = ast.Unparen(b)
	switch a := ast.Unparen(a).(type) {
	case nil:
		return b == nil
	case *ast.Nil:
		_, ok := b.(*ast.Nil)
		return ok
	case *ast.Bool:
		b, ok := b.(*ast.Bool)
		return ok && a.Value == b.Value
	case *ast.Int:
		b, ok := b.(*ast.Int)
		return ok && a.Value == b.Value
	case *ast.BigInt:
		b, ok := b.(*ast.BigInt)
		return ok && a.Digits == b.Digits
	case *ast.Float:
		b, ok := b.(*ast.Float)
		return ok && a.Value == b.Value
	case *ast.String:
		b, ok := b.(*ast.String)
		return ok && a.Value == b.Value
	case *ast.Name:
		b, ok := b.(*ast.Name)
		return ok && a.Name == b.Name
	case *ast.Member:
		b, ok := b.(*ast.Member)
		return ok && a.Name == b.Name && sameTree(a.X, b.X)
	case *ast.Index:
		b, ok := b.(*ast.Index)
		return ok && sameTree(a.X, b.X) && sameTree(a.Key, b.Key)
	case *ast.Slice:
		b, ok := b.(*ast.Slice)
		return ok && sameTree(a.X, b.X) && sameTree(a.From, b.From) && sameTree(a.To, b.To) && sameTree(a.Step, b.Step)
	case *ast.Call:
		b, ok := b.(*ast.Call)
		return ok && sameTree(a.Func, b.Func) && sameTrees(a.Args, b.Args)
	case *ast.Keyword:
		b, ok := b.(*ast.Keyword)
		return ok && a.Name == b.Name && sameTree(a.Value, b.Value)
	case *ast.Spread:
		b, ok := b.(*ast.Spread)
		return ok && a.Keywords == b.Keywords && sameTree(a.X, b.X)
	case *ast.Filter:
		b, ok := b.(*ast.Filter)
		return ok && a.Name == b.Name && sameTree(a.X, b.X) && sameTrees(a.Args, b.Args)
	case *ast.Test:
		b, ok := b.(*ast.Test)
		return ok && a.Name == b.Name && a.Negated == b.Negated && sameTree(a.X, b.X) && sameTrees(a.Args, b.Args)
	case *ast.Unary:
		b, ok := b.(*ast.Unary)
		return ok && a.Op == b.Op && sameTree(a.X, b.X)
	case *ast.Binary:
		b, ok := b.(*ast.Binary)
		return ok && a.Op == b.Op && sameTree(a.Left, b.Left) && sameTree(a.Right, b.Right)
	case *ast.Chain:
		b, ok := b.(*ast.Chain)
		return ok && slices.Equal(a.Ops, b.Ops) && sameTrees(a.Operands, b.Operands)
	case *ast.Conditional:
		b, ok := b.(*ast.Conditional)
		return ok && sameTree(a.Cond, b.Cond) && sameTree(a.Then, b.Then) && sameTree(a.Else, b.Else)
	case *ast.List:
		b, ok := b.(*ast.List)
		return ok && sameTrees(a.Items, b.Items)
	case *ast.Tuple:
		b, ok := b.(*ast.Tuple)
		return ok && sameTrees(a.Items, b.Items)
	case *ast.Map:
		b, ok := b.(*ast.Map)
		return ok && slices.EqualFunc(a.Pairs, b.Pairs, func(a, b ast.Pair) bool {
			return sameTree(a.Key, b.Key) && sameTree(a.Value, b.Value)
		})
	}
	return false
}

func sameTrees(a, b []ast.Node) bool { return slices.EqualFunc(a, b, sameTree) }
