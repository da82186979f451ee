package types

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

// of gives the type of an expression.
func (s *scope) of(n ast.Node) Type {
	n = ast.Unparen(n)
	if n == nil {
		return unknown
	}
	if reference := s.referenceAt(n); reference != nil {
		if reference.MaybeLocal {
			return union(s.ofRead(reference.Name), s.ofLocal(reference.Name))
		}
		return s.ofRead(reference.Name)
	}
	switch n := n.(type) {
	case *ast.Name:
		return s.ofLocal(n.Name)
	case *ast.Chain, *ast.Test:
		return boolean
	case *ast.List:
		return tupleOf(n.Items, s.of)
	case *ast.Tuple:
		return tupleOf(n.Items, s.of)
	case *ast.Map:
		return s.ofPairs(n.Pairs)
	case *ast.Unary:
		if n.Op == ast.Not {
			return boolean
		}
		return number
	case *ast.Binary:
		return s.ofOperator(n)
	case *ast.Conditional:
		return union(s.of(cmp.Or(n.Then, n.Cond)), s.of(n.Else))
	case *ast.Member:
		return s.of(n.X).Field(n.Name)
	case *ast.Index:
		return s.ofIndex(s.of(n.X), n.Key)
	case *ast.Slice:
		return sliced(s.of(n.X))
	case *ast.Filter, *ast.Call, *ast.Pipe:
		return s.ofCall(n)
	}
	return ofLiteral(n)
}

func (s *scope) ofPairs(pairs []ast.Pair) Type {
	return mappingBy(remembered(func(wanted string) Type {
		var found Type
		for _, pair := range pairs {
			switch key, isWritten := keyOf(pair.Key); {
			case wanted == anyValue || isWritten && key == wanted:
				found = union(found, s.of(pair.Value))
			case !isWritten:
				found = union(found, s.of(pair.Value).unlikely(), unknown)
			}
		}
		if found.kind == 0 && wanted != anyValue {
			return undefined
		}
		return found
	}))
}

func keyOf(n ast.Node) (string, bool) {
	if position, ok := n.(*ast.Int); ok {
		return strconv.FormatInt(position.Value, 10), true
	}
	return tree.Text(n)
}

func (s *scope) ofIndex(owner Type, key ast.Node) Type {
	if written, ok := keyOf(key); ok {
		return owner.Field(written)
	}
	found := union(owner.Field(anyValue), owner.Field(anyElement), undefined)
	if owner.kind.May(AnyText) {
		return union(found, text)
	}
	return found
}

func sliced(t Type) Type {
	var found Type
	if t.kind.May(List) {
		found = listBy(func() Type { return t.Field(anyElement) })
	}
	if t.kind.May(AnyText) {
		found = union(found, text)
	}
	if !t.Kind().Only(List | AnyText) {
		found = union(found, unknown)
	}
	return found.with(t.traits & Overridable)
}

func (s *scope) ofOperator(n *ast.Binary) Type {
	switch op := n.Op; {
	case op == ast.Or:
		return union(s.of(n.Left).without(Null|Empty|Undefined), s.of(n.Right))
	case op == ast.And:
		left := s.of(n.Left)
		left.seen = WhenFalse(left.seen)
		return union(left, s.of(n.Right))
	case op == ast.Coalesce:
		return union(s.of(n.Left).without(Null|Undefined), s.of(n.Right))
	case ast.Equal <= op && op <= ast.NotEndsWith:
		return boolean
	case op == ast.Concat:
		return text
	case op == ast.Range:
		return listOf(number)
	case op == ast.Add || op == ast.Multiply || op == ast.Modulo:
		return ofOverloaded(op, s.of(n.Left), s.of(n.Right))
	case op == ast.Subtract && !(s.of(n.Left).kind | s.of(n.Right).kind).May(Number):
		return unknown // sets and dates are subtracted too
	}
	return number
}

// WhenFalse narrows some kinds to those that a false value is likely to have. Text beside a boolean is a setting that
// false turns off.
func WhenFalse(kind Kind) Kind {
	if kind.May(Boolean) {
		kind &^= Text
	}
	return kind &^ Result
}

// ofOverloaded gives the result of an operator that also serves text and lists.
func ofOverloaded(op ast.Op, left, right Type) Type {
	leftKind := left.Kind()
	both := leftKind | right.Kind()
	var found Type
	if both.May(AnyText) && op != ast.Modulo || leftKind.May(AnyText) {
		found = text
	}
	if both.May(List) && op != ast.Modulo {
		found = union(found, listBy(func() Type { return union(left.Field(anyElement), right.Field(anyElement)) }))
	}
	switch {
	case op == ast.Add && (leftKind == List || right.Kind() == List):
		return found.without(Text)
	case op == ast.Add && (leftKind.Only(AnyText) || right.Kind().Only(AnyText)),
		leftKind.Only(AnyText) && op == ast.Modulo:
		return text
	case both.Only(Number|Boolean) || op == ast.Add && both.May(Number):
		return union(found, number)
	case found.kind == 0 || both.May(Unknown):
		return union(found, unknown)
	}
	return found
}

// Applied gives a filter, test or function under its short name in Jinja, whether it is written in Jinja or in expr.
// The subject is the first argument. The name is empty for anything else.
func Applied(n ast.Node) (name string, args []ast.Node, isTest bool) {
	switch n := n.(type) {
	case *ast.Filter:
		if n.X == nil {
			return "", nil, false
		}
		return jinjanames.Short(n.Name), append([]ast.Node{n.X}, n.Args...), false
	case *ast.Test:
		return jinjanames.Short(n.Name), append([]ast.Node{n.X}, n.Args...), true
	}
	name, args = tree.Called(n)
	if (name == jinjanames.Is || name == jinjanames.Plugin) && len(args) > 1 {
		inner, _ := tree.Text(args[1])
		return inner, slices.Delete(slices.Clone(args), 1, 2), name == jinjanames.Is
	}
	if f, isTest, ok := jinjanames.FromExpr(name); ok && len(args) > 0 {
		return f.Name, args, isTest
	}
	return name, args, false
}
