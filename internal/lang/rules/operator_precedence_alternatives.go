package rules

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/kinds"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

var (
	// finishers put a value into the form that its reader needs, wherever it came from.
	finishers = names("lower upper quote urlencode b64encode to_json to_nice_json to_yaml to_nice_yaml")
	// valueFilters are, beside those for text, the filters that are of no use on a fallback that is a literal.
	valueFilters = names("join list unique sort flatten first last round abs combine dict2items map select selectattr")
	resultTests  = names("changed failed succeeded success skipped")
)

// ofFilteredCondition judges a or b | f and a and b | f.
func (c *groupingCheck) ofFilteredCondition(n *ast.Binary, p *pipeline) *grouping {
	before := n.Left
	if run := binary(before, n.Op); run != nil {
		before = run.Right
	}
	switch {
	case p.endsInTest():
		return c.ofTestedAlternative(n, before, p)
	case p.firstAfter(booleanKeepers) == "ternary" || p.last() == "ternary" && is[*ast.Test](p.whole.(*ast.Filter).X):
		if c.typeOf(p.whole) == kinds.Boolean || p.last() == "bool" {
			return nil
		}
		if n.Op == ast.And || c.isCondition(before) {
			return p.reaching(c.condition(n)).with(likelyWrong, "only the last condition chooses the value")
		}
		return nil
	case p.last() == "bool" && !isConstant(p.subject):
		if tree.IsPlain(before) && c.kindOf(before).Only(kinds.Spelt) {
			g := p.reaching(n).with(likelyWrong, "the other operand stays a string, which is true even if it is \"false\"")
			return g.needing("put bool after each operand")
		}
		return nil
	case printers.has(p.firstAfter(booleanKeepers)) && p.last() != "bool" && c.isCondition(before) &&
		(slices.Contains(p.steps, "bool") || c.isCondition(p.subject)):
		return p.reaching(c.condition(n)).with(likelyWrong, "the last condition is a string, which is always true")
	case n.Op == ast.Or:
		return c.ofFilteredFallback(n, before, p)
	}
	return nil
}

// ofTestedAlternative judges a or b is changed, where a is tested only for truth.
func (c *groupingCheck) ofTestedAlternative(n *ast.Binary, before ast.Node, p *pipeline) *grouping {
	if !is[*ast.Name](before) || len(p.steps) > 1 || c.mentions(p.subject, c.text(before)) {
		return nil
	}
	const advice = "write the test after each operand"
	switch kind := c.kindOf(before); {
	case kind.Only(kinds.Result) && (resultTests.has(p.last()) || n.Op == ast.Or):
		return p.reaching(n).with(likelyWrong, "the other result is not tested, and is always true").needing(advice)
	case n.Op == ast.Or && kind.Only(kinds.Text|kinds.Number) && p.last() == "defined":
		return p.reaching(n).with(doubtful, "the other operand is not tested").needing(advice)
	}
	return nil
}

// ofFilteredFallback judges a filter on the last of two alternatives: of or, or of an inline if.
func (c *groupingCheck) ofFilteredFallback(n, other ast.Node, p *pipeline) *grouping {
	filter := p.firstAfter(defaults)
	if filter == "" || applies(other, p.steps...) && !defaults.has(p.first()) || applies(other, filter) {
		return nil
	}
	harm := filter + " applies only to the last alternative"
	if isConstant(p.subject) {
		text, _ := tree.Text(p.subject)
		switch {
		case !textFilters.has(filter) && !finishers.has(filter) && !valueFilters.has(filter), changesOnPurpose(p, text):
			return nil
		case p.last() == "bool" && c.isCondition(other), p.last() == "int" && tree.IsNumber(other):
			return nil // the other has that type already
		}
		return p.reaching(n).with(likelyWrong, harm)
	}
	if !tree.IsPlain(other) || is[*ast.Filter](other) || isConstant(other) || !tree.IsPlain(p.subject) ||
		c.text(other) == c.text(p.subject) {
		return nil
	}
	likelihood := doubtful
	if is[*ast.Binary](n) {
		likelihood = likelyWrong
	}
	before := c.typeOf(other)
	after := c.typeOf(p.whole)
	switch {
	case before == kinds.Boolean || after == kinds.Boolean || filter == "length" || filter == "count":
		return nil // a condition
	case before != 0 && after != 0 && before != after && before == c.typeOf(p.subject) && !c.kindOf(other).Only(kinds.Empty):
		return p.reaching(n).with(likelyWrong, harm)
	case finishers.has(filter) && !c.isDerivedName(other, filter),
		filter == "basename" && !c.isDerivedName(other, filter):
		return p.reaching(n).with(likelihood, harm)
	}
	return nil
}

// isDerivedName reports whether a value is likely to be in the form already that a filter gives its fallback, as in
// name or path | basename.
func (c *groupingCheck) isDerivedName(n ast.Node, filter string) bool {
	hasText := func(wanted func(string) bool) bool { return c.Values != nil && c.Values.HasText(n, wanted) }
	switch filter {
	case "basename":
		if hasText(func(text string) bool { return strings.Contains(text, "/") }) {
			return false
		}
	case "lower":
		if hasText(func(text string) bool { return text != strings.ToLower(text) }) {
			return false
		}
	case "upper":
		if hasText(func(text string) bool { return text != strings.ToUpper(text) }) {
			return false
		}
	default:
		return false
	}
	return strings.HasSuffix(strings.ToLower(c.text(n)), "name") ||
		filter == "basename" && hasText(func(text string) bool { return text != "" })
}

func (c *groupingCheck) ofConditional(n *ast.Conditional) *grouping {
	if c.Dialect == check.Jinja && n.Else != nil {
		if g := c.ofInlineIf(n); g != nil {
			return g
		}
	}
	var g *grouping
	if inner, ok := n.Else.(*ast.Conditional); ok {
		first := inner.Cond
		if c.Dialect == check.Jinja {
			first = inner.Then
		}
		g = &grouping{actual: inner.Span, other: spanning(n, first), likelihood: likelyMeant}
	} else if inner, ok := n.Then.(*ast.Conditional); ok && c.Dialect == check.Jinja {
		g = &grouping{actual: inner.Span, other: spanning(inner.Cond, n), likelihood: doubtful}
	} else if ok {
		g = &grouping{actual: inner.Span, likelihood: likelyMeant}
	} else {
		return nil
	}
	if outer, ok := c.parentOf(n).(*ast.Conditional); ok && outer.Else == n { // a run of alternatives is one finding
		return nil
	}
	return g
}

func isEmptyList(n ast.Node) bool {
	list, ok := n.(*ast.List)
	return ok && len(list.Items) == 0
}

// ofInlineIf judges what an inline if takes in, since it binds more loosely than all else.
func (c *groupingCheck) ofInlineIf(n *ast.Conditional) *grouping {
	if p := pipelineOf(n.Else); p != nil && !p.endsInTest() {
		return c.ofFilteredFallback(n, n.Then, p)
	}
	otherwise := n.Else
	if inner, ok := otherwise.(*ast.Conditional); ok {
		otherwise = inner.Then
	}
	if terms := operands(otherwise, ast.Add, ast.Concat); len(terms) > 1 {
		text, isText := tree.Text(terms[0])
		if isEmptyList(terms[0]) || isText && text == "" && is[*ast.String](lastOperand(n.Then)) {
			g := &grouping{actual: n.Else.Range(), other: spanning(lastOperand(n.Then), terms[0])}
			return g.with(likelyWrong, "the rest is added only if the condition is false")
		}
	}
	sum := binary(n.Then, ast.Add, ast.Concat)
	if sum == nil || isConstant(sum.Left) || c.mentions(n.Cond, c.topicOf(sum.Left)) {
		return nil
	}
	g := &grouping{actual: sum.Span, other: spanning(sum.Right, n)}
	const harm = "the start is lost if the condition is false"
	switch {
	case isEmptyList(n.Else) && is[*ast.List](sum.Right), areSuffixes(sum.Right, n.Else):
		return g.with(likelyWrong, harm)
	case isEmptyList(n.Else):
		return g.with(doubtful, harm)
	}
	return nil
}

func lastOperand(n ast.Node) ast.Node {
	if sum := binary(n, ast.Add, ast.Concat); sum != nil {
		return sum.Right
	}
	return n
}

// areSuffixes reports whether two literals start with the same separator, as '-dev' and '-prod' do.
func areSuffixes(a, b ast.Node) bool {
	x, _ := tree.Text(a)
	y, _ := tree.Text(b)
	return len(x) > 1 && len(y) > 1 && x[0] == y[0] && strings.Contains("-_.:", x[:1])
}
