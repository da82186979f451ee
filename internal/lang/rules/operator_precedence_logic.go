package rules

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

// ofLogic judges and and or.
func (c *groupingCheck) ofLogic(n *ast.Binary) *grouping {
	if g := c.ofConstantAlternative(n); g != nil {
		return g
	}
	if inner := binary(n.Right, ast.Or); inner != nil && n.Op == ast.And { // only pongo2 reads it so
		return rightFirst(n, inner).with(likelyWrong, "the first condition is needed for both alternatives")
	}
	if n.Op != ast.Or {
		return nil
	}
	if inner := binary(n.Right, ast.And); inner != nil {
		return c.ofOrBeforeAnd(n, inner)
	}
	if inner := binary(n.Left, ast.And); inner != nil {
		return c.ofAndBeforeOr(n, inner)
	}
	return nil
}

func isWord(n ast.Node) bool {
	literal, ok := n.(*ast.String)
	return ok && literal.Value != ""
}

// ofConstantAlternative finds a comparison that is meant to go on over an and or or, as it does in speech.
func (c *groupingCheck) ofConstantAlternative(n *ast.Binary) *grouping {
	if c.Dialect != check.Jinja && c.Dialect != check.Pongo2 { // the others fail on what is no boolean
		return nil
	}
	const advice = "write out each comparison, or use in with a list"
	before := n.Left
	if run := binary(before, ast.And, ast.Or); run != nil {
		before = run.Right
	}
	if after := binary(n.Right, ast.In, ast.NotIn, ast.Equal, ast.NotEqual); after != nil && isWord(n.Left) {
		return rightFirst(n, after).with(likelyWrong, "the first literal is compared with nothing").needing(advice)
	}
	if !isWord(n.Right) && !tree.IsNumber(n.Right) {
		return nil
	}
	if isWord(n.Left) && isWord(n.Right) {
		g := &grouping{actual: n.Span}
		return g.with(likelyWrong, "it always gives the same one of the literals").needing(advice)
	}
	comparison := binary(before, ast.Equal, ast.NotEqual, ast.In, ast.NotIn)
	if comparison == nil {
		return nil
	}
	if n.Op == ast.And {
		// c and 'a' or 'b' is an old way to choose a value, and a sentence is a remark.
		text, _ := tree.Text(n.Right)
		if comparison.Op != ast.NotEqual || !isWord(comparison.Right) || binary(c.parentOf(n), ast.Or) != nil ||
			strings.Contains(text, " ") {
			return nil
		}
	}
	g := &grouping{actual: comparison.Span}
	return g.with(likelyWrong, "the last literal is compared with nothing").needing(advice)
}

// ofOrBeforeAnd judges a or b and c, which from left to right reads as (a or b) and c.
func (c *groupingCheck) ofOrBeforeAnd(n, inner *ast.Binary) *grouping {
	alternatives := operands(n.Left, ast.Or)
	before := alternatives[len(alternatives)-1]
	terms := operands(inner, ast.And)
	g := &grouping{actual: inner.Span, other: spanning(n, terms[0])}
	isProduct := func(n ast.Node) bool { return binary(n, ast.And) != nil }
	switch {
	case slices.ContainsFunc(alternatives, isProduct),
		isProduct(ast.Unparen(before)) && !isProduct(ast.Unparen(terms[0])),
		c.areOpposites(before, terms[0]),
		c.guards(terms[0], terms[1]) && !c.mentions(before, c.topicOf(terms[0])),
		c.splitsCases(before, terms[0]),
		c.isLaidOutAsOne(before, terms):
		return g.with(likelyMeant, "")
	}
	return g.with(likelyWrong, "the first alternative is enough by itself")
}

// ofAndBeforeOr judges a and b or c, which reads from left to right as it is grouped.
func (c *groupingCheck) ofAndBeforeOr(n, inner *ast.Binary) *grouping {
	g := leftFirst(n, inner)
	terms := operands(inner, ast.And)
	last := terms[len(terms)-1]
	if isConstant(last) || isConstant(n.Right) { // an old way to choose a value
		return nil
	}
	for _, term := range terms[:len(terms)-1] {
		if c.areOpposites(term, n.Right) || c.areAlike(term, n.Right) {
			return g.with(likelyMeant, "")
		}
	}
	if c.isUnguardedBy(terms[0], n.Right) {
		return g.with(likelyWrong, "the last alternative is read even if its variable is undefined")
	}
	if c.areAlike(last, n.Right) && !c.guards(terms[len(terms)-2], last) {
		return g.with(likelyWrong, "the last alternative is enough by itself")
	}
	return g.with(likelyMeant, "")
}

// isAbsence reports whether a condition says that a value is missing or false.
func isAbsence(n ast.Node) bool {
	switch n := ast.Unparen(n).(type) {
	case *ast.Unary:
		return n.Op == ast.Not && !isAbsence(n.X)
	case *ast.Test:
		return n.Negated != (n.Name == "undefined" || n.Name == "none" || n.Name == "falsy")
	case *ast.Binary:
		return n.Op == ast.NotEqual || n.Op == ast.NotIn
	}
	return false
}

// isBare reports whether a condition asks only whether a value is there, is true or has some type.
func isBare(n ast.Node) bool {
	switch n := ast.Unparen(n).(type) {
	case *ast.Unary:
		return isBare(n.X)
	case *ast.Test:
		return len(n.Args) == 0
	case *ast.Binary, *ast.Chain:
		return false
	}
	return true
}

// areOpposites reports whether one condition holds just where another does not.
func (c *groupingCheck) areOpposites(a, b ast.Node) bool {
	if c.topicOf(a) != c.topicOf(b) || isAbsence(a) == isAbsence(b) {
		return false
	}
	x, compares := ast.Unparen(a).(*ast.Binary)
	if y, both := ast.Unparen(b).(*ast.Binary); compares && both {
		return c.text(x.Right) == c.text(y.Right)
	}
	return isBare(a) && isBare(b)
}

// splitsCases reports whether a condition takes up a value that the alternative before it leaves, as in
// status not in [200, 409] or status == 409 and ....
func (c *groupingCheck) splitsCases(before, first ast.Node) bool {
	return c.topicOf(before) == c.topicOf(first) && isAbsence(before) != isAbsence(first) &&
		(isBare(first) || !isBare(before))
}

// guards reports whether a condition makes sure of the value that the next reads.
func (c *groupingCheck) guards(guard, next ast.Node) bool {
	if within := binary(ast.Unparen(guard), ast.In); within != nil {
		return c.mentions(next, c.topicOf(within.Right))
	}
	return isBare(guard) && c.mentions(next, c.topicOf(guard))
}

// isUnguardedBy reports whether an alternative reads without a guard of its own what another tests with is defined.
func (c *groupingCheck) isUnguardedBy(guard, alternative ast.Node) bool {
	test, ok := ast.Unparen(guard).(*ast.Test)
	if !ok || test.Name != "defined" || test.Negated || !c.mentions(alternative, c.text(test.X)) {
		return false
	}
	asksDefined := func(test *ast.Test) bool { return test.Name == "defined" || test.Name == "undefined" }
	return !applies(alternative, defaults...) && !slices.ContainsFunc(ast.All[*ast.Test](alternative), asksDefined)
}

// areAlike reports whether two conditions compare one value with literals, or ask the same of two tasks' results.
func (c *groupingCheck) areAlike(a, b ast.Node) bool {
	switch x := ast.Unparen(a).(type) {
	case *ast.Binary:
		y := binary(ast.Unparen(b), x.Op)
		return y != nil && !is[*ast.Bool](y.Right) && (x.Op == ast.Equal || x.Op == ast.In) && c.topicOf(x) == c.topicOf(y)
	case *ast.Test:
		y, ok := ast.Unparen(b).(*ast.Test)
		return ok && x.Name == y.Name && x.Negated == y.Negated && resultTests.has(x.Name)
	case *ast.Member:
		y, ok := ast.Unparen(b).(*ast.Member)
		return ok && x.Name == y.Name && resultTests.has(x.Name)
	}
	return false
}

// isLaidOutAsOne reports whether the line breaks show the grouping: one at the or, and none at the and after it.
func (c *groupingCheck) isLaidOutAsOne(before ast.Node, terms []ast.Node) bool {
	first := c.At(terms[0].Range())
	return c.At(before.Range()).EndLine < first.Line && first.EndLine == c.At(terms[1].Range()).Line
}
