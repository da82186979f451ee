package passes

import (
	"github.com/expr-lang/expr/builtin"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/argo"
	"github.com/varmigrate/varmigrate/internal/argo/engine"
	"github.com/varmigrate/varmigrate/internal/pass"
	"github.com/varmigrate/varmigrate/parse/legacy"
	"github.com/varmigrate/varmigrate/rewrite/toexpr"
)

// TranslateFasttemplate joins a text's parts with +. One of Argo's variables is read as Argo offers it to
// expressions. Any other tag is a key of the environment, spaces and all, and prints nothing if it is missing.
//
//	Hi {{name}}                  "Hi " + (name ?? "")
//	{{inputs.parameters.a-b}}    inputs.parameters['a-b']
func TranslateFasttemplate(text string, options pass.Options) (pass.Translation, error) {
	template, err := legacy.ParseTemplate(text)
	if err != nil {
		return pass.Translation{}, err
	}
	var sum ast.Node = &ast.String{}
	var style toexpr.Style
	var doubt *pass.Refusal
	var variables []engine.Variable
	for i, part := range template.Parts {
		var next ast.Node
		switch part := part.(type) {
		case *ast.Text:
			next = &ast.String{Value: part.Value}
		case *ast.Tag:
			if argo.IsExpression(part) {
				return pass.Translation{}, &pass.SkipError{Reason: "the text already has an expr tag: " + part.In(text)}
			}
			variable := engine.Variable{Names: []string{part.Body}, Probes: textProbes}
			next = binary(ast.Coalesce, environmentKey(part.Body), &ast.String{})
			if len(template.Parts) > 1 {
				next = &ast.Paren{X: next}
			}
			if v, obstacle := resolve(argo.Anywhere(), part); v.Inexpressible {
				return pass.Translation{}, &pass.SkipError{Reason: obstacle.String()}
			} else if obstacle == nil {
				next = read(v.Path)
				style = argoStyle
				variable.Names = []string{part.Body, v.Name, v.Path}
				if v.Obstacle != "" {
					doubt = pass.Refuse(v.Obstacle)
				}
			}
			variables = append(variables, variable)
		}
		if i > 0 {
			next = binary(ast.Add, sum, next)
		}
		sum = next
	}
	translation := pass.Translation{Text: toexpr.Print(sum, style), Library: pass.NoLibrary}
	if failed := pass.RefuseDifference(engine.CompareTemplate(text, translation.Text, variables)); failed != nil {
		return pass.Translation{}, &pass.SkipError{Reason: failed.String()}
	}
	if doubt != nil && !options.Unsafe {
		return pass.Translation{}, &pass.SkipError{Reason: doubt.String(), Suggestion: translation.Text}
	}
	return translation, nil
}

// environmentKey reads a variable whatever its name.
func environmentKey(name string) ast.Node {
	if _, taken := builtin.Index[name]; toexpr.IsName(name) && !taken {
		return &ast.Name{Name: name}
	}
	return &ast.Index{X: &ast.Name{Name: "$env"}, Key: &ast.String{Value: name}}
}
