package scoped

import (
	"fmt"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/parse/jinja"
	"github.com/varmigrate/varmigrate/rewrite/toexpr"
)

// Parse parses a template that may hold expr tags.
//
// People who edit scoped source know Jinja better than expr. Where they type Jinja in an expr tag, the error gives the
// expr form, also if expr would accept the text with another meaning, as it does with a // b and a + b | f().
func Parse(text string, options jinja.Options) (*ast.Template, error) {
	template, err := jinja.ParseTemplate(text, options)
	if err != nil {
		return nil, withExprForm(text, options, err)
	}
	if ExprSignAt(text) < 0 {
		return template, nil
	}
	for _, tag := range jinja.Tags(template) {
		if !tag.Marks.Expr {
			continue
		}
		if err := checkComments(text, options, tag); err != nil {
			return nil, err
		}
		for _, root := range tag.Exprs {
			if err := checkHabits(text, root); err != nil {
				return nil, err
			}
		}
	}
	return template, nil
}

var (
	stringOrComment = lazy.Regexp(`(?s)"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|` + "`[^`]*`" + `|/\*.*?\*/|//[^\n]*`)
	endsInOperand   = lazy.Regexp(`[\pL\d_)\]}"']\s*$`)
	twoWords        = lazy.Regexp(`^//\s*[\pL\d_]+\s+([\pL_]+)`)
	infixWords      = strings.Fields("and or not in is if else matches contains startsWith endsWith")
)

// checkComments accepts only the comments that lie within an expression and cannot be a division.
func checkComments(text string, options jinja.Options, tag jinja.Tag) error {
	if !strings.Contains(tag.In(text), "//") && !strings.Contains(tag.In(text), "/*") {
		return nil
	}
	for _, found := range stringOrComment().FindAllStringIndex(tag.In(text), -1) {
		at := ast.Span{Start: tag.Start + found[0], End: tag.Start + found[1]}
		comment := at.In(text)
		if comment[0] != '/' {
			continue
		}
		if strings.HasPrefix(comment, "//") && endsInOperand().MatchString(text[tag.Start:at.Start]) && !isProse(comment) {
			form, ok := exprFormAt(text, options, at.Start)
			if !ok {
				form = "floordiv(a, b)"
			}
			return ast.Errorf(text, at, "// starts a comment in expr; to divide, write %s", form)
		}
		encloses := func(n ast.Node) bool { return n.Range().Start < at.Start && at.End <= n.Range().End }
		if !slices.ContainsFunc(tag.Exprs, encloses) {
			return ast.Errorf(
				text,
				at,
				"a comment cannot stand beside the expression of a tag; write {# … #} outside the tag",
			)
		}
	}
	return nil
}

// isProse reports whether a comment starts with two words, which no divisor does.
func isProse(comment string) bool {
	words := twoWords().FindStringSubmatch(comment)
	return words != nil && !slices.Contains(infixWords, words[1])
}

var jinjaConstants = map[string]string{"True": "true", "False": "false", "None": "nil", "none": "nil"}

// checkHabits finds the first part of an expression that Jinja and expr both accept, and read differently.
func checkHabits(text string, root ast.Node) error {
	var err error
	var callee ast.Node
	ast.Walk(root, func(n ast.Node) bool {
		if err != nil {
			return false
		}
		var message string
		switch n := n.(type) {
		case *ast.Call:
			callee = n.Func // which is the next to be visited
		case *ast.Name:
			if constant := jinjaConstants[n.Name]; constant != "" && n != callee {
				message = fmt.Sprintf("%s would be a variable in expr; write %s", n.Name, constant)
			}
		case *ast.Pipe:
			message = pipeAfterOperator(text, n)
		case *ast.Binary:
			message = notBeforeOperator(text, n)
			if message == "" {
				message = chainedComparison(n)
			}
		case *ast.Chain:
			message = notBeforeChain(text, n)
		}
		if message != "" {
			err = ast.Errorf(text, n.Range(), "%s", message)
		}
		return true
	})
	return err
}

func pipeAfterOperator(text string, pipe *ast.Pipe) string {
	switch left := pipe.X.(type) {
	case *ast.Binary, *ast.Chain:
	case *ast.Unary:
		// Jinja also filters all of -x, and all of x is not defined, which is !defined(x) here.
		if left.Op != ast.Not || isTest(left.X) && !isWordNot(text, left) {
			return ""
		}
	default:
		return ""
	}
	whole := &ast.Pipe{X: &ast.Paren{X: pipe.X}, Call: pipe.Call}
	return eitherForm("a pipe takes all that is to its left", onLastOperand(pipe.X, pipe.Call), whole)
}

func isTest(n ast.Node) bool {
	name, _ := tree.Called(n)
	_, isNamedTest, _ := jinjanames.FromExpr(name)
	return isNamedTest || name == jinjanames.Is
}

// onLastOperand applies a call to the operand that n ends in, as Jinja would apply a filter.
func onLastOperand(n ast.Node, call *ast.Call) ast.Node {
	switch n := n.(type) {
	case *ast.Binary:
		return &ast.Binary{Op: n.Op, Left: n.Left, Right: onLastOperand(n.Right, call)}
	case *ast.Chain:
		operands := slices.Clone(n.Operands)
		last := len(operands) - 1
		operands[last] = onLastOperand(operands[last], call)
		return &ast.Chain{Ops: n.Ops, Operands: operands}
	case *ast.Unary:
		if n.Op == ast.Not {
			return &ast.Unary{Op: n.Op, X: onLastOperand(n.X, call)}
		}
	}
	return &ast.Call{Func: call.Func, Args: append([]ast.Node{ast.Unparen(n)}, call.Args...)}
}

func isWordNot(text string, n *ast.Unary) bool {
	return n.Op == ast.Not && strings.HasPrefix(n.In(text), "not")
}

const notBindsTightly = "not takes only the operand that follows it"

func notBeforeOperator(text string, n *ast.Binary) string {
	if n.Op == ast.And || n.Op == ast.Or {
		return ""
	}
	bare, bracketed := leadingNot(text, n)
	if bare == nil {
		return ""
	}
	return eitherForm(notBindsTightly, &ast.Unary{Op: ast.Not, X: &ast.Paren{X: bare}}, bracketed)
}

func notBeforeChain(text string, n *ast.Chain) string {
	bare, _ := leadingNot(text, n.Operands[0])
	if bare == nil {
		return ""
	}
	chain := &ast.Chain{Ops: n.Ops, Operands: append([]ast.Node{bare}, n.Operands[1:]...)}
	return fmt.Sprintf("in expr %s; write %s", notBindsTightly, printed(&ast.Unary{Op: ast.Not, X: &ast.Paren{X: chain}}))
}

// leadingNot returns n without the word not that it starts with, and n with that negation in brackets.
// Both are nil if it has none.
func leadingNot(text string, n ast.Node) (bare, bracketed ast.Node) {
	switch n := n.(type) {
	case *ast.Unary:
		if isWordNot(text, n) {
			return n.X, &ast.Paren{X: n}
		}
	case *ast.Binary:
		if bare, bracketed := leadingNot(text, n.Left); bare != nil {
			return &ast.Binary{Op: n.Op, Left: bare, Right: n.Right}, &ast.Binary{Op: n.Op, Left: bracketed, Right: n.Right}
		}
	}
	return nil, nil
}

// chainedComparison finds a == b == c, which Jinja reads as a == b and b == c.
func chainedComparison(n *ast.Binary) string {
	compares := func(op ast.Op) bool {
		return op.Orders() || slices.Contains([]ast.Op{ast.Equal, ast.NotEqual, ast.In, ast.NotIn}, op)
	}
	if !compares(n.Op) {
		return ""
	}
	var middle ast.Node
	switch left := n.Left.(type) {
	case *ast.Chain:
		middle = left.Operands[len(left.Operands)-1]
	case *ast.Binary:
		if !compares(left.Op) {
			return ""
		}
		middle = left.Right
	default:
		return ""
	}
	chained := &ast.Binary{Op: ast.And, Left: n.Left, Right: &ast.Binary{Op: n.Op, Left: middle, Right: n.Right}}
	nested := &ast.Binary{Op: n.Op, Left: &ast.Paren{X: n.Left}, Right: n.Right}
	return eitherForm("this compares the result of the first comparison", chained, nested)
}

func eitherForm(rule string, asJinja, asExpr ast.Node) string {
	return fmt.Sprintf("in expr %s; write %s, or %s if that is meant", rule, printed(asJinja), printed(asExpr))
}

func printed(n ast.Node) string { return toexpr.Print(n, toexpr.Style{SingleQuotes: true}) }
