package jinja

func init() {
	filters.add(
		table{"default": defaultFilter, "d": defaultFilter, "mandatory": mandatoryFilter, "ternary": ternaryFilter},
	)
	tests.add(table{"defined": definedTest(true), "undefined": definedTest(false)})
	globals.add(table{"undef": func(c *Call) any {
		if hint := c.Arg(0, "hint", nil); hint != nil && mustString(hint) != "" {
			return undefined("%s", hint)
		}
		return undefined("a mandatory variable has not been given a value")
	}})
}

// isMissing reports whether v is the one kind of undefined value that default catches.
func isMissing(v any) bool {
	u, ok := v.(*Undefined)
	return ok && !u.broken && !u.omitted
}

func defaultFilter(c *Call) any {
	fallback := c.Arg(0, "default_value", "")
	ifFalse, ok := c.Arg(1, "boolean", false).(bool)
	if !ok {
		fail("the argument 'boolean' must be true or false")
	}
	if isMissing(c.Value) || ifFalse && !Truth(c.Value) {
		return fallback
	}
	return c.Value
}

func mandatoryFilter(c *Call) any {
	message := c.Arg(0, "msg", nil)
	if isMissing(c.Value) {
		if message == nil {
			message = c.Value.(*Undefined).Reason
		}
		fail("%s", Str(message))
	}
	return c.Value
}

func ternaryFilter(c *Call) any {
	yes := c.required(0, "true_val")
	no := c.required(1, "false_val")
	neither := c.Arg(2, "none_val", nil)
	switch {
	case c.Value == nil && neither != nil:
		return neither
	case Truth(c.Value):
		return yes
	default:
		return no
	}
}

func definedTest(want bool) Callable {
	return func(c *Call) any {
		u, missing := c.Value.(*Undefined)
		if missing && u.broken {
			return u
		}
		return missing != want
	}
}

// definedItems is [Items] as most filters see it: reading an undefined element of a list ends the filter with that as
// its result.
func definedItems(v any) []any {
	items := Items(v)
	if _, ok := v.(*List); ok {
		mustAllBeDefined(items)
	}
	return items
}

func mustAllBeDefined(items []any) {
	for _, element := range items {
		mustBeDefined(element)
	}
}

// isUndefined reports whether v is undefined or broken, and so passes through whatever is applied to it.
func isUndefined(v any) bool {
	u, ok := v.(*Undefined)
	return ok && !u.omitted
}
