package rule

import (
	exprast "github.com/expr-lang/expr/ast"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

// callOf takes apart a call of a plain name, whoever supplies it. The name is "" for any other node.
func callOf(n exprast.Node) (name string, args []exprast.Node) {
	switch n := n.(type) {
	case *exprast.BuiltinNode:
		return n.Name, n.Arguments
	case *exprast.CallNode:
		if callee, ok := n.Callee.(*exprast.IdentifierNode); ok {
			return callee.Value, n.Arguments
		}
	}
	return "", nil
}

// mayBeHosts reports whether n calls a function of the host's by its plain name.
func (r reader) mayBeHosts(n exprast.Node) bool {
	name, _ := callOf(n)
	_, isBuiltin := n.(*exprast.BuiltinNode)
	return !isBuiltin && r.Functions[name] != nil
}

// isOwn decides for a call that a translation may have written by itself. A translation that also calls a function of
// the host's by that name writes its own as ::name. Without that sign, the text does not say which is meant.
func (r reader) isOwn(n exprast.Node) bool {
	name, _ := callOf(n)
	if !r.mayBeHosts(n) {
		return true
	}
	if !r.builtins[name] {
		refuse(
			n,
			"%s may be your function or the translation's; write $env.%[1]s for yours, or %s",
			name,
			ownSpelling(name),
		)
	}
	return false
}

func ownSpelling(name string) string {
	switch name {
	case "widen", "identical", "commaList", "invoke", "shiftLeft", "shiftRight":
		return "give yours another name"
	default:
		return "::" + name + " for the other"
	}
}

var binaryFunctions = map[string]ast.Op{
	"bitand":     ast.BitAnd,
	"bitor":      ast.BitOr,
	"bitxor":     ast.BitXor,
	"bitushr":    ast.ShiftRight,
	"shiftLeft":  ast.ShiftLeft,
	"shiftRight": ast.ShiftRight,
	"identical":  ast.Equal,
}

// translationsWrite reports whether a translation writes such a call in such a place.
func translationsWrite(name string, args []exprast.Node, at place) bool {
	switch name {
	case "float":
		return len(args) == 1 && at != compared
	case "string":
		return len(args) == 1 && at == added
	case "widen", "bitnot":
		return len(args) == 1
	case "commaList":
		return len(args) > 1
	case "invoke":
		return len(args) > 0 && is[*ast.Member](readPath(args[0]))
	default:
		return len(args) == 2 && binaryFunctions[name] != 0
	}
}

func (r reader) call(n exprast.Node, at place) ast.Node {
	if name, args := callOf(n); translationsWrite(name, args, at) && r.isOwn(n) {
		return r.ownCall(n)
	}
	if call, ok := n.(*exprast.CallNode); ok {
		callee := readPath(call.Callee)
		name, isFunction := variableName(call.Callee)
		if is[*ast.Member](callee) || isFunction && r.Functions[name] != nil {
			return &ast.Call{Func: callee, Args: r.readAll(call.Arguments)}
		}
	}
	return &exprPart{node: n}
}

// ownCall reads a call that stands for an operator, or for a conversion that reading a parameter has made already.
func (r reader) ownCall(n exprast.Node) ast.Node {
	name, args := callOf(n)
	switch name {
	case "widen":
		return r.read(args[0], anywhere)
	case "invoke":
		return &ast.Call{Func: readPath(args[0]), Args: r.readAll(args[1:])}
	case "commaList":
		items := r.readAll(args)
		return unlessForExpr(n, &ast.Tuple{Items: items}, items...)
	case "float":
		x := r.read(args[0], anywhere)
		if is[*ast.String](x) {
			return &exprPart{node: n}
		}
		return unlessForExpr(n, &ast.Unary{Op: ast.Plus, X: x}, x)
	case "string":
		x := r.read(args[0], anywhere)
		return unlessForExpr(n, tree.Infix(x, ast.Add, &ast.String{}), x)
	case "bitnot":
		x := r.bits(args[0])
		return unlessForExpr(n, &ast.Unary{Op: ast.BitNot, X: x}, x)
	case "bitand", "bitor", "bitxor", "bitushr":
		left := r.bits(args[0])
		right := r.bits(args[1])
		return unlessForExpr(n, tree.Infix(left, binaryFunctions[name], right), left, right)
	default:
		operands := r.readAll(args)
		return unlessForExpr(n, tree.Infix(operands[0], binaryFunctions[name], operands[1]), operands...)
	}
}

// bits reads an operand of a bit operator, which drops the fraction by itself. A translation puts ::int around the
// result of the host's int, so a plain int with no ::int beside it is the translation's.
func (r reader) bits(n exprast.Node) ast.Node {
	if name, args := callOf(n); name == "int" && len(args) == 1 && (!r.mayBeHosts(n) || !r.builtins[name]) {
		n = args[0]
	}
	return r.read(n, anywhere)
}
