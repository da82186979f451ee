package pongo2

import (
	"fmt"
	"reflect"

	"github.com/expr-lang/expr/vm/runtime"
)

func missing(args ...any) (any, error) { return args[0] == nil, nil }

// field is x.k.
func field(args ...any) (any, error) {
	x := value(args[0])
	if x.IsNil() {
		return nil, nil
	}
	if found, ok := inStock(runtime.Fetch, x.Interface(), args[1]); ok {
		return found, nil
	}
	if x.CanSlice() {
		return nil, fmt.Errorf("a %T has no field %v", x.Interface(), args[1])
	}
	return item(x.Interface(), args[1])
}

// subscript is x[k].
func subscript(args ...any) (any, error) {
	if found, ok := inStock(runtime.Fetch, args[0], args[1]); ok {
		return found, nil
	}
	return item(args...)
}

// item is pongo2's subscript, in which a negative position finds nothing.
func item(args ...any) (any, error) {
	x := reflect.Indirect(reflect.ValueOf(value(args[0]).Interface()))
	key := value(args[1])
	var found reflect.Value
	switch x.Kind() {
	case reflect.Invalid:
	case reflect.String, reflect.Array, reflect.Slice:
		if at := key.Integer(); 0 <= at && at < x.Len() {
			found = x.Index(at)
		}
	case reflect.Struct:
		found = x.FieldByName(key.String())
	case reflect.Map:
		if k := reflect.ValueOf(key.Interface()); k.IsValid() && k.Type().AssignableTo(x.Type().Key()) {
			found = x.MapIndex(k)
		}
	default:
		return nil, fmt.Errorf("cannot look %v up in a %s", key.Interface(), x.Type())
	}
	if !found.IsValid() {
		return nil, nil
	}
	return found.Interface(), nil
}
