package jinja

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strings"
)

// equal is Python's a == b.
func equal(a, b any) bool { return equalAt(a, b, 0) }

func equalAt(a, b any, depth int) bool {
	checkDepth(depth)
	a = mustBeDefined(a)
	b = mustBeDefined(b)
	if order, ok := compareNumbers(a, b); ok {
		return order == 0
	}
	deeper := func(a, b any) bool { return equalAt(a, b, depth+1) }
	switch a := a.(type) {
	case *List:
		other, ok := b.(*List)
		return ok && TypeName(a) == TypeName(b) && slices.EqualFunc(a.Items, other.Items, deeper)
	case Tuple:
		other, ok := b.(Tuple)
		return ok && slices.EqualFunc(a, other, deeper)
	case *Mapping:
		other, ok := b.(*Mapping)
		return ok && a.Len() == other.Len() && !slices.ContainsFunc(a.keys, func(key any) bool {
			mine, _ := a.Get(key)
			theirs, ok := other.Get(key)
			return !ok || !deeper(mine, theirs)
		})
	case *Undefined:
		_, omitted := b.(*Undefined)
		return omitted
	case timestamp:
		other, ok := b.(timestamp)
		return ok && a.instant() == other.instant()
	case nil, string:
		return a == b
	default:
		return false
	}
}

// unordered is the order of a pair with a NaN in it.
const unordered = 2

func compareNumbers(a, b any) (order int, ok bool) {
	x, xNumber := asFloat(a)
	y, yNumber := asFloat(b)
	switch {
	case !xNumber || !yNumber:
		return 0, false
	case math.IsNaN(x) || math.IsNaN(y):
		return unordered, true
	case x != y || math.Abs(x) < 1<<53:
		return cmp.Compare(x, y), true
	default:
		return exactly(a).Cmp(exactly(b)), true
	}
}

func exactly(number any) *big.Float {
	if whole, ok := asInt(number); ok {
		return new(big.Float).SetInt64(int64(whole))
	}
	return big.NewFloat(number.(float64))
}

// compare orders two values as Python's < does, giving -1, 0, 1 or unordered, and fails where that does.
func compare(a, b any) int {
	a = mustBeDefined(a)
	b = mustBeDefined(b)
	if order, ok := compareNumbers(a, b); ok {
		return order
	}
	if TypeName(a) == TypeName(b) {
		if text, ok := a.(string); ok {
			return strings.Compare(text, b.(string))
		}
		if at, ok := a.(timestamp); ok && at.instant().layout == b.(timestamp).instant().layout {
			return cmp.Compare(at.instant().microseconds, b.(timestamp).instant().microseconds)
		}
		if left, ok := sequence(a); ok {
			right, _ := sequence(b)
			for i := range min(len(left), len(right)) {
				if !equal(left[i], right[i]) {
					return compare(left[i], right[i])
				}
			}
			return cmp.Compare(len(left), len(right))
		}
	}
	fail("cannot order '%s' and '%s'", TypeName(a), TypeName(b))
	return 0
}

// contains is Python's item in container.
func contains(container, item any) bool {
	switch container := mustBeDefined(container).(type) {
	case string:
		return strings.Contains(container, mustString(item))
	case *Mapping:
		return container.Has(item)
	default:
		return slices.ContainsFunc(Items(container), func(element any) bool { return equal(item, element) })
	}
}
