package jinja

import (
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
		"dict2items": dictToItemsFilter, "items2dict": itemsToDictFilter,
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
	keyName := c.Arg(0, "key_name", "key")
	valueName := c.Arg(1, "value_name", "value")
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
	keyName := c.Arg(0, "key_name", "key")
	valueName := c.Arg(1, "value_name", "value")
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
	skipMissing := Truth(c.Arg(1, "skip_missing", false))
	pairs := NewList()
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
	member := c.required(0, "key")
	duplicates := c.Arg(1, "duplicates", "error")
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
