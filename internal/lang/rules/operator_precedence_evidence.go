package rules

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/kinds"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

// A nameSet holds the short names of some filters or tests.
type nameSet []string

func names(list string) nameSet { return strings.Fields(list) }

func (set nameSet) has(name string) bool { return slices.Contains(set, name) }

var defaults = names("default d")

// A pipeline is a run of filters and tests, with what it starts from.
type pipeline struct {
	whole, subject ast.Node
	// nodes holds them, the first to apply first, and steps their names.
	nodes []ast.Node
	steps []string
	// args holds the arguments of the first.
	args []ast.Node
}

// pipelineOf returns nil for a node that is no filter or test.
func pipelineOf(n ast.Node) *pipeline {
	subject := tree.SubjectOf(n)
	if subject == n || subject == nil {
		return nil
	}
	p := &pipeline{whole: n, subject: subject}
	for n != subject {
		p.nodes = append(p.nodes, n)
		switch step := n.(type) {
		case *ast.Filter:
			p.steps = append(p.steps, jinjanames.Short(step.Name))
			p.args = step.Args
			n = step.X
		case *ast.Test:
			p.steps = append(p.steps, jinjanames.Short(step.Name))
			p.args = step.Args
			n = step.X
		}
	}
	slices.Reverse(p.nodes)
	slices.Reverse(p.steps)
	return p
}

func (p *pipeline) first() string { return p.steps[0] }

func (p *pipeline) last() string { return p.steps[len(p.steps)-1] }

// firstAfter gives the first step that is none of some, or "".
func (p *pipeline) firstAfter(skipped nameSet) string {
	for _, step := range p.steps {
		if !skipped.has(step) {
			return step
		}
	}
	return ""
}

func (p *pipeline) endsInTest() bool {
	_, isTest := p.whole.(*ast.Test)
	return isTest
}

// reaching describes a pipeline that ends an expression, and that a reader may take to apply to all of it.
func (p *pipeline) reaching(n ast.Node) *grouping {
	return &grouping{actual: p.whole.Range(), other: spanning(n, p.operand())}
}

// operand gives the subject with the steps that are its own under any reading: a default, a test or bool before others.
func (p *pipeline) operand() ast.Node {
	operand := p.subject
	for i, n := range p.nodes[:len(p.nodes)-1] {
		if isConstant(p.subject) || !is[*ast.Test](n) && !booleanKeepers.has(p.steps[i]) {
			break
		}
		operand = n
	}
	return operand
}

// applies reports whether an expression has one of some filters anywhere.
func applies(n ast.Node, filters ...string) bool {
	return slices.ContainsFunc(ast.All[*ast.Filter](n), func(filter *ast.Filter) bool {
		return slices.Contains(filters, jinjanames.Short(filter.Name))
	})
}

// isConstant reports whether an expression is made of literals alone.
func isConstant(n ast.Node) bool {
	switch n := ast.Unparen(n).(type) {
	case *ast.String, *ast.Int, *ast.Float, *ast.Bool, *ast.Nil:
		return true
	case *ast.Unary:
		return isConstant(n.X)
	case *ast.Binary:
		return isConstant(n.Left) && isConstant(n.Right)
	case *ast.List:
		return !slices.ContainsFunc(n.Items, func(item ast.Node) bool { return !isConstant(item) })
	case *ast.Map:
		return len(n.Pairs) == 0
	}
	return false
}

func is[T ast.Node](n ast.Node) bool {
	_, ok := n.(T)
	return ok
}

// binary returns a node if it is one of some operators without brackets, and otherwise nil.
func binary(n ast.Node, ops ...ast.Op) *ast.Binary {
	if found, ok := n.(*ast.Binary); ok && slices.Contains(ops, found.Op) {
		return found
	}
	return nil
}

// operands lists those of a run of some operators, in order.
func operands(n ast.Node, ops ...ast.Op) []ast.Node {
	var found []ast.Node
	for run := binary(n, ops...); run != nil; run = binary(n, ops...) {
		found = append(found, run.Right)
		n = run.Left
	}
	found = append(found, n)
	slices.Reverse(found)
	return found
}

func (c *groupingCheck) parentOf(n ast.Node) ast.Node {
	if c.parents == nil {
		c.parents = tree.Parents(c.Root)
	}
	return c.parents[n]
}

// kindOf asks the host. Without one, only a literal has a kind.
func (c *groupingCheck) kindOf(n ast.Node) kinds.Kind {
	if c.Values != nil {
		return c.Values.KindOf(n)
	}
	switch ast.Unparen(n).(type) {
	case *ast.String:
		return kinds.Text
	case *ast.Int, *ast.Float:
		return kinds.Number
	case *ast.Bool:
		return kinds.Boolean
	case *ast.List:
		return kinds.List
	}
	return kinds.Unknown
}

// typeOf gives the one type that a value has unless it is null, with all text as one. It is 0 if there is no such type.
func (c *groupingCheck) typeOf(n ast.Node) kinds.Kind {
	kind := c.kindOf(n) &^ kinds.Null
	for _, one := range []kinds.Kind{kinds.AnyText, kinds.Number, kinds.List, kinds.Mapping, kinds.Boolean} {
		if kind.Only(one) {
			return one
		}
	}
	return 0
}

// isCondition reports whether an expression is sure to give a boolean.
func (c *groupingCheck) isCondition(n ast.Node) bool {
	switch n := ast.Unparen(n).(type) {
	case *ast.Test, *ast.Chain:
		return true
	case *ast.Unary:
		return n.Op == ast.Not
	case *ast.Binary:
		return tree.IsComparison(n.Op) || tree.IsLogical(n.Op) && c.isCondition(n.Right)
	case *ast.Filter:
		return jinjanames.Short(n.Name) == "bool"
	}
	return c.typeOf(n) == kinds.Boolean
}

// text gives the text of a node without its blanks, by which two parts are known to be the same.
func (c *groupingCheck) text(n ast.Node) string {
	return strings.Join(strings.Fields(n.Range().In(c.Value)), "")
}

// topicOf gives what a condition is about: the x of not x, x is defined, x | length > 1 and 'a' in x.
func (c *groupingCheck) topicOf(n ast.Node) string {
	switch n := ast.Unparen(n).(type) {
	case *ast.Unary:
		return c.topicOf(n.X)
	case *ast.Test:
		return c.topicOf(n.X)
	case *ast.Filter:
		return c.topicOf(n.X)
	case *ast.Binary:
		if isConstant(n.Left) {
			return c.topicOf(n.Right)
		}
		return c.topicOf(n.Left)
	case nil:
		return ""
	default:
		return c.text(n)
	}
}

// mentions reports whether an expression reads a topic, or a part of it.
func (c *groupingCheck) mentions(n ast.Node, topic string) (found bool) {
	ast.Walk(n, func(n ast.Node) bool {
		found = found || (is[*ast.Name](n) || is[*ast.Member](n) || is[*ast.Index](n)) && c.text(n) == topic
		return !found
	})
	return found
}
