package jinja

import (
	"slices"
	"strings"
)

func init() {
	filters.add(table{
		"sort": sortFilter, "dictsort": dictsortFilter, "groupby": groupbyFilter,
		"min": extremeFilter(-1), "max": extremeFilter(1),
	})
}

// sortingKey returns the function that gives what an element is compared by.
func sortingKey(attribute, caseSensitive any) func(element any) any {
	path := attributePath(attribute)
	exact := Truth(caseSensitive)
	return func(element any) any {
		key := path.definedIn(element)
		if text, ok := key.(string); ok && !exact {
			return strings.ToLower(text)
		}
		return key
	}
}

// sortedByKey keeps equal elements in their order, also when it sorts downwards.
func sortedByKey(items []any, key func(element any) any, downwards bool) []any {
	type keyed struct{ key, element any }
	pairs := make([]keyed, len(items))
	for i, element := range items {
		pairs[i] = keyed{key(element), element}
	}
	slices.SortStableFunc(pairs, func(a, b keyed) int {
		order := compare(a.key, b.key)
		if order == unordered {
			fail("nan has no place in an order")
		}
		if downwards {
			return -order
		}
		return order
	})
	sorted := make([]any, len(items))
	for i, pair := range pairs {
		sorted[i] = pair.element
	}
	return sorted
}

func sortFilter(c *Call) any {
	downwards := Truth(c.Arg(0, "reverse", false))
	caseSensitive := c.Arg(1, "case_sensitive", false)
	attribute := c.Arg(2, "attribute", nil)
	var keys []func(any) any
	if names, ok := attribute.(string); ok {
		for name := range strings.SplitSeq(names, ",") {
			keys = append(keys, sortingKey(name, caseSensitive))
		}
	} else {
		keys = append(keys, sortingKey(attribute, caseSensitive))
	}
	return NewList(sortedByKey(definedItems(c.Value), func(element any) any {
		all := make(Tuple, len(keys))
		for i, key := range keys {
			all[i] = key(element)
		}
		return all
	}, downwards)...)
}

func dictsortFilter(c *Call) any {
	caseSensitive := c.Arg(0, "case_sensitive", false)
	by := c.Arg(1, "by", "key")
	downwards := Truth(c.Arg(2, "reverse", false))
	place := slices.Index([]string{"key", "value"}, mustString(by))
	if place < 0 {
		fail("can only sort by 'key' or 'value'")
	}
	return NewList(sortedByKey(definedPairs(c.Value), sortingKey(place, caseSensitive), downwards)...)
}

func extremeFilter(direction int) Callable {
	return func(c *Call) any {
		key := sortingKey(c.Arg(1, "attribute", nil), c.Arg(0, "case_sensitive", false))
		items := definedItems(c.Value)
		if len(items) == 0 {
			return undefined("an empty sequence has no least or greatest item")
		}
		best := items[0]
		bestKey := key(items[0])
		for _, element := range items[1:] {
			if next := key(element); compare(next, bestKey) == direction {
				best = element
				bestKey = next
			}
		}
		return best
	}
}

func groupbyFilter(c *Call) any {
	attribute := c.required(0, "attribute")
	c.Arg(1, "default", nil) // It has no effect in Ansible, where a missing attribute ends the filter first.
	key := sortingKey(attribute, c.Arg(2, "case_sensitive", false))
	groups := NewList()
	var members *List
	for _, element := range sortedByKey(definedItems(c.Value), key, false) {
		if members == nil || !equal(key(members.Items[0]), key(element)) {
			members = NewList()
			groups.Items = append(groups.Items, newGroup(attributePath(attribute).definedIn(element), members))
		}
		members.Items = append(members.Items, element)
	}
	return groups
}

// groupMark follows the two elements of a tuple from groupby, past its length.
// That keeps it a plain [Tuple] to everything but the access to its members by name.
type groupMark struct{}

func newGroup(grouper any, members *List) Tuple { return Tuple{grouper, members, groupMark{}}[:2] }

func isGroup(v any) bool {
	tuple, ok := v.(Tuple)
	return ok && len(tuple) == 2 && cap(tuple) == 3 && tuple[:3][2] == groupMark{}
}
