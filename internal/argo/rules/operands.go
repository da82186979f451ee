package rules

// This file has argo-when-type's checks of expr.

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/kinds"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/nearest"
)

func checkOperands(p *check.Pass, w *workflowSite, e *expression) {
	misused := misusedOperands(w, e)
	for _, d := range misused {
		p.Report(d)
	}
	if len(misused) == 0 && comparesInVain(e.compiled()) {
		p.Report(check.Diagnostic{
			Place: w.At(e.root.Range()),
			Message: "values of two types are never equal: " + strings.TrimPrefix(
				e.compiled().Mismatch,
				"invalid operation: ",
			),
			Advice: "convert one side",
		})
	}
	for _, pair := range ast.All[*ast.Binary](e.root) {
		for side, other := range comparisons(pair) {
			name, _ := argo.DottedName(untrimmed(side))
			if word, written := tree.Text(other); written && !e.isPasted(other) && e.env.Encloses(name) {
				checkPhase(p, w, other, name, word)
			}
		}
	}
	if w.Field.IsCondition() {
		checkConversions(p, w, e)
	}
}

// comparisons yields each two operands that a test for equality or membership compares, in both orders.
func comparisons(pair *ast.Binary) func(yield func(side, other ast.Node) bool) {
	var others []ast.Node
	switch right := ast.Unparen(pair.Right); pair.Op {
	case ast.Equal, ast.NotEqual:
		others = []ast.Node{right}
	case ast.In, ast.NotIn:
		switch right := right.(type) {
		case *ast.List:
			others = right.Items
		case *ast.Tuple:
			others = right.Items
		}
	}
	return func(yield func(side, other ast.Node) bool) {
		for _, other := range others {
			if !yield(ast.Unparen(pair.Left), other) || !yield(other, ast.Unparen(pair.Left)) {
				return
			}
		}
	}
}

func untrimmed(n ast.Node) ast.Node {
	if function, args := tree.Called(n); function == "trim" && len(args) == 1 {
		return args[0]
	}
	return n
}

// checkPhase finds a word that a variable with a phase is compared with, and never holds.
func checkPhase(p *check.Pass, w *workflowSite, at ast.Node, name, word string) {
	phases := argo.Phases(name)
	// Before its first attempt or step, the phase is empty.
	if phases == nil || word == "" || slices.Contains(phases, word) {
		return
	}
	d := check.Diagnostic{
		Place:   w.At(at.Range()),
		Message: fmt.Sprintf("%s is never %s; its phases are %s", name, w.Brief(at), strings.Join(phases, ", ")),
	}
	if near, alike := nearest.Name(word, phases); alike {
		d.Advice = "write " + near
	}
	p.Report(d)
}

// checkConversions finds a number that is made from a variable which is shown to hold none. It passes over the parts
// of an expression that may not run.
func checkConversions(p *check.Pass, w *workflowSite, e *expression) {
	var visit func(ast.Node) bool
	visit = func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Conditional:
			ast.Walk(n.Cond, visit)
			return false
		case *ast.Binary:
			if tree.IsLogical(n.Op) || n.Op == ast.Coalesce {
				ast.Walk(n.Left, visit)
				return false
			}
		}
		function, args := tree.Called(n)
		if len(args) != 1 || e.kindOf(untrimmed(args[0])) != kinds.Text {
			return true
		}
		name, _ := argo.DottedName(ast.Unparen(untrimmed(args[0])))
		for _, value := range w.writtenFor(name) {
			given := value
			if untrimmed(args[0]) != args[0] {
				given = strings.TrimSpace(value)
			}
			if !converts(function, given) {
				p.Report(valueFault(w, n.Range(), name, value, "on which "+function+" fails"))
				break
			}
		}
		return true
	}
	ast.Walk(e.root, visit)
}

func converts(function, value string) bool {
	var err error
	switch function {
	case "asInt", "int":
		_, err = strconv.Atoi(value)
	case "asFloat", "float":
		_, err = strconv.ParseFloat(value, 64)
	}
	return err == nil
}

// misusedOperands finds each variable that an expression uses as a value of another type.
func misusedOperands(w *workflowSite, e *expression) (found []check.Diagnostic) {
	ast.Walk(e.root, func(n ast.Node) bool {
		if x, consequence, advice := misuse(w, e, n); x != nil {
			found = append(found, check.Diagnostic{
				Place:   w.At(n.Range()),
				Message: fmt.Sprintf("`%s` is %s, %s", w.Brief(x), e.kindOf(x), consequence),
				Advice:  advice,
			})
		}
		return true
	})
	return found
}

func misuse(w *workflowSite, e *expression, n ast.Node) (operand ast.Node, consequence, advice string) {
	var tested ast.Node
	switch n := n.(type) {
	case *ast.Unary:
		if n.Op == ast.Not {
			tested = n.X
		}
	case *ast.Conditional:
		if n.Then != nil {
			tested = n.Cond
		}
	case *ast.Binary:
		if !tree.IsLogical(n.Op) {
			return misuseInPair(w, e, n)
		}
		tested = n.Left
	}
	if tested != nil && e.kindOf(tested) == kinds.Text {
		return tested, "on which a boolean operator fails", "compare it with 'true'"
	}
	return nil, "", ""
}

func misuseInPair(w *workflowSite, e *expression, pair *ast.Binary) (operand ast.Node, consequence, advice string) {
	for side, other := range comparisons(pair) {
		_, isBoolean := other.(*ast.Bool)
		_, isText := other.(*ast.String)
		never := "which never equals " + w.Brief(other)
		// Only for a name without dots does Argo tell expr the type.
		if _, bare := side.(*ast.Name); bare {
			never = "which expr refuses to compare with " + w.Brief(other)
		}
		switch kind := e.kindOf(side); {
		case kind == kinds.Text && (isBoolean || isNumber(other)):
			return side, never, "compare it with '" + w.Brief(other) + "'"
		case kind == kinds.Number && isText:
			return side, never, "leave out the quotes"
		case kind == kinds.List && isText:
			return side, never, "compare it with [" + w.Brief(other) + "]"
		}
	}
	if pair.Op.Orders() || tree.IsArithmetic(pair.Op) {
		for _, sides := range [][2]ast.Node{{pair.Left, pair.Right}, {pair.Right, pair.Left}} {
			if e.kindOf(sides[0]) == kinds.Text && isNumber(sides[1]) {
				return sides[0], "and expr fails on a string beside a number", "convert it with " + converters(e)
			}
		}
	}
	return nil, "", ""
}

func converters(e *expression) string {
	if e.env.HasArgoFunctions() {
		return "asInt or asFloat"
	}
	return "int or float"
}

// isNumber reports whether a node is a literal number, with or without a sign.
func isNumber(n ast.Node) bool {
	if signed, ok := n.(*ast.Unary); ok && signed.Op == ast.Negate {
		n = signed.X
	}
	return tree.IsNumber(n)
}
