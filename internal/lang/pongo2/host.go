package pongo2

import (
	"reflect"
	"slices"

	engine "github.com/flosch/pongo2/v6"
)

var valueType = reflect.TypeFor[*engine.Value]()

// String prints a value as pongo2 does with autoescape off.
func String(x any) string { return engine.AsValue(x).String() }

// value reads an operand. As in pongo2, a method that was named without brackets is called.
// It panics if the call fails, and expr turns that into the error of the run.
func value(x any) *engine.Value {
	if f := reflect.ValueOf(x); f.Kind() == reflect.Func {
		result, err := invoke(f, nil)
		if err != nil {
			panic(err)
		}
		x = result
	}
	if wrapped, ok := x.(*engine.Value); ok {
		return wrapped
	}
	return engine.AsValue(x)
}

// adapt lets expr call a function that takes or gives pongo2's own values.
func adapt(args ...any) (any, error) {
	f := reflect.ValueOf(args[0])
	if f.Kind() != reflect.Func || !usesValues(f.Type()) {
		return args[0], nil
	}
	return func(args ...any) (any, error) { return invoke(f, args) }, nil
}

func usesValues(f reflect.Type) bool {
	return slices.ContainsFunc(slices.AppendSeq(slices.Collect(f.Ins()), f.Outs()), func(t reflect.Type) bool {
		return t == valueType || t.Kind() == reflect.Slice && t.Elem() == valueType
	})
}

func invoke(f reflect.Value, args []any) (any, error) {
	result, err := invokeKeepingMark(f, args)
	if wrapped, ok := result.(*engine.Value); ok {
		return wrapped.Interface(), nil
	}
	return result, err
}

// invokeKeepingMark leaves a result in pongo2's own type, which says whether it is safe HTML.
func invokeKeepingMark(f reflect.Value, args []any) (any, error) {
	in := make([]reflect.Value, len(args))
	for i := range args {
		switch parameter(f.Type(), i) {
		case valueType:
			in[i] = reflect.ValueOf(engine.AsValue(args[i]))
		default:
			in[i] = reflect.ValueOf(args[i])
			if args[i] == nil {
				in[i] = reflect.ValueOf(&args[i]).Elem()
			}
		}
	}
	out := f.Call(in)
	if len(out) == 2 {
		if err, failed := out[1].Interface().(error); failed {
			return nil, err
		}
	}
	return out[0].Interface(), nil
}

// parameter returns the type of a function's i'th argument, or nil if it takes fewer.
func parameter(f reflect.Type, i int) reflect.Type {
	switch last := f.NumIn() - 1; {
	case f.IsVariadic() && i >= last:
		return f.In(last).Elem()
	case i <= last:
		return f.In(i)
	default:
		return nil
	}
}
