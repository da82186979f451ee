package govaluate

import (
	"strings"

	"github.com/varmigrate/varmigrate/ast"
)

// Kinds is a set of the types that govaluate tells apart.
type Kinds uint8

// The kinds.
const (
	Number Kinds = 1 << iota
	String
	Bool
	List
	Nil
	Other

	Anything = Number | String | Bool | List | Nil | Other
)

func (k Kinds) may(be Kinds) bool { return k&be != 0 }

func (k Kinds) single() bool { return k&(k-1) == 0 }

func (k Kinds) String() string {
	var names []string
	for i, name := range []string{"a number", "a string", "a boolean", "a list", "nil", "an object"} {
		if k.may(1 << i) {
			names = append(names, name)
		}
	}
	return strings.Join(names, " or ")
}

// kindsOf gives the kinds that n can have when govaluate evaluates the whole expression without an error.
func (t *translator) kindsOf(n ast.Node) Kinds {
	kinds, ok := t.kinds[n]
	if !ok {
		kinds = t.infer(n)
		t.kinds[n] = kinds
	}
	return kinds
}

func (t *translator) infer(n ast.Node) Kinds {
	switch n := n.(type) {
	case *ast.Nil:
		return Nil
	case *ast.Bool:
		return Bool
	case *ast.Float, *ast.Time:
		return Number
	case *ast.String:
		return String
	case *ast.Tuple:
		return List
	case *ast.Paren:
		return t.kindsOf(n.X)
	case *ast.Name, *ast.Member:
		return Anything &^ t.ruledOut[keyOf(n)]
	case *ast.Unary:
		if n.Op == ast.Not {
			return Bool
		}
		return Number
	case *ast.Binary:
		return inferBinary(n.Op, t.kindsOf(n.Left), t.kindsOf(n.Right))
	default:
		return Anything
	}
}

func inferBinary(op ast.Op, left, right Kinds) Kinds {
	switch op {
	case ast.Add:
		return left&right&Number | (left|right)&String
	case ast.Then:
		return right | Nil
	case ast.Otherwise, ast.Coalesce:
		return left&^Nil | right
	case ast.And,
		ast.Or,
		ast.Equal,
		ast.NotEqual,
		ast.Less,
		ast.LessEqual,
		ast.Greater,
		ast.GreaterEqual,
		ast.Matches,
		ast.NotMatches,
		ast.In:
		return Bool
	default:
		return Number
	}
}
