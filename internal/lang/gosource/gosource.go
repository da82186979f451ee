// Package gosource finds the govaluate expressions that are written out in Go source.
package gosource

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"strconv"
	"strings"

	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
)

// A Literal is the string that is passed to one of govaluate's constructors.
type Literal struct {
	Text   string
	Offset int // in the file
	Casbin bool
}

var importPath = lazy.Regexp(
	`(?i)["` + "`" + `](github\.com/(Knetic|casbin)/govaluate|gopkg\.in/Knetic/govaluate\.v\d)["` + "`" + `]`,
)

// Literals returns those of a file, in order. Its error is a [*source.Error].
func Literals(file *source.File) ([]Literal, error) {
	if !strings.Contains(file.Text, "NewEvaluableExpression") || !importPath().MatchString(file.Text) {
		return nil, nil
	}
	parsed, err := parser.ParseFile(token.NewFileSet(), file.Path, file.Text, parser.SkipObjectResolution)
	if faults, ok := errors.AsType[scanner.ErrorList](err); ok {
		return nil, file.ErrorAt(faults[0].Pos.Offset, faults[0].Msg)
	}
	isCasbin := map[string]bool{} // by the name under which the package is imported
	for _, spec := range parsed.Imports {
		name := "govaluate"
		if spec.Name != nil {
			name = spec.Name.Name
		}
		if importPath().MatchString(spec.Path.Value) {
			isCasbin[name] = strings.Contains(spec.Path.Value, "casbin")
		}
	}
	var literals []Literal
	for n := range ast.Preorder(parsed) {
		call, ok := n.(*ast.CallExpr)
		if !ok || len(call.Args) == 0 {
			continue
		}
		qualifier, function := callee(call)
		casbin, imported := isCasbin[qualifier]
		if !imported || function != "NewEvaluableExpression" && function != "NewEvaluableExpressionWithFunctions" {
			continue
		}
		var text strings.Builder
		if writeConstant(&text, call.Args[0]) {
			literals = append(
				literals,
				Literal{Text: text.String(), Offset: int(call.Args[0].Pos() - parsed.FileStart), Casbin: casbin},
			)
		}
	}
	return literals, nil
}

// callee gives "." as the package of a bare name, which is what a dot import is called.
func callee(call *ast.CallExpr) (qualifier, function string) {
	switch f := call.Fun.(type) {
	case *ast.Ident:
		return ".", f.Name
	case *ast.SelectorExpr:
		if name, ok := f.X.(*ast.Ident); ok {
			return name.Name, f.Sel.Name
		}
	}
	return "", ""
}

// writeConstant writes the value of a string literal, or of several joined by +.
func writeConstant(text *strings.Builder, e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.BasicLit:
		value, err := strconv.Unquote(e.Value)
		text.WriteString(value)
		return err == nil && e.Kind == token.STRING
	case *ast.BinaryExpr:
		return e.Op == token.ADD && writeConstant(text, e.X) && writeConstant(text, e.Y)
	default:
		return false
	}
}
