package rule

import (
	"fmt"
	"slices"

	exprast "github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

// A reader turns expr's tree of a translation back into govaluate's operators.
type reader struct {
	Options
	// builtins has those of expr's functions that are called. If the host has one too, the text said ::name.
	builtins map[string]bool
}

func newReader(root exprast.Node, options Options) reader {
	r := reader{Options: options, builtins: map[string]bool{}}
	walk(&root, func(n *exprast.Node) {
		if call, ok := (*n).(*exprast.BuiltinNode); ok {
			r.builtins[call.Name] = true
		}
	})
	return r
}

type visitor func(*exprast.Node)

func (v visitor) Visit(n *exprast.Node) { v(n) }

// walk visits children before their parent.
func walk(root *exprast.Node, visit visitor) { exprast.Walk(root, visit) }

// refuse ends [Compile] with an error at a node.
func refuse(n exprast.Node, format string, args ...any) {
	panic(&file.Error{Location: n.Location(), Message: fmt.Sprintf(format, args...)})
}

// A place is where a node stands, as far as that tells a translation's own call from another of the same name.
type place int

const (
	anywhere place = iota
	compared       // an operand of ==, < and their kin
	added          // an operand of +
)

func (r reader) read(n exprast.Node, at place) ast.Node {
	if original := r.idiom(n); original != nil {
		return original
	}
	if path := readPath(n); path != nil {
		return path
	}
	switch n := n.(type) {
	case *exprast.NilNode:
		return &ast.Nil{}
	case *exprast.BoolNode:
		return &ast.Bool{Value: n.Value}
	case *exprast.IntegerNode:
		return &ast.Float{Value: float64(n.Value)}
	case *exprast.FloatNode:
		return &ast.Float{Value: n.Value}
	case *exprast.StringNode:
		return &ast.String{Span: ast.Span{Start: n.Location().From, End: n.Location().To}, Value: n.Value}
	case *exprast.ArrayNode:
		return r.list(n)
	case *exprast.UnaryNode:
		return r.unary(n)
	case *exprast.BinaryNode:
		return r.binary(n)
	case *exprast.ConditionalNode:
		return r.conditional(n)
	case *exprast.CallNode, *exprast.BuiltinNode:
		return r.call(n, at)
	default:
		return &exprPart{node: n}
	}
}

func (r reader) readAll(nodes []exprast.Node) (read []ast.Node) {
	for _, n := range nodes {
		read = append(read, r.read(n, anywhere))
	}
	return read
}

// readPath reads a, $env["a"] and a.B.C. It gives nil for anything else.
func readPath(n exprast.Node) ast.Node {
	if name, ok := variableName(n); ok {
		return &ast.Name{Name: name}
	}
	member, ok := n.(*exprast.MemberNode)
	if !ok || member.Optional {
		return nil
	}
	field, ok := member.Property.(*exprast.StringNode)
	if !ok {
		return nil
	}
	owner := readPath(member.Node)
	if owner == nil {
		return nil
	}
	return &ast.Member{X: owner, Name: field.Value}
}

const environment = "$env"

func variableName(n exprast.Node) (string, bool) {
	switch n := n.(type) {
	case *exprast.IdentifierNode:
		return n.Value, n.Value != environment
	case *exprast.MemberNode:
		owner, isName := n.Node.(*exprast.IdentifierNode)
		key, isText := n.Property.(*exprast.StringNode)
		if isName && isText && owner.Value == environment {
			return key.Value, true
		}
	}
	return "", false
}

// unlessForExpr gives read, or leaves all of n to expr if an operand is left to it. So in at > now() it is expr that
// compares, which knows times. Logic, choices and the host's functions take a value from anywhere, and do not ask.
func unlessForExpr(n exprast.Node, read ast.Node, operands ...ast.Node) ast.Node {
	if slices.ContainsFunc(operands, is[*exprPart]) {
		return &exprPart{node: n}
	}
	return read
}

func is[T ast.Node](n ast.Node) bool {
	_, ok := n.(T)
	return ok
}

// list reads [a, b] as govaluate's (a, b). No translation writes a list first in a longer one, so that stays nested.
func (r reader) list(n *exprast.ArrayNode) ast.Node {
	items := r.readAll(n.Nodes)
	if len(items) < 2 || is[*ast.List](items[0]) || is[*ast.Tuple](items[0]) {
		return unlessForExpr(n, &ast.List{Items: items}, items...)
	}
	return unlessForExpr(n, &ast.Tuple{Items: items}, items...)
}

func (r reader) unary(n *exprast.UnaryNode) ast.Node {
	x := r.read(n.Node, anywhere)
	switch n.Operator {
	case "!", "not":
		return &ast.Unary{Op: ast.Not, X: x}
	case "-":
		return unlessForExpr(n, &ast.Unary{Op: ast.Negate, X: x}, x)
	default:
		return &exprPart{node: n}
	}
}

var logicalOps = map[string]ast.Op{"&&": ast.And, "and": ast.And, "||": ast.Or, "or": ast.Or, "??": ast.Coalesce}

var valueOps = map[string]struct {
	op       ast.Op
	operands place
}{
	"==":      {ast.Equal, compared},
	"!=":      {ast.NotEqual, compared},
	"<":       {ast.Less, compared},
	"<=":      {ast.LessEqual, compared},
	">":       {ast.Greater, compared},
	">=":      {ast.GreaterEqual, compared},
	"in":      {ast.In, anywhere},
	"matches": {ast.Matches, anywhere},
	"+":       {ast.Add, added},
	"-":       {ast.Subtract, anywhere},
	"*":       {ast.Multiply, anywhere},
	"/":       {ast.Divide, anywhere},
	"%":       {ast.Remainder, anywhere},
	"**":      {ast.Power, anywhere},
	"^":       {ast.Power, anywhere},
}

func (r reader) binary(n *exprast.BinaryNode) ast.Node {
	if op, ok := logicalOps[n.Operator]; ok {
		return tree.Infix(r.read(n.Left, anywhere), op, r.read(n.Right, anywhere))
	}
	row, ok := valueOps[n.Operator]
	if !ok {
		return &exprPart{node: n}
	}
	second := n.Right
	if row.op == ast.In {
		second = r.searchedList(second)
	}
	left := r.read(n.Left, row.operands)
	right := r.read(second, row.operands)
	return unlessForExpr(n, tree.Infix(left, row.op, right), left, right)
}

// conditional reads c ? x : y as govaluate's two operators, so that a nil x falls through, unless it is written as nil.
func (r reader) conditional(n *exprast.ConditionalNode) ast.Node {
	if n.Cond == n.Exp1 { // c ?: y
		return &exprPart{node: n}
	}
	condition := r.read(n.Cond, anywhere)
	result := r.read(n.Exp1, anywhere)
	otherwise := r.read(n.Exp2, anywhere)
	if is[*ast.Nil](result) {
		return tree.Infix(&ast.Unary{Op: ast.Not, X: condition}, ast.Then, otherwise)
	}
	return tree.Infix(tree.Infix(condition, ast.Then, result), ast.Coalesce, otherwise)
}
