// Package rule runs translations from govaluate with govaluate's own meaning of every value and operator.
//
// expr's parser reads the text. What a translation says to get that meaning from stock expr is then put back as the
// operator that it stood for, and the tree becomes closures. A part that no translation holds is left to expr.
package rule

import (
	"fmt"
	"slices"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"github.com/varmigrate/varmigrate/ast"
)

// A Function is one of the host's.
type Function = func(arguments ...any) (any, error)

// Parameters gives the values of names.
type Parameters interface {
	Get(name string) (any, error)
}

// Options say what a rule was written for.
type Options struct {
	Functions map[string]Function
	// Casbin chooses the fork's meaning of in.
	Casbin bool
}

// A Rule is compiled. It never changes, so it is safe for concurrent use.
type Rule struct {
	run       step
	variables []string
}

// Compile compiles a translation in either form, or any other expr.
func Compile(text string, options Options) (rule *Rule, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *file.Error:
			err = cause.Bind(file.NewSource(text))
		default: // a text from the host's users must not stop the host
			err = fmt.Errorf("the rule cannot be compiled: %v", cause)
		}
	}()
	tree, err := parse(text, options.Functions)
	if err != nil {
		return nil, err
	}
	root := newReader(tree.Node, options).read(tree.Node, anywhere)
	variables := variablesOf(root) // before the parts that expr runs are patched
	c := compiler{Options: options, source: tree.Source}
	return &Rule{run: c.compile(root), variables: variables}, nil
}

// parse lets the host's functions hide expr's, some of which have a syntax of their own.
func parse(text string, functions map[string]Function) (*parser.Tree, error) {
	config := &conf.Config{Functions: conf.FunctionsTable{}, MaxNodes: conf.DefaultMaxNodes}
	for name, function := range functions {
		if _, hides := builtin.Index[name]; hides && function != nil {
			expr.Function(name, function)(config)
		}
	}
	tree, err := parser.ParseWithConfig(text, config)
	if err != nil && functions["any"] != nil {
		// The translation of a rule that does not call the host's any may call expr's.
		delete(config.Functions, "any")
		if tree, other := parser.ParseWithConfig(text, config); other == nil {
			return tree, nil
		}
	}
	return tree, err
}

// variablesOf lists names as govaluate does: each time that one is written, but not before a dot.
func variablesOf(root ast.Node) (names []string) {
	var visit func(ast.Node) bool
	visit = func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Name:
			names = append(names, n.Name)
		case *exprPart:
			names = append(names, n.variables()...)
		case *ast.Member:
			return false
		case *ast.Call:
			for _, arg := range n.Args {
				ast.Walk(arg, visit)
			}
			return false
		}
		return true
	}
	ast.Walk(root, visit)
	return names
}

// Vars lists the variables.
func (r *Rule) Vars() []string { return slices.Clone(r.variables) }

// Evaluate runs the rule on a map.
func (r *Rule) Evaluate(values map[string]any) (any, error) { return r.evaluate(input{values: values}) }

// Eval runs the rule on parameters, which may be nil.
func (r *Rule) Eval(parameters Parameters) (any, error) {
	return r.evaluate(input{parameters: parameters})
}

func (r *Rule) evaluate(in input) (result any, err error) {
	// The host's code may panic, and so do reflection and == on values that do not allow them.
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case error:
			err = fmt.Errorf("the rule cannot be evaluated: %w", cause)
		default:
			err = fmt.Errorf("the rule cannot be evaluated: %v", cause)
		}
	}()
	v, err := r.run(in)
	if err != nil {
		return nil, err
	}
	return v.boxed(), nil
}

// An input is what one evaluation reads: parameters, or without those a map.
type input struct {
	values     map[string]any
	parameters Parameters
}

func (in input) get(name string) (any, error) {
	if in.parameters != nil {
		return in.parameters.Get(name)
	}
	found, ok := in.values[name]
	if !ok {
		return nil, fmt.Errorf("there is no parameter %q", name)
	}
	return found, nil
}
