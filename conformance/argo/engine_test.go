package argo

import (
	"context"
	"encoding/json"
	"fmt"
	"io"

	"github.com/Knetic/govaluate"
	"github.com/argoproj/argo-workflows/v4/util/logging"
	"github.com/argoproj/argo-workflows/v4/util/template"
)

// variables is Argo's flat table: a dotted name and its text.
type variables = map[string]string

// argoContext carries the logger without which Argo's packages panic.
var argoContext = logging.WithLogger(context.Background(),
	logging.NewSlogLoggerCustom(logging.Error, logging.Text, io.Discard))

// fill makes one substitution pass. Like the controller, it works on the JSON form of the text.
func fill(text string, vars variables, allowUnresolved bool) (string, error) {
	encoded, err := json.Marshal(text)
	if err != nil {
		return "", err
	}
	replaced, err := template.Replace(argoContext, string(encoded), vars, allowUnresolved)
	if err != nil {
		return "", err
	}
	var filled string
	err = json.Unmarshal([]byte(replaced), &filled)
	return filled, err
}

// decide says whether a step with this `when` runs. The controller's function for it is not exported.
func decide(when string, vars variables) (run bool, err error) {
	// govaluate panics on some malformed input, which the controller turns into a failed workflow.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	condition, err := fill(when, vars, false)
	if err != nil {
		return false, err
	}
	if condition == "" {
		return true, nil
	}
	parsed, err := govaluate.NewEvaluableExpression(condition)
	if err != nil {
		return false, err
	}
	tokens := parsed.Tokens()
	for i := range tokens {
		if tokens[i].Kind == govaluate.VARIABLE {
			tokens[i].Kind = govaluate.STRING // Argo reads a bare word as text
		}
	}
	if parsed, err = govaluate.NewEvaluableExpressionFromTokens(tokens); err != nil {
		return false, err
	}
	value, err := parsed.Evaluate(nil)
	if err != nil {
		return false, err
	}
	run, isBool := value.(bool)
	if !isBool {
		return false, fmt.Errorf("%q gives %v, not a boolean", condition, value)
	}
	return run, nil
}
