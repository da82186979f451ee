package rule

import (
	"errors"

	"github.com/expr-lang/expr"
	exprast "github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/checker"
	exprcompiler "github.com/expr-lang/expr/compiler"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/govaluate"
)

// An exprPart is one that govaluate has no words for, such as len(x) > 1. People write those after the migration.
// expr runs it, on the parameters as they are given.
type exprPart struct {
	ast.Span
	node exprast.Node
}

// eachName visits the names that the host must supply, in order.
func (p *exprPart) eachName(visit func(n *exprast.Node, name string, called bool)) {
	callees := map[exprast.Node]bool{}
	declared := map[string]bool{}
	walk(&p.node, func(n *exprast.Node) {
		switch n := (*n).(type) {
		case *exprast.CallNode:
			callees[n.Callee] = true
		case *exprast.VariableDeclaratorNode:
			declared[n.Name] = true
		}
	})
	walk(&p.node, func(n *exprast.Node) {
		_, isBare := (*n).(*exprast.IdentifierNode)
		if name, ok := variableName(*n); ok && (!isBare || !declared[name]) {
			visit(n, name, callees[*n])
		}
	})
}

func (p *exprPart) variables() (names []string) {
	p.eachName(func(_ *exprast.Node, name string, called bool) {
		if !called {
			names = append(names, name)
		}
	})
	return names
}

// getParameter names the function that stands for each variable. No expression can spell it.
const getParameter = "get parameter"

// readParameters makes the part ask for each parameter when it comes to it.
func (p *exprPart) readParameters(config *conf.Config) {
	expr.Function(getParameter, func(args ...any) (any, error) { return args[0].(input).get(args[1].(string)) })(config)
	asking := map[exprast.Node]bool{} // the uses of $env that only pass it to getParameter
	p.eachName(func(n *exprast.Node, name string, called bool) {
		switch {
		case called && config.Functions[name] == nil:
			refuse(*n, "there is no function %s", name)
		case called:
			exprast.Patch(n, &exprast.IdentifierNode{Value: name})
		default:
			exprast.Patch(n, &exprast.CallNode{
				Callee:    &exprast.IdentifierNode{Value: getParameter},
				Arguments: []exprast.Node{&exprast.IdentifierNode{Value: environment}, &exprast.StringNode{Value: name}},
			})
		}
	})
	walk(&p.node, func(n *exprast.Node) {
		if name, args := callOf(*n); name == getParameter {
			asking[args[0]] = true
		}
	})
	walk(&p.node, func(n *exprast.Node) {
		if name, ok := (*n).(*exprast.IdentifierNode); ok && name.Value == environment && !asking[name] {
			refuse(name, `$env must have a name written after it, as in $env["a-b"]`)
		}
	})
}

func (c compiler) byExpr(p *exprPart) step {
	config := conf.CreateNew()
	govaluate.Library()(config)
	for name, function := range c.Functions {
		if function != nil {
			expr.Function(name, govaluate.Function(function))(config)
		}
	}
	p.readParameters(config)
	for _, patch := range config.Visitors {
		exprast.Walk(&p.node, patch)
	}
	tree := &parser.Tree{Node: p.node, Source: c.source}
	_, err := checker.Check(tree, config)
	p.mustCompile(err)
	program, err := exprcompiler.Compile(tree, config)
	p.mustCompile(err)
	return func(in input) (value, error) {
		result, err := expr.Run(program, in)
		return widened(result), err
	}
}

func (p *exprPart) mustCompile(err error) {
	if placed, ok := errors.AsType[*file.Error](err); ok {
		panic(&file.Error{Location: placed.Location, Message: placed.Message})
	}
	if err != nil {
		refuse(p.node, "%v", err)
	}
}
