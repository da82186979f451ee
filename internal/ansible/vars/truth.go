package vars

import (
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
)

// judge evaluates one condition.
func (c *Context) judge(when *yaml.Node) Verdict {
	verdict := Verdict{Holds: true}
	if constant, ok := jinja.ResolvePlain(when.Value).(bool); ok && when.Style == 0 {
		verdict = Verdict{Holds: constant, Sure: true}
	} else if !c.abstract() {
		likelihood := Remember(c, conditionText(when.Value), func() truth { return c.truthOfText(when.Value) })
		verdict = Verdict{Holds: likelihood >= open, Sure: likelihood == always || likelihood == never}
	}
	switch {
	case c.abstract():
	case !verdict.Sure:
		verdict.Why = "it depends on when: " + strings.Join(strings.Fields(when.Value), " ")
	case !verdict.Holds:
		verdict.Why = "it is skipped by when: " + strings.Join(strings.Fields(when.Value), " ")
	}
	return verdict
}

// conditionText is the key under which a condition is remembered.
type conditionText string

// A truth says how likely a condition is. An and is the least of its operands and an or the greatest,
// so the result does not depend on how a condition is spelt.
type truth int

const (
	never truth = iota - 2
	unlikely
	open
	likely
	always
)

func (c *Context) truthOfText(text string) truth {
	// A condition is the same whichever value it is evaluated for.
	w := c.world
	defer func(lenient bool) { w.lenient = lenient }(w.lenient)
	w.lenient = false
	if !ansible.Templated(text) {
		if expression, err := c.world.Project.Expression(text); err == nil {
			return c.truth(expression, false)
		}
		return open
	}
	if template, err := c.world.Project.Template(text); err == nil {
		if tag, whole := scoped.WholeTag(template); whole && tag.Expr {
			return c.truth(tag.X, true)
		}
	}
	return c.truthOf(func() any { return c.templatedCondition(text) })
}

func (c *Context) truth(n ast.Node, isExpr bool) truth {
	switch n := ast.Unparen(n).(type) {
	case *ast.Binary:
		if n.Op == ast.And || n.Op == ast.Or {
			left := c.truth(n.Left, isExpr)
			switch {
			case n.Op == ast.And && left != never:
				return min(left, c.truth(n.Right, isExpr))
			case n.Op == ast.Or && left != always:
				return max(left, c.truth(n.Right, isExpr))
			}
			return left
		}
	case *ast.Unary:
		if n.Op == ast.Not {
			return -c.truth(n.X, isExpr)
		}
	}
	return c.truthOf(func() any { return c.bareCondition(n, isExpr) })
}

func (c *Context) truthOf(evaluate func() any) truth {
	result := c.world.trace("", func() any { return jinja.Truth(evaluate()) })
	degree := likely
	switch {
	case result.Err != nil:
		return open
	case result.Certain():
		degree = always
	}
	if result.Value == false {
		return -degree
	}
	return degree
}
