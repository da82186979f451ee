package govaluate

import (
	"slices"
	"time"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/parse/expr"
	"github.com/varmigrate/varmigrate/rewrite/toexpr"
)

// Plain is like [Translate], but only respells each operator. The result is exact when package rule runs it, which
// gives the operators govaluate's meaning, and not on stock expr.
func Plain(tree ast.Node, casbin bool) (Translation, *Untranslatable) {
	translation, problem := Translate(tree, casbin)
	if problem != nil {
		return Translation{}, problem
	}
	s := plainSpeller{casbin: casbin, functions: translation.Functions()}
	return Translation{Tree: s.spell(tree), Plain: true, Reads: translation.Reads}, nil
}

// UsualDateLayouts are those that the plain form leaves out of date(...).
var UsualDateLayouts = []string{time.RFC3339, time.DateOnly, time.DateTime}

// ownFunctions are those that a translation of either form calls by itself, without :: before them.
var ownFunctions = []string{
	"float", "int", "string", "bitand", "bitor", "bitxor", "bitnot", "bitushr",
	"widen", "identical", "commaList", "invoke", "shiftLeft", "shiftRight",
}

type plainSpeller struct {
	casbin    bool
	functions []string // the host's
}

func (s plainSpeller) spell(n ast.Node) ast.Node {
	switch n := n.(type) {
	case *ast.Float:
		return literal(n.Value).node
	case *ast.Time:
		return plainDate(n)
	case *ast.Name:
		if !toexpr.IsName(n.Name) {
			return &ast.Index{X: &ast.Name{Name: "$env"}, Key: text(n.Name)}
		}
		return n
	case *ast.Member:
		return &ast.Member{X: s.spell(n.X), Name: n.Name}
	case *ast.Call:
		return &ast.Call{Func: s.callee(n.Func), Args: s.spellAll(n.Args...)}
	case *ast.Tuple:
		return listOf(s.spellAll(flattened(n)...)...)
	case *ast.Paren:
		return bracketed(s.spell(n.X))
	case *ast.Unary:
		if n.Op == ast.BitNot {
			return s.ownCall("bitnot", n.X)
		}
		return &ast.Unary{Op: n.Op, X: s.spell(n.X)}
	case *ast.Binary:
		return s.binary(n)
	default:
		return n
	}
}

func (s plainSpeller) spellAll(nodes ...ast.Node) (spelt []ast.Node) {
	for _, n := range nodes {
		spelt = append(spelt, s.spell(n))
	}
	return bare(spelt)
}

// callee goes through $env where the name alone would be taken for a keyword, or for another function.
func (s plainSpeller) callee(n ast.Node) ast.Node {
	name, ok := n.(*ast.Name)
	if ok && (!toexpr.IsName(name.Name) || expr.TakesPredicate(name.Name) || slices.Contains(ownFunctions, name.Name)) {
		return &ast.Member{X: &ast.Name{Name: "$env"}, Name: name.Name}
	}
	return s.spell(n)
}

func (s plainSpeller) ownCall(name string, operands ...ast.Node) ast.Node {
	return &ast.Call{
		Func:    &ast.Name{Name: name},
		Args:    s.spellAll(operands...),
		Builtin: slices.Contains(s.functions, name),
	}
}

func (s plainSpeller) binary(n *ast.Binary) ast.Node {
	switch n.Op {
	case ast.BitAnd, ast.BitOr, ast.BitXor:
		return s.ownCall(bitFunctions[n.Op], n.Left, n.Right)
	case ast.ShiftLeft:
		return s.ownCall("shiftLeft", n.Left, n.Right)
	case ast.ShiftRight:
		return s.ownCall("shiftRight", n.Left, n.Right)
	case ast.Then:
		return &ast.Conditional{Cond: s.spell(n.Left), Then: s.spell(n.Right), Else: &ast.Nil{}}
	case ast.Otherwise, ast.Coalesce:
		// A result that is written as nil does not fall through.
		if then, ok := n.Left.(*ast.Binary); ok && then.Op == ast.Then && !isOmitted(then.Right) {
			return &ast.Conditional{Cond: s.spell(then.Left), Then: s.spell(then.Right), Else: s.spell(n.Right)}
		}
		return tree.Infix(s.spell(n.Left), ast.Coalesce, s.spell(n.Right))
	case ast.In:
		if paren, ok := n.Right.(*ast.Paren); ok && s.casbin && isLiteral(paren.X) {
			return tree.Infix(s.spell(n.Left), ast.In, listOf(s.spell(paren.X)))
		}
	}
	return tree.Infix(s.spell(n.Left), n.Op, s.spell(n.Right))
}

func isOmitted(n ast.Node) bool {
	_, omitted := ast.Unparen(n).(*ast.Nil)
	return omitted
}

func plainDate(n *ast.Time) ast.Node {
	args := dateArguments(n)
	if slices.Contains(UsualDateLayouts, n.Layout) {
		args = args[:1]
	}
	return unixSeconds(&ast.Call{Func: &ast.Name{Name: "date"}, Args: args})
}
