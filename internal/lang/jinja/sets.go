package jinja

import (
	"hash/maphash"
	"slices"
)

// Ansible gives the results of the set filters in no fixed order. These keep the order of the input.
func init() {
	subset := func(c *Call) any { return isSubset(c.Value, c.required(0, "b")) }
	superset := func(c *Call) any { return isSubset(c.required(0, "b"), c.Value) }
	tests.add(table{"subset": subset, "issubset": subset, "superset": superset, "issuperset": superset})
	filters.add(table{
		"unique":     uniqueFilter,
		"union":      setFilter(func(a, b []any) []any { return slices.Concat(a, b) }),
		"intersect":  narrowingFilter(true),
		"difference": narrowingFilter(false),
		"symmetric_difference": setFilter(func(a, b []any) []any {
			return slices.Concat(keepMembers(a, b, false), keepMembers(b, a, false))
		}),
	})
}

func isHashable(v any) bool {
	switch v := v.(type) {
	case *List, *Mapping:
		return TypeName(v) == "range"
	case Tuple:
		return allHashable(v)
	default:
		return true
	}
}

func allHashable(items []any) bool {
	return !slices.ContainsFunc(items, func(v any) bool { return !isHashable(v) })
}

// A valueSet holds any values, even those that Python cannot hash, and finds one without comparing it with all the
// others.
type valueSet map[uint64][]any

func (s valueSet) has(v any) bool {
	return slices.ContainsFunc(s[fingerprint(v, 0)], func(member any) bool { return equal(v, member) })
}

// add reports whether v was new.
func (s valueSet) add(v any) bool {
	if s.has(v) {
		return false
	}
	key := fingerprint(v, 0)
	s[key] = append(s[key], v)
	return true
}

var fingerprintSeed = maphash.MakeSeed()

// fingerprint is the same for equal values.
func fingerprint(v any, depth int) (sum uint64) {
	checkDepth(depth)
	switch v := mustBeDefined(v).(type) {
	case *List, Tuple:
		for _, element := range Items(v) {
			sum = maphash.Comparable(fingerprintSeed, [2]uint64{sum, fingerprint(element, depth+1)})
		}
	case *Mapping:
		for key, value := range v.All() {
			sum += fingerprint(Tuple{key, value}, depth+1)
		}
	case *Undefined, Callable:
	default:
		sum = maphash.Comparable(fingerprintSeed, hashed(v))
	}
	return sum
}

// distinctBy keeps the first item for each of the keys, which go with the items.
func distinctBy(items, keys []any) *List {
	seen := valueSet{}
	kept := NewList()
	for i, key := range keys {
		if seen.add(key) {
			kept.Items = append(kept.Items, items[i])
		}
	}
	return kept
}

func uniqueFilter(c *Call) any {
	caseSensitive := c.Arg(0, "case_sensitive", nil)
	attribute := c.Arg(1, "attribute", nil)
	items := definedItems(c.Value)
	key := sortingKey(attribute, caseSensitive)
	keys := make([]any, len(items))
	for i, element := range items {
		keys[i] = key(element)
		if isHashable(keys[i]) {
			continue
		}
		// Here Ansible turns to a filter of its own, which respects case and takes no options.
		if caseSensitive == false || Truth(attribute) {
			fail("lists and dictionaries cannot be compared by attribute or without case")
		}
		return distinctBy(items, items)
	}
	return distinctBy(items, keys)
}

func setFilter(combine func(a, b []any) []any) Callable {
	return func(c *Call) any {
		items := combine(definedItems(c.Value), definedItems(c.required(0, "b")))
		checkSize(float64(len(items)))
		return distinctBy(items, items)
	}
}

// narrowingFilter is intersect or difference. With nothing to narrow, Ansible takes an argument of any type.
func narrowingFilter(among bool) Callable {
	narrow := setFilter(func(a, b []any) []any { return keepMembers(a, b, among) })
	return func(c *Call) any {
		if _, listed := c.required(0, "b").(*List); !listed && len(Items(c.Value)) == 0 {
			return NewList()
		}
		return narrow(c)
	}
}

// keepMembers returns the items that are among the others, or those that are not.
func keepMembers(items, others []any, among bool) []any {
	set := valueSet{}
	for _, other := range others {
		set.add(other)
	}
	return slices.DeleteFunc(slices.Clone(items), func(v any) bool { return set.has(v) != among })
}

func isSubset(part, whole any) bool {
	few := definedItems(part)
	many := definedItems(whole)
	if !allHashable(few) || !allHashable(many) {
		fail("a set cannot hold a list or a dictionary")
	}
	return len(keepMembers(few, many, false)) == 0
}
