package engine

import (
	"github.com/expr-lang/expr"
	"github.com/valyala/fasttemplate"

	"github.com/varmigrate/varmigrate/internal/lang/verify"
)

// CompareTemplate checks that an expression builds the same text as a template. It returns nil if it does.
// The expression finds each variable under its whole name and, as in Argo, split at its dots.
func CompareTemplate(template, expression string, variables []Variable) *verify.Difference {
	program, err := expr.Compile(expression)
	if err != nil {
		return &verify.Difference{Old: verify.Outcome{Value: template}, New: verify.Outcome{Err: err}}
	}
	return eachInput(variables, shownBudget, func(values map[string]string) *verify.Difference {
		flat := map[string]any{}
		env := environment(values)
		for name, value := range values {
			flat[name] = value
			if _, parent := env[name].(map[string]any); !parent {
				env[name] = value
			}
		}
		old := verify.Attempt(func() (any, error) { return fasttemplate.ExecuteString(template, "{{", "}}", flat), nil })
		fresh := verify.Attempt(func() (any, error) { return expr.Run(program, env) })
		if fresh.Err != nil || old.Value != fresh.Value {
			return &verify.Difference{Old: old, New: fresh}
		}
		return nil
	})
}
