package vars

import (
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/release"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
)

// judge evaluates one condition.
func (c *Context) judge(when *yaml.Node) Verdict {
	verdict := Verdict{Holds: true}
	if constant, ok := jinja.ResolvePlain(when.Value).(bool); ok && when.Style == 0 {
		verdict = Verdict{Holds: constant, Sure: true}
	} else if !c.abstract() {
		result := Remember(c, conditionText(when.Value), func() conditionResult { return c.truthOfText(when.Value) })
		verdict = Verdict{Holds: result.truth >= open, Sure: result.truth == always || result.truth == never}
		if verdict.Sure && result.notBoolean && c.world.needsBooleans() {
			// It is not sure, since the environment of a run may allow it.
			return maybe(false, "it fails unless ALLOW_BROKEN_CONDITIONALS is set, since this gives no boolean: %s",
				strings.Join(strings.Fields(when.Value), " "))
		}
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

func (w *World) needsBooleans() bool {
	return w.Release.Has(release.BooleanConditions) && !w.Config.AllowBrokenConditionals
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

// A conditionResult is what a condition, or a part of one, gives.
type conditionResult struct {
	truth truth
	// notBoolean is set if the value is of another type. An and or an or gives the last operand that it evaluates.
	notBoolean bool
}

func (c *Context) truthOfText(text string) conditionResult {
	// A condition is the same whichever value it is evaluated for.
	w := c.world
	defer func(lenient bool) { w.lenient = lenient }(w.lenient)
	w.lenient = false
	if !ansible.Templated(text) {
		if expression, err := c.world.Project.Expression(text); err == nil {
			return c.truth(expression, false)
		}
		return conditionResult{truth: open}
	}
	if template, err := c.world.Project.Template(text); err == nil {
		if tag, whole := scoped.WholeTag(template); whole && tag.Expr {
			return c.truth(tag.X, true)
		}
	}
	return c.truthOf(func() any { return c.templatedCondition(text) })
}

func (c *Context) truth(n ast.Node, isExpr bool) conditionResult {
	switch n := ast.Unparen(n).(type) {
	case *ast.Binary:
		if n.Op == ast.And || n.Op == ast.Or {
			left := c.truth(n.Left, isExpr)
			switch {
			case n.Op == ast.And && left.truth != never:
				right := c.truth(n.Right, isExpr)
				return conditionResult{min(left.truth, right.truth), right.notBoolean}
			case n.Op == ast.Or && left.truth != always:
				right := c.truth(n.Right, isExpr)
				return conditionResult{max(left.truth, right.truth), right.notBoolean}
			}
			return left
		}
	case *ast.Unary:
		if n.Op == ast.Not {
			return conditionResult{truth: -c.truth(n.X, isExpr).truth}
		}
	}
	return c.truthOf(func() any { return c.bareCondition(n, isExpr) })
}

func (c *Context) truthOf(evaluate func() any) conditionResult {
	var isBoolean bool
	result := c.world.trace("", func() any {
		value := evaluate()
		_, isBoolean = value.(bool)
		return jinja.Truth(value)
	})
	degree := likely
	switch {
	case result.Err != nil:
		return conditionResult{truth: open}
	case result.Certain():
		degree = always
	}
	if result.Value == false {
		degree = -degree
	}
	return conditionResult{degree, !isBoolean}
}
