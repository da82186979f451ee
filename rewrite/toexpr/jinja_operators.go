package toexpr

import (
	"slices"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
)

// These give another result in expr, or do not exist there.
var operatorFunctions = map[ast.Op]string{
	ast.Modulo:      jinjanames.Mod,
	ast.FloorDivide: jinjanames.FloorDiv,
	ast.Power:       jinjanames.Power,
}

func (t *jinjaTranslator) binary(n *ast.Binary) ast.Node {
	switch {
	case n.Op == ast.Concat:
		return &ast.Binary{Op: ast.Add, Left: t.printed(n.Left), Right: t.printed(n.Right)}
	case n.Op == ast.Modulo && isJinjaText(n.Left):
		return &ast.Binary{Op: ast.Remainder, Left: t.operand(n.Left), Right: t.operand(n.Right)}
	case operatorFunctions[n.Op] != "":
		return callNamed(operatorFunctions[n.Op], t.argument(n.Left), t.argument(n.Right))
	default:
		return t.comparison(n.Op, t.operand(n.Left), n.Right)
	}
}

// comparison writes the tuple in x in (a, b) as a list.
func (t *jinjaTranslator) comparison(op ast.Op, left, right ast.Node) ast.Node {
	if tuple, ok := ast.Unparen(right).(*ast.Tuple); ok && (op == ast.In || op == ast.NotIn) {
		right = &ast.List{Span: right.Range(), Items: tuple.Items}
	}
	return &ast.Binary{Op: op, Left: left, Right: t.operand(right)}
}

func (t *jinjaTranslator) printed(n ast.Node) ast.Node {
	if isJinjaText(n) {
		return t.operand(n)
	}
	return t.converted(n)
}

// isJinjaText reports whether n is sure to be a string, if it has a value at all.
func isJinjaText(n ast.Node) bool {
	switch n := ast.Unparen(n).(type) {
	case *ast.String:
		return true
	case *ast.Binary:
		return n.Op == ast.Concat || (n.Op == ast.Add || n.Op == ast.Modulo) && isJinjaText(n.Left)
	case *ast.Conditional:
		return n.Else != nil && isJinjaText(n.Then) && isJinjaText(n.Else)
	case *ast.Filter:
		filter, _ := jinjanames.Filter(n.Name)
		return filter.Text
	default:
		return false
	}
}

// chain keeps a < b < c, which expr chains too, and spells any other chain out.
func (t *jinjaTranslator) chain(n *ast.Chain) ast.Node {
	for _, shared := range n.Operands[1 : len(n.Operands)-1] {
		if len(ast.All[*ast.Call](shared)) > 0 || slices.ContainsFunc(ast.All[*ast.Filter](shared), mayVary) {
			t.refuse(shared, "expr would evaluate the middle of this chain twice")
		}
	}
	if !slices.ContainsFunc(n.Ops, func(op ast.Op) bool { return !op.Orders() }) {
		chain := &ast.Chain{Ops: n.Ops}
		for _, operand := range n.Operands {
			chain.Operands = append(chain.Operands, t.operand(operand))
		}
		return chain
	}
	var all ast.Node
	for i, op := range n.Ops {
		link := t.comparison(op, t.operand(n.Operands[i]), n.Operands[i+1])
		if i > 0 {
			link = &ast.Binary{Op: ast.And, Left: all, Right: link}
		}
		all = link
	}
	return all
}

func mayVary(n *ast.Filter) bool {
	filter, known := jinjanames.Filter(n.Name)
	return !known || filter.Hosted
}

var comparisonTests = map[string]ast.Op{
	"==": ast.Equal, "eq": ast.Equal, "equalto": ast.Equal, "!=": ast.NotEqual, "ne": ast.NotEqual,
	"<": ast.Less, "lt": ast.Less, "lessthan": ast.Less, "<=": ast.LessEqual, "le": ast.LessEqual,
	">": ast.Greater, "gt": ast.Greater, "greaterthan": ast.Greater, ">=": ast.GreaterEqual, "ge": ast.GreaterEqual,
	"in": ast.In,
}

var oppositeOps = map[ast.Op]ast.Op{ast.Equal: ast.NotEqual, ast.NotEqual: ast.Equal, ast.In: ast.NotIn}

// test applies a test to a subject that is translated already.
func (t *jinjaTranslator) test(subject ast.Node, name string, args []ast.Node, negated bool) ast.Node {
	test, known := jinjanames.Test(name)
	if !known || test.Hosted {
		t.needs = append(t.needs, "test "+name)
	}
	arguments := []ast.Node{subject}
	if test.Expr == "" {
		test.Expr = jinjanames.Is
		arguments = append(arguments, &ast.String{Value: jinjanames.Short(name)})
	}
	call := callNamed(test.Expr, append(arguments, t.arguments(args)...)...)
	if negated {
		return negation(call)
	}
	return call
}

// predicate is test for an element of a list. There a comparison is written as one, and fails as softly as the test
// would.
func (t *jinjaTranslator) predicate(subject ast.Node, name string, args []ast.Node, negated bool) ast.Node {
	op, compares := comparisonTests[jinjanames.Short(name)]
	if jinjanames.Short(name) == "none" && len(args) == 0 {
		op = ast.Equal
		compares = true
		args = []ast.Node{&ast.Nil{}}
	}
	if !compares || len(args) != 1 || isKeyword(args[0]) {
		return t.test(subject, name, args, negated)
	}
	if opposite, ok := oppositeOps[op]; ok && negated {
		return t.comparison(opposite, subject, args[0])
	}
	if negated {
		return negation(t.comparison(op, subject, args[0]))
	}
	return t.comparison(op, subject, args[0])
}

func isKeyword(n ast.Node) bool {
	_, ok := n.(*ast.Keyword)
	return ok
}
