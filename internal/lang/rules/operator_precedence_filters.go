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
	numberConversions = names("default d int float")
	// wholeNumberFilters, wholeListFilters and digests say something of all of a value.
	wholeNumberFilters = names("round abs human_readable filesizeformat")
	wholeListFilters   = names("unique sort flatten")
	digests            = names("b64encode hash sha1 md5 checksum password_hash to_uuid")
	setFilters         = names("difference intersect union symmetric_difference reverse shuffle")
	listConversions    = names("default d list")
	// listKeepers give a list for a list.
	listKeepers = names("default d list unique sort flatten reverse select reject selectattr rejectattr map difference")
	// textFilters are of no use on a literal, whose author could write the result. Those such as format are.
	textFilters = names(`lower upper capitalize title trim quote basename dirname realpath expanduser urlencode replace
		regex_replace regex_search split splitext length int float bool from_json from_yaml to_json`)
	// printedTests are those whose result is put into a text on purpose.
	printedTests = names("defined undefined none changed failed succeeded success skipped truthy falsy")
)

// ofFilteredOperand judges a filter or test after the last operand of an operator, which is all that it applies to.
func (c *groupingCheck) ofFilteredOperand(n *ast.Binary) *grouping {
	p := pipelineOf(n.Right)
	switch {
	case p == nil || c.Dialect != check.Jinja && c.Dialect != check.Pongo2:
		return nil
	case defaults.has(p.first()) && isConstant(p.subject):
		return p.reaching(n).
			with(likelyWrong, "the default is that of a literal").
			needing("put the default after the variable that may be undefined")
	case tree.IsLogical(n.Op):
		return c.ofFilteredCondition(n, p)
	case tree.IsComparison(n.Op):
		return c.ofFilteredComparison(n, p)
	case !tree.IsArithmetic(n.Op) || n.Op == ast.Modulo && c.typeOf(n.Left) == kinds.AnyText:
		return nil
	case p.endsInTest() && (n.Op != ast.Concat || !printedTests.has(p.last()) || isConstant(p.subject)):
		return p.reaching(n).with(likelyWrong, "only the last operand is tested")
	}
	if n.Op != ast.Concat {
		if g := c.ofFilteredNumber(n, p); g != nil || n.Op != ast.Add {
			return g
		}
		if g := c.ofFilteredList(n, p); g != nil {
			return g
		}
	}
	return c.ofFilteredText(n, p)
}

// calculation gives the largest that ends in a node: in a + b / 2 | round, all of it may be meant to be rounded.
func (c *groupingCheck) calculation(n *ast.Binary) *ast.Binary {
	for {
		parent := binary(c.parentOf(n), ast.Add, ast.Subtract, ast.Multiply, ast.Divide)
		if parent == nil || parent.Right != n {
			return n
		}
		n = parent
	}
}

// hasFraction reports whether a calculation divides, or has a literal that is no integer.
func hasFraction(n ast.Node) bool {
	switch n := ast.Unparen(n).(type) {
	case *ast.Binary:
		return n.Op == ast.Divide || hasFraction(n.Left) || hasFraction(n.Right)
	case *ast.Float:
		return true
	}
	return false
}

func (c *groupingCheck) ofFilteredNumber(n *ast.Binary, p *pipeline) *grouping {
	filter := p.firstAfter(numberConversions)
	isLiteral := isConstant(p.subject) && !is[*ast.String](p.subject) && !is[*ast.List](p.subject)
	switch {
	case isLiteral && wholeNumberFilters.has(filter):
		return p.reaching(c.calculation(n)).with(likelyWrong, filter+" applies only to the literal")
	case isLiteral && p.first() == "int" && filter == "":
		// The result is likely to be an integer either way.
		if !hasFraction(n) && applies(n.Left, "int", "length", "count", "default", "d") {
			return p.reaching(n).with(doubtful, "int does nothing")
		}
		return p.reaching(c.calculation(n)).with(likelyWrong, "int applies only to the literal")
	case p.last() == "string" && n.Op != ast.Add && n.Op != ast.Modulo && !is[*ast.String](p.subject) &&
		(n.Op != ast.Multiply || isLiteral):
		return p.reaching(c.calculation(n)).with(likelyWrong, "it calculates with a string")
	case !wholeNumberFilters.has(filter) || applies(n.Left, filter) || c.typeOf(n.Left) == kinds.AnyText && n.Op == ast.Add:
		return nil
	case n.Op == ast.Add && c.typeOf(p.whole) == kinds.AnyText, n.Op == ast.Add && p.last() == "string":
		return nil // the last piece of a text
	case is[*ast.Paren](p.subject) && n.Op != ast.Divide: // the brackets may be there for the filter
		return p.reaching(n).with(doubtful, filter+" applies only to the last operand")
	}
	return p.reaching(c.calculation(n)).with(likelyWrong, filter+" applies only to the last operand")
}

// listSummaries give something that is no list, for the hosts that know no types.
var listSummaries = names("length count join to_json to_yaml to_nice_json to_nice_yaml sum")

func (c *groupingCheck) ofFilteredList(n *ast.Binary, p *pipeline) *grouping {
	filter := p.firstAfter(listConversions)
	if p.firstAfter(listKeepers) != "" && !setFilters.has(filter) {
		return c.ofMismatchedSum(n, p)
	}
	switch {
	case applies(n.Left, filter), filter == "flatten" && (is[*ast.List](p.subject) || is[*ast.Call](p.subject)):
	case wholeListFilters.has(filter) && (is[*ast.Paren](p.subject) || filter == "sort" && is[*ast.List](n.Left)):
		// The brackets may be there for the filter, and a fixed head may lead a sorted rest.
		return p.reaching(n).with(doubtful, filter+" applies only to the last list")
	case wholeListFilters.has(filter):
		return p.reaching(n).with(likelyWrong, filter+" applies only to the last list")
	case setFilters.has(filter) && !c.mentions(p.whole, c.topicOf(n.Left)):
		return p.reaching(n).with(doubtful, filter+" applies only to the last list")
	}
	return nil
}

// ofMismatchedSum finds a sum whose operands have one type before the filters, and two after them.
func (c *groupingCheck) ofMismatchedSum(n *ast.Binary, p *pipeline) *grouping {
	left := c.typeOf(n.Left)
	if left == 0 {
		return nil
	}
	subject := c.typeOf(p.subject)
	result := c.typeOf(p.whole)
	switch {
	case left == kinds.List && result == 0 && listSummaries.has(p.last()):
	case result == 0 || result == left || left == kinds.Boolean || result == kinds.Boolean && left == kinds.Number:
		return nil
	case subject != left && (subject != 0 || left != kinds.List):
		return nil
	}
	return p.reaching(n).with(likelyWrong, "it adds another type to "+left.String()+", and fails")
}

func (c *groupingCheck) ofFilteredText(n *ast.Binary, p *pipeline) *grouping {
	filter := p.first()
	if literal, ok := p.subject.(*ast.String); ok {
		if isConstant(n.Left) || !textFilters.has(filter) && !digests.has(filter) || changesOnPurpose(p, literal.Value) {
			return nil
		}
		return p.reaching(n).with(likelyWrong, filter+" applies only to the literal")
	}
	if filter != "b64encode" || is[*ast.Paren](p.subject) || applies(n.Left, filter) {
		return nil
	}
	// The credentials of HTTP's basic scheme are user:password, encoded as one.
	pieces := operands(n.Left, ast.Add, ast.Concat)
	before, _ := tree.Text(pieces[len(pieces)-1])
	if before == ":" && len(pieces) > 1 {
		return p.reaching(pieces[len(pieces)-2]).with(likelyWrong, "only the last piece is encoded")
	}
	if !slices.ContainsFunc(pieces, isConstant) {
		return p.reaching(n).with(doubtful, "only the last piece is encoded")
	}
	return nil
}

// changesOnPurpose reports whether a pipeline spares its author the work of escaping a literal, or of filling it in.
func changesOnPurpose(p *pipeline, literal string) bool {
	switch p.first() {
	case "quote", "urlencode", "to_json":
		return strings.ContainsAny(strings.TrimSpace(literal), " \"'$*&;|<>(){}")
	case "expanduser":
		return strings.HasPrefix(literal, "~")
	case "split":
		return len(literal) > 1 && strings.ContainsAny(literal[1:], " ,")
	case "replace", "regex_replace":
		if len(p.args) > 1 && !isConstant(p.args[1]) {
			placeholder, _ := tree.Text(p.args[0])
			return strings.Contains(literal, placeholder)
		}
	}
	return false
}

// condition gives the largest that ends in a node: in a and b == 'c' | bool, the filter is meant for all of it.
func (c *groupingCheck) condition(n ast.Node) ast.Node {
	for {
		switch parent := c.parentOf(n).(type) {
		case *ast.Binary:
			if parent.Right != n || !tree.IsLogical(parent.Op) {
				return n
			}
			n = parent
		case *ast.Unary:
			n = parent
		default:
			return n
		}
	}
}

func (c *groupingCheck) ofFilteredComparison(n *ast.Binary, p *pipeline) *grouping {
	filter := p.firstAfter(defaults)
	isEquality := n.Op == ast.Equal || n.Op == ast.NotEqual
	literal := isConstant(p.subject)
	switch {
	case filter == "ternary" && (literal || !is[*ast.Paren](p.subject) && !c.isCondition(p.subject)):
		return p.reaching(c.condition(n)).with(likelyWrong, "the comparison does not choose the value")
	case p.endsInTest() && (literal || !isEquality):
		return p.reaching(n).with(likelyWrong, "it compares with the result of the test")
	case filter == "bool" && (p.last() == "bool" || literal):
		return c.ofComparisonWithBool(n, p)
	case !literal || applies(n.Left, filter):
		return nil
	}
	text, isText := tree.Text(p.subject)
	switch {
	case filter == "lower" && isText && text == strings.ToLower(text),
		filter == "upper" && isText && text == strings.ToUpper(text),
		filter == "trim" && isText && text == strings.TrimSpace(text):
		g := p.reaching(n).with(likelyWrong, filter+" does nothing")
		return g.needing("put it after the other operand, or bracket the comparison if it is for the result")
	case (filter == "int" || filter == "float") && tree.IsNumber(p.subject), filter == "string" && isText:
		g := p.reaching(n).with(doubtful, filter+" does nothing").needing("put it after the other operand")
		if filter != "string" && c.typeOf(n.Left) == kinds.AnyText {
			g.likelihood = likelyWrong
		}
		return g
	case filter == "to_json" || filter == "to_yaml" || filter == "lower" && !isText:
		return p.reaching(c.condition(n)).with(likelyWrong, filter+" applies only to the literal")
	}
	return nil
}

func (c *groupingCheck) ofComparisonWithBool(n *ast.Binary, p *pipeline) *grouping {
	const harm = "it compares with a boolean"
	isEquality := n.Op == ast.Equal || n.Op == ast.NotEqual
	text, _ := tree.Text(p.subject)
	switch {
	case tree.IsNumber(p.subject) && !c.isCondition(n.Left):
		return p.reaching(c.condition(n)).with(likelyWrong, "bool applies only to the literal")
	case !isEquality:
	case c.isCondition(n.Left):
		return nil
	case is[*ast.Bool](p.subject) || names("true false yes no").has(strings.ToLower(text)):
		return p.reaching(n).with(doubtful, harm)
	case !isConstant(p.subject) && !c.kindOf(n.Left).Only(kinds.Text|kinds.List|kinds.Mapping):
		return nil
	}
	return p.reaching(c.condition(n)).with(likelyWrong, harm)
}

var (
	// printers give a text that is never empty, and so is true, for any boolean.
	printers       = names("lower upper string capitalize to_json to_yaml to_nice_json to_nice_yaml")
	booleanKeepers = names("default d bool")
)

// ofFilteredNegation judges not x | f, where the filter applies first.
func (c *groupingCheck) ofFilteredNegation(n *ast.Unary, p *pipeline) *grouping {
	filter := p.firstAfter(booleanKeepers)
	switch {
	case p.endsInTest() || p.last() == "bool":
	case filter == "ternary" && !c.isCondition(p.whole) && c.typeOf(p.whole) != kinds.Boolean:
		return p.reaching(c.condition(n)).with(likelyWrong, "it gives a boolean, and neither of the values")
	case printers.has(filter) && (slices.Contains(p.steps, "bool") || c.isCondition(p.subject) || filter == "to_json"):
		return p.reaching(n).with(likelyWrong, "it is always false")
	}
	return nil
}

// ofFilteredSign judges Jinja's -x | f, where the sign applies first.
func (c *groupingCheck) ofFilteredSign(n *ast.Filter) *grouping {
	sign, ok := n.X.(*ast.Unary)
	if !ok || sign.Op != ast.Negate || tree.IsLiteral(sign.X) {
		return nil
	}
	g := &grouping{actual: sign.Span, other: spanning(sign.X, n)}
	switch filter := pipelineOf(n).last(); {
	case filter == "abs":
		return g.with(likelyWrong, "the sign is lost")
	case defaults.has(filter) || listSummaries.has(filter) && filter != "to_json" || c.typeOf(sign.X) == kinds.AnyText:
		return g.with(likelyWrong, "the sign is applied before there is a number")
	case c.typeOf(sign.X) == kinds.Number:
		return nil
	}
	return g.with(doubtful, "")
}

// listFilters need a list, which a, b | f does not give them.
var listFilters = names("path_join join min max sum")

func (c *groupingCheck) ofTuple(n *ast.Tuple) *grouping {
	if len(n.Items) < 2 || c.Dialect != check.Jinja {
		return nil
	}
	p := pipelineOf(n.Items[len(n.Items)-1])
	if p == nil || !listFilters.has(p.first()) {
		return nil
	}
	subject := c.typeOf(p.subject)
	if subject == kinds.AnyText || subject == kinds.Number ||
		subject == 0 && p.first() == "path_join" && n == c.Root && tree.IsPlain(p.subject) {
		return p.reaching(n).with(likelyWrong, p.first()+" gets only the last item")
	}
	return nil
}
