package govaluate

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/expr-lang/expr"
	exprast "github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/vm/runtime"
)

// The functions for operators have names that no expression can spell.
var library = []struct {
	name      string
	call      func(args ...any) (any, error)
	signature any
}{
	{"+", func(args ...any) (any, error) { return add(args[0], args[1]), nil }, new(func(any, any) any)},
	{"%", func(args ...any) (any, error) { return remainder(args[0], args[1]), nil }, new(func(any, any) any)},
	{"widen", func(args ...any) (any, error) { return widen(args[0]), nil }, new(func(any) any)},
	{"commaList", func(args ...any) (any, error) { return commaList(args), nil }, new(func(any, ...any) any)},
	{
		"invoke",
		func(args ...any) (any, error) { return invoke(args[0], arguments(args[1:])) },
		new(func(any, ...any) any),
	},
	{
		"identical",
		func(args ...any) (any, error) { return reflect.DeepEqual(widen(args[0]), widen(args[1])), nil },
		new(func(any, any) bool),
	},
	{
		"shiftLeft",
		func(args ...any) (any, error) { return float64(unsigned(args[0]) << unsigned(args[1])), nil },
		new(func(any, any) float64),
	},
	{
		"shiftRight",
		func(args ...any) (any, error) { return float64(unsigned(args[0]) >> unsigned(args[1])), nil },
		new(func(any, any) float64),
	},
}

// Library gives expr what translations need where stock expr cannot be exact.
func Library() expr.Option {
	return func(config *conf.Config) {
		for _, f := range library {
			expr.Function(f.name, f.call, f.signature)(config)
		}
		expr.Patch(operatorCalls{})(config)
	}
}

type operatorCalls struct{}

func (operatorCalls) Visit(node *exprast.Node) {
	if n, ok := (*node).(*exprast.BinaryNode); ok && (n.Operator == "+" || n.Operator == "%") {
		exprast.Patch(
			node,
			&exprast.CallNode{
				Callee:    &exprast.IdentifierNode{Value: n.Operator},
				Arguments: []exprast.Node{n.Left, n.Right},
			},
		)
	}
}

// widen converts what govaluate converts, which leaves out uint.
func widen(value any) any {
	switch value.(type) {
	case int, int8, int16, int32, int64, uint8, uint16, uint32, uint64, float32:
		return runtime.ToFloat64(value)
	default:
		return value
	}
}

func unsigned(value any) uint64 { return uint64(runtime.ToFloat64(value)) }

// pointee follows pointers, as expr does before an operator but not before a call.
func pointee(value any) any {
	if v := reflect.ValueOf(value); v.Kind() == reflect.Pointer && !v.IsNil() {
		return pointee(v.Elem().Interface())
	}
	return value
}

func add(a, b any) any {
	_, textA := pointee(a).(string)
	_, textB := pointee(b).(string)
	if textA != textB {
		return fmt.Sprintf("%v%v", widen(a), widen(b))
	}
	return runtime.Add(pointee(a), pointee(b))
}

func remainder(a, b any) any {
	a = pointee(a)
	b = pointee(b)
	x := runtime.ToFloat64(a)
	y := runtime.ToFloat64(b)
	if reflect.ValueOf(a).CanFloat() || reflect.ValueOf(b).CanFloat() || y == 0 {
		return math.Mod(x, y)
	}
	return runtime.Modulo(a, b)
}

func commaList(values []any) []any {
	var list []any
	if first, ok := values[0].([]any); ok {
		list = slices.Clone(first)
		values = values[1:]
	}
	for _, value := range values {
		list = append(list, widen(value))
	}
	return list
}

// arguments gives what govaluate would pass: floats for ints, the items of a first list, and nothing for a lone nil.
func arguments(values []any) []any {
	if len(values) == 0 || len(values) == 1 && values[0] == nil {
		return nil
	}
	return commaList(values)
}

// Function makes a function that was written for govaluate get the same arguments from expr.
func Function(f func(...any) (any, error)) func(...any) (any, error) {
	return func(values ...any) (any, error) { return f(arguments(values)...) }
}

// invoke calls a method with its arguments converted to the types that it declares.
func invoke(method any, args []any) (any, error) {
	f := reflect.ValueOf(method)
	if f.Kind() != reflect.Func {
		return widen(method), nil // govaluate ignores arguments after a field
	}
	if f.Type().NumIn() != len(args) || f.Type().NumOut() == 0 {
		return nil, fmt.Errorf("a method of type %s cannot give a value for %d arguments", f.Type(), len(args))
	}
	converted := make([]reflect.Value, len(args))
	for i, arg := range args {
		value := reflect.ValueOf(arg)
		want := f.Type().In(i)
		if arg == nil || !value.CanConvert(want) {
			return nil, fmt.Errorf("argument %d of the method is %T, not %s", i+1, arg, want)
		}
		converted[i] = value.Convert(want)
	}
	results := f.Call(converted)
	if err, failed := results[len(results)-1].Interface().(error); failed && len(results) == 2 {
		return nil, err
	}
	return widen(results[0].Interface()), nil
}
