package rule

import (
	"regexp"
	"slices"

	"github.com/expr-lang/expr/file"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/govaluate"
)

// A step evaluates one part of a rule.
type step func(input) (value, error)

// A compiler makes steps of the tree that a [reader] gave. Like govaluate, a step evaluates its operands before it
// checks their types, so that the host is asked for the same names even on the way to an error.
type compiler struct {
	Options
	source file.Source
}

func (c compiler) compile(n ast.Node) step {
	if v, ok := literal(n); ok {
		return constant(v)
	}
	switch n := n.(type) {
	case *ast.Name:
		return variable(n.Name)
	case *ast.Member:
		return accessor(govaluate.PathOf(n), constant(value{}))
	case *ast.Call:
		return c.call(n)
	case *ast.List:
		return c.list(n.Items, false)
	case *ast.Tuple:
		return c.list(n.Items, true)
	case *ast.Unary:
		return prefix(prefixOperators[n.Op], c.compile(n.X))
	case *ast.Binary:
		return c.binary(n)
	default:
		return c.byExpr(n.(*exprPart))
	}
}

func literal(n ast.Node) (value, bool) {
	switch n := n.(type) {
	case *ast.Nil:
		return value{}, true
	case *ast.Bool:
		return truth(n.Value), true
	case *ast.Float:
		return number(n.Value), true
	case *ast.String:
		return value{other: n.Value}, true
	default:
		return value{}, false
	}
}

func constant(v value) step {
	return func(input) (value, error) { return v, nil }
}

func variable(name string) step {
	return func(in input) (value, error) {
		found, err := in.get(name)
		return widened(found), err
	}
}

func prefix(apply func(value) (value, error), operand step) step {
	return func(in input) (value, error) {
		x, err := operand(in)
		if err != nil {
			return value{}, err
		}
		return apply(x)
	}
}

func (c compiler) binary(n *ast.Binary) step {
	left := c.compile(n.Left)
	switch n.Op {
	case ast.And:
		return logic("&&", false, left, c.compile(n.Right))
	case ast.Or:
		return logic("||", true, left, c.compile(n.Right))
	case ast.Then:
		return then(left, c.compile(n.Right))
	case ast.Coalesce:
		return coalesce(left, c.compile(n.Right))
	}
	apply := operators[n.Op]
	if n.Op == ast.In {
		apply = membership(c.Casbin)
	}
	if fixed, ok := fixedOperand(n); ok {
		return func(in input) (value, error) {
			a, err := left(in)
			if err != nil {
				return value{}, err
			}
			return apply(a, fixed)
		}
	}
	right := c.compile(n.Right)
	return func(in input) (value, error) {
		a, err := left(in)
		if err != nil {
			return value{}, err
		}
		b, err := right(in)
		if err != nil {
			return value{}, err
		}
		return apply(a, b)
	}
}

// fixedOperand works out a right operand that is the same on every run. No operator hands it on, so runs can share it.
func fixedOperand(n *ast.Binary) (value, bool) {
	switch right := n.Right.(type) {
	case *ast.String:
		if n.Op == ast.Matches {
			pattern, err := regexp.Compile(right.Value)
			if err != nil {
				panic(&file.Error{Location: file.Location{From: right.Start, To: right.End}, Message: err.Error()})
			}
			return value{other: pattern}, true
		}
	case *ast.Tuple:
		var items []any
		for _, item := range right.Items {
			v, ok := literal(item)
			if !ok {
				return value{}, false
			}
			items = append(items, v.boxed())
		}
		return value{other: items}, true
	}
	return literal(n.Right)
}

// logic gives && or ||. decisive is the value of the left operand that is also the result.
func logic(symbol string, decisive bool, left, right step) step {
	return func(in input) (value, error) {
		a, err := left(in)
		if err != nil {
			return value{}, err
		}
		first, leftIsBool := a.other.(bool)
		if leftIsBool && first == decisive {
			return a, nil
		}
		b, err := right(in)
		if err != nil {
			return value{}, err
		}
		if _, rightIsBool := b.other.(bool); !leftIsBool || !rightIsBool {
			return value{}, wrongTypes(symbol, "two bools", a, b)
		}
		return b, nil
	}
}

func then(condition, result step) step {
	return func(in input) (value, error) {
		c, err := condition(in)
		holds, isBool := c.other.(bool)
		if err != nil || isBool && !holds {
			return value{}, err
		}
		x, err := result(in)
		if err == nil && !isBool {
			err = wrongType("?", "a bool", c)
		}
		return x, err
	}
}

func coalesce(left, right step) step {
	return func(in input) (value, error) {
		a, err := left(in)
		if err != nil || !a.isNil() {
			return a, err
		}
		return right(in)
	}
}

// list makes a []any. With appends it is govaluate's comma, which adds to a list in first place.
func (c compiler) list(items []ast.Node, appends bool) step {
	var steps []step
	for _, item := range items {
		steps = append(steps, c.compile(item))
	}
	return func(in input) (value, error) {
		list := make([]any, len(steps))
		for i, item := range steps {
			v, err := item(in)
			if err != nil {
				return value{}, err
			}
			list[i] = v.boxed()
		}
		if appends {
			if first, ok := list[0].([]any); ok {
				list = slices.Concat(first, list[1:])
			}
		}
		return value{other: list}, nil
	}
}

// call evaluates the arguments as one value, as govaluate does.
func (c compiler) call(n *ast.Call) step {
	var argument step
	switch len(n.Args) {
	case 0:
		argument = constant(value{})
	case 1:
		argument = c.compile(n.Args[0])
	default:
		argument = c.list(n.Args, true)
	}
	path := govaluate.PathOf(n.Func)
	if len(path) > 1 {
		return accessor(path, argument)
	}
	function := c.Functions[path[0]]
	return func(in input) (value, error) {
		given, err := argument(in)
		if err != nil {
			return value{}, err
		}
		result, err := function(spread(given)...)
		return asGiven(result), err
	}
}

// spread gives the items of a list, and nothing for nil.
func spread(argument value) []any {
	if argument.isNil() {
		return nil
	}
	if items, ok := argument.other.([]any); ok {
		return items
	}
	return []any{argument.boxed()}
}
