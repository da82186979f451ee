package verify

import (
	"github.com/expr-lang/expr"
	"github.com/valyala/fasttemplate"
)

// Fasttemplate checks that an expression builds the same text as a template. It returns nil if it does.
// The expression finds each variable under its whole name and, as in Argo, split at its dots.
func Fasttemplate(template, expression string, variables []Variable) *Difference {
	program, err := expr.Compile(expression)
	if err != nil {
		return &Difference{old: outcome{value: template}, new: outcome{err: err}}
	}
	return eachInput(variables, shownBudget, func(values map[string]string) *Difference {
		flat := map[string]any{}
		env := argoEnvironment(values)
		for name, value := range values {
			flat[name] = value
			if _, parent := env[name].(map[string]any); !parent {
				env[name] = value
			}
		}
		old := attempt(func() (any, error) { return fasttemplate.ExecuteString(template, "{{", "}}", flat), nil })
		if fresh := attempt(
			func() (any, error) { return expr.Run(program, env) },
		); fresh.err != nil ||
			old.value != fresh.value {
			return &Difference{old: old, new: fresh}
		}
		return nil
	})
}
