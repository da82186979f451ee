// Package tree builds changed copies of expressions.
package tree

import (
	"slices"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
)

// Replace copies an expression. Where change returns a node, that takes the place of the one it was given, children and
// all.
func Replace(n ast.Node, change func(ast.Node) ast.Node) ast.Node {
	if n == nil {
		return nil
	}
	if changed := change(n); changed != nil {
		return changed
	}
	return Rebuild(n, func(child ast.Node) ast.Node { return Replace(child, change) })
}

// Rebuild copies one node of an expression, with each child passed through change.
func Rebuild(n ast.Node, change func(ast.Node) ast.Node) ast.Node {
	one := func(child ast.Node) ast.Node {
		if child == nil {
			return nil
		}
		return change(child)
	}
	each := func(children []ast.Node) []ast.Node {
		var changed []ast.Node
		for _, child := range children {
			changed = append(changed, one(child))
		}
		return changed
	}
	switch n := n.(type) {
	case *ast.Member:
		return &ast.Member{Span: n.Span, X: one(n.X), Name: n.Name, Optional: n.Optional}
	case *ast.Index:
		return &ast.Index{Span: n.Span, X: one(n.X), Key: one(n.Key), Optional: n.Optional}
	case *ast.Slice:
		return &ast.Slice{
			Span:     n.Span,
			X:        one(n.X),
			From:     one(n.From),
			To:       one(n.To),
			Step:     one(n.Step),
			Optional: n.Optional,
		}
	case *ast.Call:
		return &ast.Call{Span: n.Span, Func: one(n.Func), Args: each(n.Args), Builtin: n.Builtin}
	case *ast.Keyword:
		return &ast.Keyword{Span: n.Span, Name: n.Name, Value: one(n.Value)}
	case *ast.Spread:
		return &ast.Spread{Span: n.Span, X: one(n.X), Keywords: n.Keywords}
	case *ast.Filter:
		return &ast.Filter{Span: n.Span, X: one(n.X), Name: n.Name, Args: each(n.Args)}
	case *ast.Test:
		return &ast.Test{Span: n.Span, X: one(n.X), Name: n.Name, Args: each(n.Args), Negated: n.Negated}
	case *ast.Pipe:
		return &ast.Pipe{Span: n.Span, X: one(n.X), Call: Rebuild(n.Call, change).(*ast.Call)}
	case *ast.Unary:
		return &ast.Unary{Span: n.Span, Op: n.Op, X: one(n.X)}
	case *ast.Binary:
		return &ast.Binary{Span: n.Span, Op: n.Op, Left: one(n.Left), Right: one(n.Right)}
	case *ast.Chain:
		return &ast.Chain{Span: n.Span, Operands: each(n.Operands), Ops: n.Ops}
	case *ast.Conditional:
		return &ast.Conditional{Span: n.Span, Cond: one(n.Cond), Then: one(n.Then), Else: one(n.Else)}
	case *ast.Paren:
		return &ast.Paren{Span: n.Span, X: one(n.X)}
	case *ast.List:
		return &ast.List{Span: n.Span, Items: each(n.Items)}
	case *ast.Tuple:
		return &ast.Tuple{Span: n.Span, Items: each(n.Items)}
	case *ast.Map:
		copied := &ast.Map{Span: n.Span}
		for _, pair := range n.Pairs {
			copied.Pairs = append(copied.Pairs, ast.Pair{Key: one(pair.Key), Value: one(pair.Value)})
		}
		return copied
	case *ast.Let:
		return &ast.Let{Span: n.Span, Name: n.Name, Value: one(n.Value), Body: one(n.Body)}
	case *ast.Sequence:
		return &ast.Sequence{Span: n.Span, Items: each(n.Items)}
	default:
		return n
	}
}

// Call builds a call of a named function.
func Call(name string, args ...ast.Node) *ast.Call {
	return &ast.Call{Func: &ast.Name{Name: name}, Args: args}
}

// Infix builds an operator with its two operands.
func Infix(left ast.Node, op ast.Op, right ast.Node) ast.Node {
	return &ast.Binary{Op: op, Left: left, Right: right}
}

// Called returns the name of the function that n calls and its arguments, the subject of a pipe first. The name is
// empty for anything else.
func Called(n ast.Node) (name string, args []ast.Node) {
	switch n := n.(type) {
	case *ast.Pipe:
		name, args = Called(n.Call)
		return name, append([]ast.Node{n.X}, args...)
	case *ast.Call:
		if callee, ok := n.Func.(*ast.Name); ok {
			return callee.Name, n.Args
		}
	}
	return "", nil
}

// Text returns the value of a string literal.
func Text(n ast.Node) (string, bool) {
	if literal, ok := ast.Unparen(n).(*ast.String); ok {
		return literal.Value, true
	}
	return "", false
}

// Literal returns the literal for a string, number, boolean or nil, and nil for any other value.
func Literal(value any) ast.Node {
	switch value := value.(type) {
	case nil:
		return &ast.Nil{}
	case bool:
		return &ast.Bool{Value: value}
	case int:
		return &ast.Int{Value: int64(value)}
	case float64:
		return &ast.Float{Value: value}
	case string:
		return &ast.String{Value: value}
	}
	return nil
}

// Keyed takes a.b or a["b"] apart.
func Keyed(n ast.Node) (owner ast.Node, key string, ok bool) {
	switch n := n.(type) {
	case *ast.Member:
		return n.X, n.Name, true
	case *ast.Index:
		key, ok = Text(n.Key)
		return n.X, key, ok
	}
	return nil, "", false
}

// Walk is [ast.Walk] for a caller that takes a pipe for one call. It passes over the call in the pipe, whose first
// argument would be mistaken for the subject.
func Walk(root ast.Node, visit func(ast.Node) bool) {
	ast.Walk(root, func(n ast.Node) bool {
		pipe, isPipe := n.(*ast.Pipe)
		if !isPipe {
			return visit(n)
		}
		if visit(pipe) {
			Walk(pipe.X, visit)
			for _, arg := range pipe.Call.Args {
				Walk(arg, visit)
			}
		}
		return false
	})
}

// Parents gives the parent of each node of an expression but its root. That of a stage's arguments is the pipe.
func Parents(root ast.Node) map[ast.Node]ast.Node {
	parents := map[ast.Node]ast.Node{}
	Walk(root, func(parent ast.Node) bool {
		if pipe, ok := parent.(*ast.Pipe); ok {
			parents[pipe.Call] = pipe
			parents[pipe.Call.Func] = pipe.Call
		}
		Walk(parent, func(n ast.Node) bool {
			if n != parent {
				parents[n] = parent
			}
			return n == parent
		})
		return true
	})
	return parents
}

// Ancestors lists the nodes above a part of a parsed expression, the nearest first. It goes by their places, and so
// visits few others.
func Ancestors(root, part ast.Node) (above []ast.Node) {
	span := part.Range()
	found := false
	Walk(root, func(n ast.Node) bool {
		found = found || n == part
		if found || n.Range().Start > span.Start || n.Range().End < span.End {
			return false
		}
		above = append(above, n)
		return true
	})
	slices.Reverse(above)
	return above
}

// Parent is the first of [Ancestors], or nil.
func Parent(root, part ast.Node) ast.Node {
	if part == nil {
		return nil
	}
	if above := Ancestors(root, part); len(above) > 0 {
		return above[0]
	}
	return nil
}

// Applied is [Called] for Jinja's filters too, which it gives under their short names.
func Applied(n ast.Node) (name string, args []ast.Node) {
	if filter, ok := n.(*ast.Filter); ok {
		return jinjanames.Short(filter.Name), append([]ast.Node{filter.X}, filter.Args...)
	}
	return Called(n)
}
