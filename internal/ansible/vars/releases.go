package vars

import (
	"errors"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/release"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/lang/render"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

func (w *World) templateRules() render.Rules {
	return render.Rules{Release: w.Release, NativeJinja: w.Config.NativeJinja}
}

// isTemplate reports whether Ansible renders a value.
func isTemplate(text string) bool { return ansible.Templated(text) || render.HasHeader(text) }

// parseValue parses a value that [isTemplate].
func (w *World) parseValue(text string) (*ast.Template, error) {
	if render.HasHeader(text) {
		text = w.templateRules().WithoutHeader(text)
	}
	return w.Project.Template(text)
}

// template evaluates a value, which was parsed from text.
func (e environment) template(template *ast.Template, text string) any {
	if e.world.Release.Has(release.NativeValues) {
		return e.world.renderer.Template(template, text, e)
	}
	var value any
	err := jinja.Catch(func() { value = e.world.renderer.Template(template, text, e) })
	_, needsUndefined := errors.AsType[*jinja.Undefined](err)
	if _, undefined := value.(*jinja.Undefined); e.hostvars && (undefined || needsUndefined) {
		e.Doubt(before(release.NativeValues) + "hostvars gives a value that needs an undefined variable as it is written")
		return text
	}
	if err != nil {
		panic(err)
	}
	if result, ok := value.(string); ok && ansible.Templated(result) {
		e.Doubt(before(release.NativeValues) + "a result that holds tags may be rendered again")
	}
	return value
}

func before(b release.Behaviour) string { return "before ansible-core " + b.Since().String() + ", " }

// Origin says how a variable has its value.
func (e environment) Origin(name string, chain []scoped.Source) render.Origin {
	if e.inRound(name) {
		return render.Stored
	}
	winner := e.winner(name, e.meant(chain))
	if winner == nil || winner.Value == nil ||
		slices.Contains([]Level{SetFact, Register, LoopVar, Prompt}, winner.Level) {
		return render.Stored
	}
	if value := source.Resolve(winner.Value); value.Tag != "!unsafe" && isTemplate(value.Value) {
		return render.Rendered
	}
	return render.Written
}

// Withhold runs an evaluation, and reports whether that gave a doubt, in place of noting it.
func (e environment) Withhold(reason string, evaluate func()) bool {
	t := e.world.tracing
	take := func() bool {
		at := slices.Index(t.Doubts, reason)
		if at >= 0 {
			t.Doubts = slices.Concat(t.Doubts[:at], t.Doubts[at+1:])
		}
		return at >= 0
	}
	if take() {
		defer t.doubt(reason)
	}
	evaluate()
	return take()
}

// asFact gives a value as set_fact stores it. Before native values, it took four words for booleans.
func (c *Context) asFact(value any) any {
	text, isText := value.(string)
	if !isText || c.world.Release.Has(release.NativeValues) || c.world.Config.NativeJinja {
		return value
	}
	switch strings.ToLower(text) {
	case "true", "yes":
		return true
	case "false", "no":
		return false
	}
	return value
}

// templatedCondition evaluates a condition that has tags in it. Text that they give is an expression in turn.
func (c *Context) templatedCondition(text string) any {
	env := environment{Context: c}
	value := c.valueOf(varfile.String(text), nil)
	rendered, isText := value.(string)
	if !isText {
		return value
	}
	if c.world.Release.Has(release.ConditionsRenderOnce) {
		template, err := c.world.parseValue(text)
		if err != nil {
			panic(err)
		}
		if _, whole := scoped.WholeTag(template); !whole || rendered == "" {
			env.Doubt("the condition has tags inside it")
		}
	}
	if rendered == "" {
		return false
	}
	expression, err := c.world.Project.Expression(rendered)
	if err != nil {
		panic(err)
	}
	return c.world.renderer.Expression(expression, false, env)
}

// bareCondition evaluates a part of a condition that has no tags.
func (c *Context) bareCondition(n ast.Node, isExpr bool) any {
	env := environment{Context: c}
	value := c.world.renderer.Expression(n, isExpr, env)
	if _, isText := value.(string); isText && !c.world.Release.Has(release.PlainBareConditions) {
		env.Doubt(before(release.PlainBareConditions) + "the text of a variable in a condition is evaluated in turn")
	}
	return value
}
