package jinja

import (
	"slices"
	"strings"
)

func init() {
	filters.add(table{
		"items": func(c *Call) any {
			if _, omitted := c.Value.(*Undefined); omitted {
				return NewList()
			}
			return NewList(definedPairs(c.Value)...)
		},
		"dict2items": dictToItemsFilter, "items2dict": itemsToDictFilter, "combine": combineFilter,
		"subelements": subelementsFilter, "rekey_on_member": rekeyFilter,
	})
	globals.add(table{"dict": func(c *Call) any {
		built := &Mapping{}
		updateMapping(built, c)
		return built
	}})
}

// definedPairs returns a dictionary's keys and values as tuples.
func definedPairs(v any) []any {
	var pairs []any
	for key, value := range mustMapping(v).All() {
		pairs = append(pairs, Tuple{key, mustBeDefined(value)})
	}
	return pairs
}

func dictToItemsFilter(c *Call) any {
	keyName, valueName := c.Arg(0, "key_name", "key"), c.Arg(1, "value_name", "value")
	entries := NewList()
	for key, value := range mustMapping(c.Value).All() {
		entries.Items = append(entries.Items, NewMapping(keyName, key, valueName, mustBeDefined(value)))
	}
	return entries
}

// requiredItem is Python's v[key], which fails where Jinja's is undefined.
func requiredItem(v, key any) any {
	found := item(v, key)
	if mapping, ok := v.(*Mapping); isMissing(found) && (!ok || !mapping.Has(key)) {
		fail("%s has no key %s", Repr(v), Repr(key))
	}
	return mustBeDefined(found)
}

func itemsToDictFilter(c *Call) any {
	keyName, valueName := c.Arg(0, "key_name", "key"), c.Arg(1, "value_name", "value")
	entries, ok := sequence(c.Value)
	if !ok {
		fail("expected a list, got '%s'", TypeName(c.Value))
	}
	built := &Mapping{}
	for _, entry := range entries {
		built.Set(requiredItem(mustBeDefined(entry), keyName), requiredItem(entry, valueName))
	}
	return built
}

func combineFilter(c *Call) any {
	recursive, listMerge := Truth(c.Arg(-1, "recursive", false)), c.Arg(-1, "list_merge", "replace")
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
	// Ansible first compares the two, which reads all their members. If they are equal, it takes the order of the upper one.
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

// recordsOf returns the elements of a list, or the values of a dictionary.
func recordsOf(v any) []any {
	if mapping, ok := v.(*Mapping); ok {
		return definedItems(mappingValues(mapping))
	}
	if _, ok := v.(string); ok {
		fail("expected a list or a dictionary, got a string")
	}
	return Items(v)
}

func subelementsFilter(c *Call) any {
	var path []any
	if keys, ok := c.required(0, "subelements").(*List); ok {
		path = keys.Items
	} else {
		for key := range strings.SplitSeq(mustString(c.required(0, "subelements")), ".") {
			path = append(path, key)
		}
	}
	skipMissing, pairs := Truth(c.Arg(1, "skip_missing", false)), NewList()
	for _, record := range recordsOf(c.Value) {
		inner := mustBeDefined(record)
		for _, key := range path {
			if mapping, ok := inner.(*Mapping); ok && skipMissing && !mapping.Has(key) {
				inner = NewList()
				break
			}
			inner = requiredItem(inner, key)
		}
		if _, ok := inner.(*List); !ok {
			fail("expected a list under %s, got '%s'", Repr(NewList(path...)), TypeName(inner))
		}
		checkSize(float64(len(pairs.Items) + lengthOf(inner)))
		for _, element := range definedItems(inner) {
			pairs.Items = append(pairs.Items, Tuple{record, element})
		}
	}
	return pairs
}

func rekeyFilter(c *Call) any {
	member, duplicates := c.required(0, "key"), c.Arg(1, "duplicates", "error")
	if duplicates != "error" && duplicates != "overwrite" {
		fail("duplicates must be 'error' or 'overwrite'")
	}
	rekeyed := &Mapping{}
	for _, record := range recordsOf(c.Value) {
		key := requiredItem(mustMapping(record), member)
		if rekeyed.Has(key) && duplicates == "error" {
			fail("the key %s is not unique", Repr(key))
		}
		rekeyed.Set(key, record)
	}
	return rekeyed
}
