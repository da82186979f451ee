// Package engine runs texts and conditions as Argo's controller does, to compare a rewrite with its original.
package engine

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/Knetic/govaluate"
	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/vm"
	"github.com/spf13/cast"
	"github.com/valyala/fasttemplate"

	"github.com/varmigrate/varmigrate/internal/lang/verify"
)

// A controller joins the real fasttemplate, expr and govaluate as Argo's controller does.
// It keeps compiled tags, so it must always be given the same variable names.
type controller struct{ programs map[string]*vm.Program }

func newController() *controller { return &controller{programs: map[string]*vm.Program{}} }

// fill replaces the tags of text. Argo makes several passes, of which a nested tag needs two.
func (e *controller) fill(text string, values map[string]string, passes int) (filled string, err error) {
	for range passes {
		text, err = fasttemplate.ExecuteFuncStringWithErr(text, "{{", "}}", func(w io.Writer, tag string) (int, error) {
			value, err := e.tag(tag, values)
			if err != nil {
				return 0, err
			}
			return io.WriteString(w, value)
		})
		if err != nil {
			return "", err
		}
	}
	return text, nil
}

func (e *controller) tag(tag string, values map[string]string) (string, error) {
	if expression, ok := strings.CutPrefix(tag, "="); ok {
		return e.evaluate(expression, values)
	}
	if value, ok := values[strings.TrimSpace(tag)]; ok {
		return value, nil
	}
	if outer, inner, nested := strings.Cut(tag, "{{"); nested {
		if value, ok := values[inner]; ok {
			return "{{" + outer + value, nil
		}
	}
	return "", fmt.Errorf("{{%s}} has no value", tag)
}

func (e *controller) evaluate(expression string, values map[string]string) (string, error) {
	env := environment(values)
	program := e.programs[expression]
	if program == nil {
		var err error
		if program, err = expr.Compile(expression, expr.Env(env)); err != nil {
			return "", err
		}
		e.programs[expression] = program
	}
	result, err := expr.Run(program, env)
	if text, ok := result.(string); ok || err != nil {
		return text, err
	}
	if result == nil {
		return "", errors.New("the expression has no value")
	}
	encoded, err := json.Marshal(result)
	return string(encoded), err
}

// sprig's float64 is this very function. Naming it directly keeps the rest of sprig out of the program.
var sprig = map[string]any{"float64": cast.ToFloat64}

// environment splits names at their dots. A name that has children loses its own value.
func environment(values map[string]string) map[string]any {
	env := map[string]any{"asInt": builtin.Int, "asFloat": builtin.Float, "sprig": sprig}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		level := env
		parts := strings.Split(name, ".")
		for _, part := range parts[:len(parts)-1] {
			child, ok := level[part].(map[string]any)
			if !ok {
				child = map[string]any{}
				level[part] = child
			}
			level = child
		}
		level[parts[len(parts)-1]] = values[name]
	}
	return env
}

func (e *controller) decide(condition string, values map[string]string) verify.Outcome {
	filled, err := e.fill(condition, values, 1)
	if err != nil {
		return verify.Outcome{Err: err}
	}
	return decide(filled)
}

// decide evaluates a condition whose tags have been filled in. Bare words are strings, and an empty condition holds.
func decide(condition string) verify.Outcome {
	return verify.Attempt(func() (any, error) {
		if condition == "" {
			return true, nil
		}
		parsed, err := govaluate.NewEvaluableExpression(condition)
		if err != nil {
			return nil, err
		}
		tokens := parsed.Tokens()
		for i := range tokens {
			if tokens[i].Kind == govaluate.VARIABLE {
				tokens[i].Kind = govaluate.STRING
			}
		}
		if parsed, err = govaluate.NewEvaluableExpressionFromTokens(tokens); err != nil {
			return nil, err
		}
		result, err := parsed.Evaluate(nil)
		if _, ok := result.(bool); !ok && err == nil {
			err = fmt.Errorf("%v is not a boolean", result)
		}
		return result, err
	})
}
