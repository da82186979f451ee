package rules

import (
	"fmt"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/check"
)

var operatorPrecedence = &check.Rule{
	Name:     "operator-precedence",
	Severity: check.Warning,
	Summary:  "A grouping that is likely not the one meant",
	Doc: check.Doc(`
A warning needs evidence, from the text or from the types of an Ansible project's variables. It shows both readings, and has no fix:
brackets around today's reading would hide the bug, and the others would change the result.

| Evidence | Examples |
|---|---|
| A filter or test reaches only a literal | ´mode == 'fast' \| bool´, ´n * 0.6 \| round´, ´x or 0 \| int´, ´dir ~ '/a' \| quote´ |
| A filter about a whole value reaches one operand | ´a + b \| unique´, ´a - b \| abs´, ´a and b \| ternary(x, y)´, ´dir, file \| path_join´ |
| The types fit only the other reading | ´list + list \| length´, ´a + b is even´, ´'node' ~ n + 1´, ´not flag \| lower´ |
| Both alternatives need the filter or test | ´path or other \| basename´, ´first or second is changed´ |
| An alternative is a constant | ´x == 'a' or 'b'´, ´'a' or 'b' in x´ |
| An inline ´if´ takes in a sum | ´base + ['x'] if c else []´, ´['x'] if c else [] + rest´ |
| A condition covers one alternative | ´a or b and c´, ´on and x == 1 or x == 2´, ´x is defined and x > 1 or x < 0´ |
| The dialect breaks with custom | ´-a ** 2´, ´a ** b ** c´, ´!a == b´, ´x in l == false´; pongo2's ´a and b or c´; govaluate's ´??´, ´^´ and nested ´? :´ |

A grouping is only a note if the evidence is weak, as in ´a + b | difference(c)´. So is one that is likely meant, but hard to read:

- ´a and b or c and d´;
- ´x is not defined or x is defined and y´;
- a run of inline ´if´s;
- ´a < b < c´.

One kind of note has a fix, which adds the brackets: operators that languages rank differently, such as expr's ´-a ** 2´ and
´1 + a ?? 2´.

Idioms are not reported: a conversion or default on one operand (´10 * n | int´), a filter on each element, the last piece of a text
(´dir + '/' + path | basename´), and Jinja's ´not a == b´ and ´not x | bool´.`),
	Example: `-- site.yml --
- hosts: all
  vars: {voters: [a, b, c, d, e]}
  tasks:
    - debug: {msg: "quorum: {{ voters | length * 0.6 | round | int }}"}
`,
	Harm:     check.Doc(`The filters round 0.6 up to 1, so the quorum is all 5 voters, where 3 were meant.`),
	LocalFix: true,
	Run: check.On(func(p *check.Pass, subject check.ExpressionSource) {
		c := &groupingCheck{pass: p}
		subject.EachExpression(func(e check.Expression) {
			c.Expression = e
			c.parents = nil
			ast.Walk(e.Root, c.visit)
		})
	}),
}

// A groupingCheck looks at one expression after another.
type groupingCheck struct {
	check.Expression
	pass    *check.Pass
	parents map[ast.Node]ast.Node
}

// A likelihood says whether a grouping is the one that its author meant.
type likelihood int

const (
	likelyWrong likelihood = iota // a warning
	doubtful                      // a note
	likelyMeant                   // a note, with no fix: brackets would be churn on an idiom, and would hide the rare bug
	unfamiliar                    // a note on operators that other languages rank differently, whose fix adds the brackets
)

// A grouping is the part of an expression that binds first, and the part that a reader may take to.
type grouping struct {
	actual ast.Span
	// other is empty if no brackets give another reading that works. The advice then says what to write.
	other      ast.Span
	advice     string
	likelihood likelihood
	// harm says what comes of the actual reading.
	harm string
}

func (g *grouping) with(l likelihood, harm string) *grouping {
	g.likelihood = l
	g.harm = harm
	return g
}

// needing is for a fault that brackets do not correct.
func (g *grouping) needing(advice string) *grouping {
	g.other = ast.Span{}
	g.advice = advice
	return g
}

func spanning(first, last ast.Node) ast.Span {
	return ast.Span{Start: first.Range().Start, End: last.Range().End}
}

// leftFirst and rightFirst describe an operator that has another for an operand.
func leftFirst(outer, inner *ast.Binary) *grouping {
	return &grouping{actual: inner.Span, other: spanning(inner.Right, outer)}
}

func rightFirst(outer, inner *ast.Binary) *grouping {
	return &grouping{actual: inner.Span, other: spanning(outer, inner.Left)}
}

func (c *groupingCheck) visit(n ast.Node) bool {
	var found *grouping
	switch n := n.(type) {
	case *ast.Chain:
		c.reportChain(n)
	case *ast.Binary:
		if found = c.ofFilteredOperand(n); found == nil {
			found = c.ofOperators(n)
		}
	case *ast.Unary:
		found = c.ofPrefix(n)
	case *ast.Conditional:
		found = c.ofConditional(n)
	case *ast.Filter:
		found = c.ofFilteredSign(n)
	case *ast.Pipe:
		found = ofPipe(n)
	case *ast.Tuple:
		found = c.ofTuple(n)
	}
	if found != nil {
		c.report(n, found)
	}
	return true
}

func (c *groupingCheck) report(n ast.Node, g *grouping) {
	whole := n.Range()
	if g.other != (ast.Span{}) {
		whole.Start = min(whole.Start, g.other.Start)
	}
	d := check.Diagnostic{
		Place:   c.At(whole),
		Message: fmt.Sprintf("%s reads this as `%s`", c.Dialect, c.reading(whole, g.actual)),
		Minor:   g.likelihood != likelyWrong,
		Advice:  g.advice,
	}
	if g.other != (ast.Span{}) {
		d.Message += fmt.Sprintf(", and not as `%s`", c.reading(whole, g.other))
		d.Advice = "write the second reading, or bracket the first if that was meant"
	}
	if g.harm != "" {
		d.Message += ", so " + g.harm
	}
	if g.likelihood == likelyMeant || g.likelihood == unfamiliar {
		d.Advice = "bracket the first reading"
	}
	if g.likelihood == unfamiliar {
		d.Fix = c.Edit(check.Wrap(g.actual, "(", ")")...)
	}
	c.pass.Report(d)
}

// reading spells a span with brackets around a part of it.
func (c *groupingCheck) reading(whole, part ast.Span) string {
	before := c.Value[whole.Start:part.Start]
	after := c.Value[part.End:whole.End]
	bracketed := "(" + check.Shorten(part.In(c.Value)) + ")"
	return check.Shorten(before) + blankAtEnd(before) + bracketed + blankAtStart(after) + check.Shorten(after)
}

const blanks = " \t\r\n"

// blankAtStart and blankAtEnd give the blank that shortening a text would lose, if it has one.
func blankAtStart(text string) string {
	if strings.TrimLeft(text, blanks) != text {
		return " "
	}
	return ""
}

func blankAtEnd(text string) string {
	if strings.TrimRight(text, blanks) != text {
		return " "
	}
	return ""
}
