package jinja

import "slices"

func init() { filters.add(table{"combine": combineFilter}) }

func combineFilter(c *Call) any {
	recursive := Truth(c.Arg(-1, "recursive", false))
	listMerge := c.Arg(-1, "list_merge", "replace")
	layers := appendFlattened(nil, Tuple(slices.Concat([]any{c.Value}, c.Rest(0))), 1, true, 0)
	if len(layers) == 0 {
		return &Mapping{}
	}
	merged := layers[len(layers)-1]
	for _, lower := range slices.Backward(layers[:len(layers)-1]) {
		rule, ok := listMerges[mustString(listMerge)]
		if !ok {
			fail("list_merge must be replace, keep, append, prepend, append_rp or prepend_rp")
		}
		merged = mappingMerge{recursive, listMerge == "replace", rule}.apply(mustMapping(lower), mustMapping(merged), 0)
	}
	return merged
}

var listMerges = map[string]func(lower, upper []any) []any{
	"replace":    func(_, upper []any) []any { return slices.Clone(upper) },
	"keep":       func(lower, _ []any) []any { return slices.Clone(lower) },
	"append":     func(lower, upper []any) []any { return slices.Concat(lower, upper) },
	"prepend":    func(lower, upper []any) []any { return slices.Concat(upper, lower) },
	"append_rp":  func(lower, upper []any) []any { return slices.Concat(keepMembers(lower, upper, false), upper) },
	"prepend_rp": func(lower, upper []any) []any { return slices.Concat(upper, keepMembers(lower, upper, false)) },
}

type mappingMerge struct {
	recursive, replacesLists bool
	lists                    func(lower, upper []any) []any
}

func (m mappingMerge) apply(lower, upper *Mapping, depth int) *Mapping {
	checkDepth(depth)
	// Ansible first compares the two, which reads all their members. If they are equal, it takes the order of the upper
	// one.
	if len(definedPairs(lower)) == len(definedPairs(upper)) && equal(lower, upper) {
		return upper.Clone()
	}
	merged := lower.Clone()
	for key, above := range upper.All() {
		below, _ := merged.Get(key)
		switch below := below.(type) {
		case *Mapping:
			if inner, ok := above.(*Mapping); ok && m.recursive {
				above = m.apply(below, inner, depth+1)
			}
		case *List:
			if inner, ok := above.(*List); ok && !m.replacesLists {
				above = NewList(m.lists(below.Items, inner.Items)...)
				checkSize(float64(lengthOf(above)))
			}
		}
		merged.Set(key, above)
	}
	return merged
}

// Merge lays one mapping over another at every depth, as hash_behaviour = merge does. What is lazy stays so.
func Merge(lower, upper *Mapping) *Mapping {
	merged := lower.Clone()
	for _, key := range upper.Keys() {
		merged.Set(key, Lazy(func() any {
			above, _ := upper.Get(key)
			if inner, ok := above.(*Mapping); ok {
				if below, _ := lower.Get(key); TypeName(below) == "dict" {
					return Merge(below.(*Mapping), inner)
				}
			}
			return above
		}))
	}
	return merged
}
