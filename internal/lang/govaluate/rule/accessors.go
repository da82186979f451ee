package rule

import (
	"fmt"
	"reflect"
	"strings"
)

// accessor follows a path such as user.Home.Floor. govaluate calls every method on the way, with or without brackets,
// and gives each the same arguments.
func accessor(path []string, argument step) step {
	return func(in input) (value, error) {
		given, err := argument(in)
		if err != nil {
			return value{}, err
		}
		current, err := in.get(path[0])
		if err != nil {
			return value{}, err
		}
		for i := 1; i < len(path); i++ {
			found, isMethod, err := member(current, path[i])
			if err != nil {
				return value{}, fmt.Errorf("%s: %w", strings.Join(path[:i+1], "."), err)
			}
			if !isMethod {
				current = found.Interface()
				continue
			}
			if current, err = callMethod(found, spread(given), path[:i+1]); err != nil {
				return value{}, err
			}
		}
		return widened(current), nil
	}
}

// member finds a field, a method or a key. Only casbin's fork reads keys, but the original has no result to keep there.
func member(owner any, name string) (found reflect.Value, isMethod bool, err error) {
	outer := reflect.ValueOf(owner)
	inner := reflect.Indirect(outer)
	switch inner.Kind() {
	case reflect.Struct:
		if field := inner.FieldByName(name); field.IsValid() && field.CanInterface() {
			return field, false, nil
		}
		if method := outer.MethodByName(name); method.IsValid() {
			return method, true, nil
		}
		return found, false, fmt.Errorf("%T exports no such field or method", owner)
	case reflect.Map:
		key := reflect.ValueOf(name)
		if key.Type().AssignableTo(inner.Type().Key()) {
			found = inner.MapIndex(key)
		}
		if !found.IsValid() {
			return found, false, fmt.Errorf("the %T has no such key", owner)
		}
		if held := reflect.ValueOf(found.Interface()); held.Kind() == reflect.Func {
			return held, true, nil
		}
		return found, false, nil
	case reflect.Invalid:
		return found, false, fmt.Errorf("nil has no field %s", name)
	default:
		return found, false, fmt.Errorf("%T is no struct or map", owner)
	}
}

// callMethod converts the arguments to the types that the method declares. The method's own error is given as it is.
func callMethod(method reflect.Value, arguments []any, path []string) (any, error) {
	signature := method.Type()
	refuse := func(format string, args ...any) (any, error) {
		return nil, fmt.Errorf("%s: %s", strings.Join(path, "."), fmt.Sprintf(format, args...))
	}
	if signature.NumIn() != len(arguments) {
		return refuse("a %s cannot take %d arguments", signature, len(arguments))
	}
	converted := make([]reflect.Value, len(arguments))
	for i, argument := range arguments {
		given := reflect.ValueOf(argument)
		wanted := signature.In(i)
		switch {
		case given.Kind() == wanted.Kind():
			converted[i] = given
		case argument != nil && given.CanConvert(wanted):
			converted[i] = given.Convert(wanted)
		default:
			return refuse("argument %d is %s, not %s", i+1, asGiven(argument).typeName(), wanted)
		}
	}
	results := method.Call(converted)
	if len(results) == 0 || len(results) > 2 {
		return refuse("a %s does not give one value, or a value and an error", signature)
	}
	if len(results) == 2 {
		if err, failed := results[1].Interface().(error); failed {
			return nil, err
		}
	}
	return results[0].Interface(), nil
}
