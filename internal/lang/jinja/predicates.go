package jinja

import (
	"slices"
	"strings"
)

func init() {
	filters.add(table{"type_debug": typeDebugFilter})
	tests.add(table{
		"none":    typeTest("NoneType"),
		"boolean": typeTest("bool"),
		"integer": typeTest("int"),
		"float":   typeTest("float"),
		"number":  typeTest("bool", "int", "float"),
		"string":  typeTest("str"),
		"mapping": typeTest("dict"),
		// The value of an inline if without an else has every method that these three look for.
		"sequence": typeTest("str", "list", "tuple", "dict", "range", "UndefinedMarker"),
		"iterable": typeTest("str", "list", "tuple", "dict", "range", "UndefinedMarker"),
		"callable": typeTest("function", "UndefinedMarker"),
		"true":     func(c *Call) any { return c.Value == true },
		"false":    func(c *Call) any { return c.Value == false },
		"sameas":   sameAsTest,
		"in":       func(c *Call) any { return contains(c.required(0, "seq"), c.Value) },
		"contains": func(c *Call) any { definedItems(c.Value); return contains(c.Value, c.required(0, "value")) },
		"truthy":   func(c *Call) any { return truthyTest(c) },
		"falsy":    func(c *Call) any { return !truthyTest(c) },
		"any":      func(c *Call) any { return slices.ContainsFunc(Items(c.Value), Truth) },
		"all": func(c *Call) any {
			return !slices.ContainsFunc(Items(c.Value), func(v any) bool { return !Truth(v) })
		},
	})
	for names, holds := range map[string]func(a, b any) bool{
		"== eq equalto":    equal,
		"!= ne":            func(a, b any) bool { return !equal(a, b) },
		"< lt lessthan":    func(a, b any) bool { return compare(a, b) == -1 },
		"<= le":            func(a, b any) bool { return compare(a, b) <= 0 },
		"> gt greaterthan": func(a, b any) bool { return compare(a, b) == 1 },
		">= ge":            func(a, b any) bool { order := compare(a, b); return order == 0 || order == 1 },
	} {
		for name := range strings.FieldsSeq(names) {
			tests[name] = func(c *Call) any { return holds(c.Value, c.required(0, "")) }
		}
	}
}

func typeTest(names ...string) Callable {
	return func(c *Call) any { return slices.Contains(names, TypeName(c.Value)) }
}

func typeDebugFilter(c *Call) any {
	u, _ := c.Value.(*Undefined)
	switch {
	case u != nil && u.broken:
		return "CapturedExceptionMarker"
	case u != nil && u.omitted:
		return "Undefined"
	case isGroup(c.Value):
		return "GroupTuple"
	case TypeName(c.Value) == "function":
		panic(limitError("type_debug cannot name the type of a function as Python would"))
	default:
		return TypeName(c.Value)
	}
}

func sameAsTest(c *Call) any {
	other := c.required(0, "other")
	if TypeName(c.Value) != TypeName(other) || !equal(c.Value, other) {
		return false
	}
	if _, boolean := other.(bool); !boolean && other != nil {
		panic(
			limitError(
				"whether two equal values are the same object depends on Python; use sameas only with none, true and false",
			),
		)
	}
	return true
}

func truthyTest(c *Call) bool {
	convert := Truth(c.Arg(0, "convert_bool", false))
	if text, ok := c.Value.(string); ok && convert {
		return text != "" &&
			!slices.Contains([]string{"n", "no", "off", "0", "false", "f"}, strings.ToLower(strings.TrimSpace(text)))
	}
	return Truth(c.Value)
}
