package jinja

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// FromGo copies a Go value into this package's values. A map's keys are sorted, and a struct is a mapping of its
// exported fields.
func FromGo(v any) any { return fromGo(v, 0) }

func fromGo(v any, depth int) any {
	checkDepth(depth)
	switch v := v.(type) {
	case nil, bool, int, float64, string, *List, Tuple, *Undefined, Callable:
		return v
	case *Mapping:
		copied := &Mapping{}
		for key, value := range v.All() {
			copied.Set(fromGo(key, depth+1), fromGo(value, depth+1))
		}
		return copied
	case func(...any) (any, error):
		return FromGoFunction(v)
	}
	return fromReflected(reflect.ValueOf(v), depth)
}

func fromReflected(v reflect.Value, depth int) any {
	switch kind := v.Kind(); {
	case v.CanInt():
		return int(v.Int())
	case v.CanUint() && v.Uint() < 1<<63:
		return int(v.Uint())
	case v.CanFloat():
		return v.Float()
	case kind == reflect.Bool:
		return v.Bool()
	case kind == reflect.String:
		return v.String()
	case kind == reflect.Pointer && v.IsNil():
		return nil
	case kind == reflect.Pointer:
		return fromGo(v.Elem().Interface(), depth+1)
	case kind == reflect.Slice || kind == reflect.Array:
		list := &List{Items: make([]any, v.Len())}
		for i := range list.Items {
			list.Items[i] = fromGo(v.Index(i).Interface(), depth+1)
		}
		return list
	case kind == reflect.Map:
		keys := v.MapKeys()
		mapping := &Mapping{}
		slices.SortFunc(keys, func(a, b reflect.Value) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
		for _, key := range keys {
			mapping.Set(fromGo(key.Interface(), depth+1), fromGo(v.MapIndex(key).Interface(), depth+1))
		}
		return mapping
	case kind == reflect.Struct && slices.ContainsFunc(reflect.VisibleFields(v.Type()), reflect.StructField.IsExported):
		mapping := &Mapping{}
		for field, value := range v.Fields() {
			if field.IsExported() {
				mapping.Set(
					cmp.Or(strings.Split(field.Tag.Get("expr"), ",")[0], field.Name),
					fromGo(value.Interface(), depth+1),
				)
			}
		}
		return mapping
	default:
		return v.Interface()
	}
}

// FromGoFunction wraps a host's function. It is given Go values, and keyword arguments as one last *[Mapping].
func FromGoFunction(function func(...any) (any, error)) Callable {
	return func(c *Call) any {
		var args []any
		for _, arg := range c.Rest(0) {
			args = append(args, toOrdered(arg))
		}
		if named := c.RestNamed(); named.Len() > 0 {
			args = append(args, toOrdered(named))
		}
		result, err := function(args...)
		if err != nil {
			fail("%v", err)
		}
		return FromGo(result)
	}
}

// ToGo copies a value into []any and map[string]any, which is what expr's own functions take.
func ToGo(v any) any {
	return convert(v, 0, func(m *Mapping) any {
		plain := make(map[string]any, m.Len())
		for key, value := range m.All() {
			plain[Str(key)] = value
		}
		return plain
	})
}

// toOrdered is ToGo but for mappings, which keep their order.
func toOrdered(v any) any { return convert(v, 0, func(m *Mapping) any { return m }) }

// convert copies a value, with lists as []any and with each mapping passed through finish.
func convert(v any, depth int, finish func(*Mapping) any) any {
	checkDepth(depth)
	switch v := v.(type) {
	case *Undefined:
		panic(v)
	case Callable:
		fail("the result is a function; call it")
	case *Mapping:
		copied := &Mapping{}
		for key, value := range v.All() {
			copied.Set(key, convert(value, depth+1, finish))
		}
		return finish(copied)
	}
	items, ok := sequence(v)
	if !ok {
		return v
	}
	copied := make([]any, len(items))
	for i, item := range items {
		copied[i] = convert(item, depth+1, finish)
	}
	return copied
}

// goVariables copies each variable when it is first read, so that append and its kin never touch the caller's data.
type goVariables struct {
	given  map[string]any
	copied map[string]any
}

func (g goVariables) Lookup(name string) (any, bool) {
	value, ok := g.copied[name]
	if !ok {
		if value, ok = g.given[name]; ok {
			value = FromGo(value)
			g.copied[name] = value
		}
	}
	return value, ok
}

func variablesOf(env any) Variables {
	if given, ok := env.(map[string]any); ok || env == nil {
		return goVariables{given: given, copied: map[string]any{}}
	}
	return mustMapping(FromGo(env))
}

// MarshalJSON writes the mapping with its keys in order.
func (m *Mapping) MarshalJSON() ([]byte, error) {
	text, err := ToJSON(FromGo(m))
	return []byte(text), err
}

// UnmarshalJSON reads an object and keeps the order of its keys, at every depth.
func (m *Mapping) UnmarshalJSON(data []byte) error {
	value, err := FromJSON(string(data))
	if err != nil {
		return err
	}
	return Catch(func() { *m = *toOrdered(mustMapping(value)).(*Mapping) })
}
