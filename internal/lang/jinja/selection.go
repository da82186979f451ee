package jinja

import (
	"strconv"
	"strings"
)

func init() {
	filters.add(table{
		"map": mapFilter, "attr": attrFilter, "extract": extractFilter,
		"select": selectFilter(true, false), "reject": selectFilter(false, false),
		"selectattr": selectFilter(true, true), "rejectattr": selectFilter(false, true),
	})
}

// A memberPath is a filter's attribute argument, such as 'address.0.city', split into keys.
type memberPath []any

func attributePath(attribute any) memberPath {
	text, ok := attribute.(string)
	switch {
	case attribute == nil:
		return nil
	case !ok:
		return memberPath{attribute}
	}
	var path memberPath
	for part := range strings.SplitSeq(text, ".") {
		if index, err := strconv.ParseUint(part, 10, 63); err == nil {
			path = append(path, int(index))
		} else {
			path = append(path, part)
		}
	}
	return path
}

// in follows the path from v. A fallback other than nil replaces whatever is undefined on the way.
func (p memberPath) in(v, fallback any) any {
	for _, key := range p {
		v = itemOrMethod(v, key)
		if _, missing := v.(*Undefined); missing && fallback != nil {
			v = fallback
		}
	}
	return v
}

func (p memberPath) definedIn(v any) any { return mustBeDefined(p.in(v, nil)) }

// itemsOrNothing is what map and select visit. They take any false value, none included, as empty, and then ignore
// their arguments.
func itemsOrNothing(c *Call) []any {
	if !Truth(c.Value) {
		c.Rest(0)
		c.RestNamed()
		return nil
	}
	return Items(c.Value)
}

func mapFilter(c *Call) any {
	items := itemsOrNothing(c)
	mapped := make([]any, len(items))
	switch {
	case len(items) == 0:
	case len(c.Args) == 0:
		path := attributePath(c.required(-1, "attribute"))
		fallback := c.Arg(-1, "default", nil)
		for i, element := range items {
			mapped[i] = path.in(element, fallback)
		}
	default:
		name := mustString(c.required(0, ""))
		args := c.Rest(1)
		named := c.RestNamed()
		for i, element := range items {
			mapped[i] = c.filter(name, element, args, named)
		}
	}
	return NewList(mapped...)
}

func selectFilter(keep, byAttribute bool) Callable {
	return func(c *Call) any {
		items := itemsOrNothing(c)
		if len(items) == 0 {
			return NewList()
		}
		var path memberPath
		testAt := 0
		if byAttribute {
			path = attributePath(c.required(0, ""))
			testAt = 1
		}
		test := c.Rest(testAt)
		named := c.RestNamed()
		var kept []any
		for _, element := range items {
			verdict := path.in(element, nil)
			if len(test) > 0 {
				verdict = c.test(mustString(test[0]), verdict, test[1:], named)
			}
			if Truth(verdict) == keep {
				kept = append(kept, element)
			}
		}
		return NewList(kept...)
	}
}

// attrFilter never reads a key: a dictionary's only attributes are its methods.
func attrFilter(c *Call) any {
	name := mustString(c.required(0, "name"))
	if method, ok := boundMethod(c.Value, name); ok {
		return method
	}
	if member, ok := dataAttribute(c.Value, name); ok {
		return member
	}
	return undefined("object of type '%s' has no attribute %s", TypeName(c.Value), Repr(name))
}

func extractFilter(c *Call) any {
	container := c.required(0, "container")
	path := memberPath{c.Value}
	switch more := c.Arg(1, "morekeys", nil).(type) {
	case nil:
	case *List:
		path = append(path, definedItems(more)...)
	default:
		path = append(path, more)
	}
	return path.in(container, nil)
}
