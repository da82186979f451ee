// Package jinja is the run-time library of expressions that were translated from Jinja2. It follows ansible-core 2.20.
//
// A value is nil, a bool, int, float64 or string, a *[List], [Tuple] or *[Mapping], a [Callable], or an *[Undefined].
// As in Python, a failure unwinds: functions panic with an error, and the panic ends at the edge of the package.
package jinja

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"
)

// A List is held by pointer, because methods such as append change it in place.
type List struct {
	Items []any
	// Unordered marks a list that Ansible gives in the order of a Python set. The library itself never sets it.
	Unordered bool
	// bounds is nil unless this is a range.
	bounds *rangeBounds
}

// NewList returns a list of the items.
func NewList(items ...any) *List { return &List{Items: items} }

// A Tuple prints and formats differently from a list.
type Tuple []any

// A Callable is a macro, a bound method, or a function of the host.
type Callable func(c *Call) any

// An Undefined stands in for what has no value. It passes through filters, tests and member access, and fails anywhere
// else.
type Undefined struct {
	Reason string
	// broken is set if this is the failure of a filter, test or call. Ansible defers those too, but default does not
	// catch them.
	broken bool
	// omitted is set for an inline if without an else. That one is false and empty, and prints as nothing.
	omitted bool
}

// Error gives the reason, for an Undefined that was used and so ended the run.
func (u *Undefined) Error() string { return u.Reason }

func undefined(format string, args ...any) *Undefined {
	return &Undefined{Reason: fmt.Sprintf(format, args...)}
}

// mustBeDefined returns v, and fails if it is undefined.
func mustBeDefined(v any) any {
	if u, ok := v.(*Undefined); ok && !u.omitted {
		panic(u)
	}
	return v
}

// TypeName gives Python's name for the type of v.
func TypeName(v any) string {
	switch v := v.(type) {
	case nil:
		return "NoneType"
	case bool:
		return "bool"
	case int:
		return "int"
	case float64:
		return "float"
	case string:
		return "str"
	case *List:
		if v.bounds != nil {
			return "range"
		}
		return "list"
	case Tuple:
		return "tuple"
	case *Mapping:
		return "dict"
	case *Undefined:
		return "UndefinedMarker"
	case Callable:
		return "function"
	case timestamp:
		return v.typeName()
	default:
		return fmt.Sprintf("%T", v)
	}
}

// Truth is Python's bool(v).
func Truth(v any) bool {
	switch v := mustBeDefined(v).(type) {
	case nil, *Undefined:
		return false
	case bool:
		return v
	case int:
		return v != 0
	case float64:
		return v != 0
	case string:
		return v != ""
	case *List, Tuple, *Mapping:
		return lengthOf(v) > 0
	default:
		return true
	}
}

// lengthOf is Python's len(v).
func lengthOf(v any) int {
	switch v := mustBeDefined(v).(type) {
	case string:
		return utf8.RuneCountInString(v)
	case *Mapping:
		return v.Len()
	case *Undefined:
		return 0
	}
	items, ok := sequence(v)
	if !ok {
		fail("object of type '%s' has no len()", TypeName(v))
	}
	return len(items)
}

func sequence(v any) ([]any, bool) {
	switch v := v.(type) {
	case *List:
		return v.Items, true
	case Tuple:
		return v, true
	default:
		return nil, false
	}
}

// Items is what a for loop over v visits: elements, characters or keys. The caller must not modify it.
func Items(v any) []any {
	switch v := mustBeDefined(v).(type) {
	case string:
		var characters []any
		for character := range strings.SplitSeq(v, "") {
			characters = append(characters, character)
		}
		return characters
	case *Mapping:
		return v.Keys()
	case *Undefined:
		return nil
	}
	items, ok := sequence(v)
	if !ok {
		fail("'%s' object is not iterable", TypeName(v))
	}
	return items
}

// asInt returns v if Python would take it as an integer, as it does a bool.
func asInt(v any) (int, bool) {
	switch v := v.(type) {
	case bool:
		if v {
			return 1, true
		}
		return 0, true
	case int:
		return v, true
	default:
		return 0, false
	}
}

func asFloat(v any) (float64, bool) {
	if whole, ok := asInt(v); ok {
		return float64(whole), true
	}
	number, ok := v.(float64)
	return number, ok
}

func mustInt(v any) int {
	whole, ok := asInt(mustBeDefined(v))
	if !ok {
		fail("'%s' object cannot be interpreted as an integer", TypeName(v))
	}
	return whole
}

func mustFloat(v any) float64 {
	number, ok := asFloat(mustBeDefined(v))
	if !ok {
		fail("expected a number, got '%s'", TypeName(v))
	}
	return number
}

func mustString(v any) string {
	text, ok := mustBeDefined(v).(string)
	if !ok {
		fail("expected a string, got '%s'", TypeName(v))
	}
	return text
}

func mustMapping(v any) *Mapping {
	mapping, ok := mustBeDefined(v).(*Mapping)
	if !ok {
		fail("expected a dictionary, got '%s'", TypeName(v))
	}
	return mapping
}

func isFiniteFloat(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
