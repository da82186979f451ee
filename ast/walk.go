package ast

// Walk calls visit on n and then, if that returned true, on each of its children.
func Walk(n Node, visit func(Node) bool) {
	if n == nil || !visit(n) {
		return
	}
	walk := func(children ...Node) {
		for _, child := range children {
			Walk(child, visit)
		}
	}
	switch n := n.(type) {
	case *Member:
		walk(n.X)
	case *Index:
		walk(n.X, n.Key)
	case *Slice:
		walk(n.X, n.From, n.To, n.Step)
	case *Call:
		walk(n.Func)
		walk(n.Args...)
	case *Keyword:
		walk(n.Value)
	case *Spread:
		walk(n.X)
	case *Filter:
		walk(n.X)
		walk(n.Args...)
	case *Test:
		walk(n.X)
		walk(n.Args...)
	case *Pipe:
		walk(n.X, n.Call)
	case *Unary:
		walk(n.X)
	case *Binary:
		walk(n.Left, n.Right)
	case *Chain:
		walk(n.Operands...)
	case *Conditional:
		walk(n.Cond, n.Then, n.Else)
	case *Paren:
		walk(n.X)
	case *List:
		walk(n.Items...)
	case *Tuple:
		walk(n.Items...)
	case *Map:
		for _, pair := range n.Pairs {
			walk(pair.Key, pair.Value)
		}
	case *Let:
		walk(n.Value, n.Body)
	case *Sequence:
		walk(n.Items...)
	case *Template:
		walk(n.Parts...)
	case *Output:
		walk(n.X)
	case *Statement:
		walk(n.Binds...)
		walk(n.Exprs...)
	case *Block:
		for _, clause := range n.Clauses {
			walk(clause.Tag)
			walk(clause.Body...)
		}
		walk(n.End)
	}
}

// All returns every node of type T in the tree at root, parents first.
func All[T Node](root Node) []T {
	var found []T
	Walk(root, func(n Node) bool {
		if match, ok := n.(T); ok {
			found = append(found, match)
		}
		return true
	})
	return found
}
