package tojinja

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/layout"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/lazy"
)

var affirmed = map[ast.Op]ast.Op{
	ast.NotMatches:    ast.Matches,
	ast.NotContains:   ast.Contains,
	ast.NotStartsWith: ast.StartsWith,
	ast.NotEndsWith:   ast.EndsWith,
}

func (c converter) binary(n *ast.Binary) ast.Node {
	if op, negated := affirmed[n.Op]; negated {
		return not(c.binary(&ast.Binary{Span: n.Span, Op: op, Left: n.Left, Right: n.Right}))
	}
	if joined := c.concatenation(n); joined != nil {
		return joined
	}
	if n.Op == ast.Coalesce {
		once(n.Left)
		c.guarded = true
	}
	left := c.node(n.Left)
	right := c.node(n.Right)
	switch n.Op {
	case ast.Coalesce:
		defined := &ast.Test{X: left, Name: "defined"}
		present := tree.Infix(defined, ast.And, &ast.Test{X: left, Name: "none", Negated: true})
		return &ast.Conditional{Cond: present, Then: left, Else: right}
	case ast.Remainder:
		if IsText(n.Left) {
			return tree.Infix(left, ast.Modulo, right)
		}
		once(n.Left)
		// expr's remainder has the sign of the dividend.
		sign := &ast.Conditional{
			Cond: tree.Infix(left, ast.Less, &ast.Int{}),
			Then: &ast.Int{Value: -1},
			Else: &ast.Int{Value: 1},
		}
		return tree.Infix(tree.Infix(filter(left, "abs"), ast.Modulo, filter(right, "abs")), ast.Multiply, sign)
	case ast.Power:
		return tree.Infix(tree.Infix(left, ast.Multiply, &ast.Float{Value: 1}), ast.Power, right)
	case ast.Range:
		return filter(tree.Call("range", left, tree.Infix(right, ast.Add, &ast.Int{Value: 1})), "list")
	case ast.Contains:
		return tree.Infix(right, ast.In, left)
	case ast.StartsWith:
		return method(left, "startswith", right)
	case ast.EndsWith:
		return method(left, "endswith", right)
	case ast.Matches:
		return &ast.Test{X: left, Name: "search", Args: []ast.Node{pythonPattern(n.Right)}}
	}
	return tree.Infix(left, n.Op, right)
}

// concatenation turns str(a) + ":" + str(b) back into a ~ ":" ~ b. It returns nil for any other sum.
func (c converter) concatenation(sum *ast.Binary) ast.Node {
	if sum.Op != ast.Add {
		return nil
	}
	terms := Terms(sum)
	if slices.ContainsFunc(terms, func(term ast.Node) bool { return !IsText(term) }) ||
		!slices.ContainsFunc(terms, c.isPrinted) {
		return nil
	}
	joined := c.term(terms[0])
	for _, term := range terms[1:] {
		joined = &ast.Binary{Span: layout.Joining(terms[0], term), Op: ast.Concat, Left: joined, Right: c.term(term)}
	}
	return joined
}

// Terms lists the operands of a + b + c.
func Terms(n ast.Node) []ast.Node {
	if sum, ok := n.(*ast.Binary); ok && sum.Op == ast.Add {
		return append(Terms(sum.Left), sum.Right)
	}
	return []ast.Node{n}
}

// Printed returns x if n is str(x).
func Printed(n ast.Node) (ast.Node, bool) {
	if name, args := tree.Called(n); name == "str" && len(args) == 1 {
		return args[0], true
	}
	return n, false
}

// IsText reports whether n is sure to be a string, if it has a value at all.
func IsText(n ast.Node) bool {
	switch n := ast.Unparen(n).(type) {
	case *ast.String:
		return true
	case *ast.Binary:
		return (n.Op == ast.Add || n.Op == ast.Remainder) && IsText(n.Left)
	case *ast.Conditional:
		return n.Then != nil && IsText(n.Then) && IsText(n.Else)
	}
	name, _ := tree.Called(ast.Unparen(n))
	function, _, _ := jinjanames.FromExpr(name)
	return function.Text
}

var (
	onlyInGo   = lazy.Regexp(`\\[pPQzC]|\\x\{|\[:\w+:\]|.\(\?[a-zA-Z-]+\)|\(\?[a-z]*[mU]|\(\?<`)
	patternEnd = lazy.Regexp(`\\.|\[\^?\]?(?:\\.|[^]\\])*\]|\$`)
)

// pythonPattern gives Python a regular expression that matches what Go's does.
func pythonPattern(n ast.Node) ast.Node {
	pattern, ok := tree.Text(n)
	if !ok || onlyInGo().MatchString(pattern) {
		refuse(n, "Python may read this pattern otherwise; use search(text, pattern), which takes Python's")
	}
	pattern = patternEnd().ReplaceAllStringFunc(pattern, func(part string) string {
		if part == "$" { // which in Python also matches before a final line feed
			return `\Z`
		}
		return part
	})
	if strings.Contains(pattern, `\`) {
		pattern = "(?a)" + pattern
	}
	return text(pattern)
}
