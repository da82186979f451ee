package jinja

import "strings"

// attributeOf is Jinja's v.name: a method if the type has one by that name, and otherwise the item.
func attributeOf(v any, name string) any {
	if method, ok := boundMethod(v, name); ok {
		return method
	}
	return item(v, name)
}

// itemOrMethod is Jinja's v[key]: the item if there is one, and otherwise a method by that name.
func itemOrMethod(v, key any) any {
	found := item(v, key)
	if name, named := key.(string); named && !hasKey(v, name) {
		if method, ok := boundMethod(v, name); ok {
			return method
		}
	}
	return found
}

func hasKey(v any, name string) bool {
	mapping, ok := v.(*Mapping)
	return ok && mapping.Has(name)
}

func boundMethod(v any, name string) (Callable, bool) {
	if mapping, ok := v.(*Mapping); ok && mapping.isObject {
		return nil, false
	}
	method, ok := methods[TypeName(v)][name]
	return func(c *Call) any {
		c.Value = v
		return method(c)
	}, ok
}

func item(v, key any) any {
	if u, ok := v.(*Undefined); ok {
		if u.omitted {
			fail("%s", u.Reason)
		}
		return u
	}
	switch v := v.(type) {
	case *Mapping:
		if isHashable(mustBeDefined(key)) {
			if value, ok := v.Get(key); ok {
				return value
			}
		}
	case string, *List, Tuple:
		items := Items(v)
		if at, ok := asInt(key); ok && -len(items) <= at && at < len(items) {
			return items[(at+len(items))%len(items)]
		}
	}
	switch key := key.(type) {
	case *Undefined:
		return key
	case string:
		if member, ok := dataAttribute(v, key); ok {
			return member
		}
	}
	return undefined("object of type '%s' has no attribute %s", TypeName(v), Repr(key))
}

// dataAttribute reads the few attributes of Python's types that are not methods.
func dataAttribute(v any, name string) (any, bool) {
	if at, ok := v.(timestamp); ok {
		return at.attribute(name)
	}
	var all map[string]any
	whole, isWhole := asInt(v)
	switch kind := TypeName(v); {
	case isWhole:
		all = map[string]any{"real": whole, "imag": 0, "numerator": whole, "denominator": 1}
	case kind == "float":
		all = map[string]any{"real": v, "imag": 0.0}
	case kind == "range":
		bounds := v.(*List).bounds
		all = map[string]any{"start": bounds.start, "stop": bounds.stop, "step": bounds.step}
	case isGroup(v):
		all = map[string]any{"grouper": v.(Tuple)[0], "list": v.(Tuple)[1]}
	}
	member, ok := all[name]
	return member, ok
}

// sliceOf is Python's v[from:to:step].
func sliceOf(v, from, to, step any) any {
	if isUndefined(v) {
		return v
	}
	if _, ok := sequence(v); !ok && TypeName(v) != "str" {
		fail("'%s' object cannot be sliced", TypeName(v))
	}
	items := Items(v)
	stride := 1
	if step != nil {
		stride = mustInt(step)
		if stride == 0 {
			fail("slice step cannot be zero")
		}
	}
	first := 0
	last := len(items)
	if stride < 0 {
		first = len(items) - 1
		last = -1
	}
	bound := func(given any, fallback int) int {
		if given == nil {
			return fallback
		}
		at := mustInt(given)
		if at < 0 {
			at += len(items)
		}
		return max(min(first, last), min(at, max(first, last)))
	}
	var picked []any
	start := bound(from, first)
	end := bound(to, last)
	hop := max(-len(items)-1, min(stride, len(items)+1))
	for i := start; hop > 0 && i < end || hop < 0 && i > end; i += hop {
		picked = append(picked, items[i])
	}
	if list, ok := v.(*List); ok && list.bounds != nil {
		return &List{Items: picked, bounds: list.bounds.cut(start, end, stride)}
	}
	switch v.(type) {
	case string:
		var text strings.Builder
		for _, character := range picked {
			text.WriteString(character.(string))
		}
		return text.String()
	case Tuple:
		return Tuple(picked)
	default:
		return NewList(picked...)
	}
}
