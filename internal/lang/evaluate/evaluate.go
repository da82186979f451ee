// Package evaluate runs expr with one of exprlib's libraries, on variables that are given as JSON.
package evaluate

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/types"

	"github.com/varmigrate/varmigrate/exprlib"
	"github.com/varmigrate/varmigrate/internal/lang/jinja"
	"github.com/varmigrate/varmigrate/internal/lang/pongo2"
)

// Libraries names the libraries that an expression can be run with.
var Libraries = []string{"none", "govaluate", "govaluate-casbin", "jinja", "pongo2"}

// Expression evaluates text and returns its value as JSON. vars is a JSON object, or empty.
func Expression(library, text string, vars []byte) (json.RawMessage, error) {
	variables, err := readVariables(vars)
	if err != nil {
		return nil, err
	}
	var value any
	switch library {
	case "jinja":
		value, err = jinja.Evaluate(text, variables)
	case "govaluate":
		value, err = asRule(text, variables)
	case "govaluate-casbin":
		value, err = asRule(text, variables, exprlib.Casbin())
	default:
		value, err = onGoValues(library, text, variables)
	}
	if err != nil {
		return nil, err
	}
	encoded, err := jinja.ToJSON(value)
	if err == nil && !json.Valid([]byte(encoded)) {
		err = fmt.Errorf("the value %s cannot be written as JSON", encoded)
	}
	return json.RawMessage(encoded), err
}

func readVariables(vars []byte) (*jinja.Mapping, error) {
	if text := strings.TrimSpace(string(vars)); text == "" || text == "null" {
		return jinja.NewMapping(), nil
	}
	value, err := jinja.FromJSON(string(vars))
	if err != nil {
		return nil, fmt.Errorf("the variables are %w", err)
	}
	variables, ok := value.(*jinja.Mapping)
	if !ok {
		return nil, errors.New("the variables must be a JSON object")
	}
	return variables, nil
}

func asRule(text string, variables *jinja.Mapping, options ...exprlib.RuleOption) (any, error) {
	rule, err := exprlib.CompileGovaluate(text, options...)
	if err != nil {
		return nil, err
	}
	value, err := rule.Evaluate(jinja.ToGo(variables).(map[string]any))
	if err != nil {
		return nil, err
	}
	return jinja.FromGo(value), nil
}

func onGoValues(library, text string, variables *jinja.Mapping) (any, error) {
	env := jinja.ToGo(variables).(map[string]any)
	if library == "pongo2" && pongo2.IsTemplate(text) {
		return renderPongo2(text, env)
	}
	// The names are declared so that they hide builtins, but not their types, which another run could change.
	declared := types.Map{}
	for name := range env {
		declared[name] = types.Any
	}
	options := []expr.Option{expr.Env(declared), expr.AllowUndefinedVariables()}
	if library == "pongo2" {
		options = append(options, exprlib.Pongo2())
	}
	program, err := expr.Compile(text, options...)
	if err != nil {
		return nil, err
	}
	value, err := expr.Run(program, env)
	if err != nil {
		return nil, err
	}
	if library == "pongo2" {
		return exprlib.Pongo2String(value), nil
	}
	return jinja.FromGo(value), nil
}

func renderPongo2(text string, variables map[string]any) (string, error) {
	set, err := pongo2.SetWithoutFiles()
	if err != nil {
		return "", err
	}
	tags, err := pongo2.Tags(text)
	if err != nil {
		return "", err
	}
	for _, tag := range tags {
		if !tag.Translated && len(tag.Expressions) > 0 {
			return "", fmt.Errorf("%s is not expr; translate the template first", tag.In(text))
		}
	}
	template, err := exprlib.Pongo2Template(set, text)
	if err != nil {
		return "", err
	}
	return template.Execute(variables)
}
