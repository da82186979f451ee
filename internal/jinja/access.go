package jinja

import "strings"

// Attribute is Jinja's v.name: a method if the type has one by that name, and otherwise the item.
func Attribute(v any, name string) any {
	if method, ok := boundMethod(v, name); ok {
		return method
	}
	return item(v, name)
}

// Item is Jinja's v[key]: the item if there is one, and otherwise a method by that name.
func Item(v, key any) any {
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
	method, ok := methods[TypeName(v)][name]
	return func(c *Call) any {
		c.Value = v
		return method(c)
	}, ok
}

func item(v, key any) any {
	if u, ok := v.(*Undefined); ok {
		if u.Omitted {
			fail("%s", u.Reason)
		}
		return u
	}
	switch v := v.(type) {
	case *Mapping:
		switch Defined(key).(type) {
		case *List, *Mapping, *Undefined:
		default:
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
	if u, ok := key.(*Undefined); ok {
		return u
	}
	return undefined("object of type '%s' has no attribute %s", TypeName(v), Repr(key))
}

// sliceOf is Python's v[from:to:step].
func sliceOf(v, from, to, step any) any {
	if u, ok := v.(*Undefined); ok && !u.Omitted {
		return u
	}
	if _, ok := sequence(v); !ok && TypeName(v) != "str" {
		fail("'%s' object cannot be sliced", TypeName(v))
	}
	items, stride := Items(v), 1
	if step != nil {
		if stride = mustInt(step); stride == 0 {
			fail("slice step cannot be zero")
		}
	}
	first, last := 0, len(items)
	if stride < 0 {
		first, last = len(items)-1, -1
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
	stride = max(-len(items)-1, min(stride, len(items)+1))
	for i, end := bound(from, first), bound(to, last); stride > 0 && i < end || stride < 0 && i > end; i += stride {
		picked = append(picked, items[i])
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
