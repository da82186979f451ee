package pongo2

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/vm"
	engine "github.com/flosch/pongo2/v6"

	"github.com/varmigrate/varmigrate/ast"
	exprparser "github.com/varmigrate/varmigrate/parse/expr"
)

// hook names both a tag, which compiles a template's expressions, and the function that it defines to run them.
const hook = "varmigrate_expr"

// pongo2's table of tags has no lock, so it is safe to add to only before the program runs.
func init() {
	if err := engine.RegisterTag(hook, parsePrograms); err != nil {
		panic(err)
	}
}

// Template compiles a translated template. Each expression becomes a call, so that pongo2 itself still loops, binds
// names, trims and escapes.
func Template(set *engine.TemplateSet, text string) (*engine.Template, error) {
	tags, err := Tags(text)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(tags, func(tag Tag) bool { return tag.Translated }) {
		return set.FromString(text)
	}
	var sources, body strings.Builder
	var done, count int
	for _, tag := range tags {
		if tag.Keyword == "extends" { // pongo2 would run the blocks alone, without the hook
			return nil, ast.Errorf(text, tag.Span, "a template with translated tags cannot extend another")
		}
		if !tag.Translated {
			continue
		}
		body.WriteString(text[done:tag.SignAt])
		done = tag.SignAt + len("=")
		for _, span := range tag.Expressions {
			tree, err := exprparser.Parse(span.In(text))
			if err != nil {
				return nil, Relocate(err, text, span)
			}
			if name, ok := tree.(*ast.Name); ok && name.Name != "$env" {
				continue // pongo2 reads a bare name alike, and keeps its mark as safe HTML
			}
			fmt.Fprintf(&sources, ` "%x"`, span.In(text)) // pongo2's strings cannot hold every text
			fmt.Fprintf(&body, "%s %s(%d)", text[done:span.Start], hook, count)
			if tag.Keyword == "" && Calls(tree, "safe") {
				body.WriteString("|safe")
			}
			body.WriteString(" ")
			done = span.End
			count++
		}
	}
	// The empty string keeps the option TrimBlocks from taking a line break that starts the text.
	return set.FromString("{% " + hook + sources.String() + ` %}{{ "" }}` + body.String() + text[done:])
}

// Calls reports whether the last step of an expression in expr is a call of the function.
func Calls(tree ast.Node, function string) bool {
	switch n := ast.Unparen(tree).(type) {
	case *ast.Pipe:
		return Calls(n.Call, function)
	case *ast.Call:
		name, ok := n.Func.(*ast.Name)
		return ok && name.Name == function
	default:
		return false
	}
}

// Relocate gives a syntax error in a part of text its place in the whole.
func Relocate(err error, text string, part ast.Span) error {
	inner, ok := errors.AsType[*ast.SyntaxError](err)
	if !ok {
		return err
	}
	return ast.Errorf(text, ast.Span{Start: part.Start + inner.Start, End: part.Start + inner.End}, "%s", inner.Message)
}

type programs []*vm.Program

func parsePrograms(_ *engine.Parser, _ *engine.Token, arguments *engine.Parser) (engine.INodeTag, *engine.Error) {
	var all programs
	for i := range arguments.Count() {
		source, err := hex.DecodeString(arguments.Get(i).Val)
		if err != nil {
			return nil, arguments.Error(err.Error(), nil)
		}
		program, err := expr.Compile(string(source), Option(Settings{}))
		if err != nil {
			return nil, arguments.Error(err.Error(), nil)
		}
		all = append(all, program)
	}
	return all, nil
}

// Execute defines the function that the template's tags call.
func (p programs) Execute(context *engine.ExecutionContext, _ engine.TemplateWriter) *engine.Error {
	context.Private[hook] = p.run
	return nil
}

func (p programs) run(context *engine.ExecutionContext, index int) (*engine.Value, error) {
	variables := map[string]any{}
	maps.Copy(variables, context.Public)
	for name, bound := range context.Private {
		if wrapped, ok := bound.(*engine.Value); ok {
			bound = wrapped.Interface()
		}
		variables[name] = bound
	}
	out, err := expr.Run(p[index], variables)
	if method := reflect.ValueOf(out); method.Kind() == reflect.Func {
		out, err = invokeKeepingMark(method, nil)
	}
	if err != nil {
		return engine.AsValue(nil), err
	}
	if wrapped, ok := out.(*engine.Value); ok {
		return wrapped, nil
	}
	return engine.AsValue(out), nil
}

// SetWithoutFiles returns a set whose templates can read no file.
func SetWithoutFiles() (*engine.TemplateSet, error) {
	set := engine.NewSet("no files", noFiles{})
	for _, tag := range []string{"extends", "import", "include", "ssi"} {
		if err := set.BanTag(tag); err != nil {
			return nil, err
		}
	}
	return set, nil
}

type noFiles struct{}

func (noFiles) Abs(_, name string) string { return name }

func (noFiles) Get(string) (io.Reader, error) { return nil, errors.New("no file may be read here") }
