package jinja

import (
	"slices"
	"strings"
)

func init() {
	length := func(c *Call) any { return lengthOf(c.Value) }
	filters.add(table{
		"length":  length,
		"count":   length,
		"list":    func(c *Call) any { return NewList(slices.Clone(definedItems(c.Value))...) },
		"first":   endFilter(0, "first"),
		"last":    endFilter(-1, "last"),
		"join":    joinItemsFilter,
		"reverse": reverseFilter,
		"flatten": flattenFilter,
		"batch":   batchFilter,
		"slice":   sliceFilter,
	})
}

func endFilter(index int, end string) Callable {
	return func(c *Call) any {
		items := Items(c.Value)
		if len(items) == 0 {
			return undefined("an empty sequence has no %s item", end)
		}
		return items[(index+len(items))%len(items)]
	}
}

func joinItemsFilter(c *Call) any {
	separator := Str(c.Arg(0, "d", ""))
	path := attributePath(c.Arg(1, "attribute", nil))
	var parts []string
	size := 0
	for _, element := range definedItems(c.Value) {
		part := Str(path.definedIn(element))
		size += len(part) + len(separator)
		checkSize(float64(size))
		parts = append(parts, part)
	}
	return strings.Join(parts, separator)
}

func reverseFilter(c *Call) any {
	if text, ok := c.Value.(string); ok {
		return reversedText(text)
	}
	items := slices.Clone(Items(c.Value))
	slices.Reverse(items)
	mustAllBeDefined(items)
	return NewList(items...)
}

func flattenFilter(c *Call) any {
	levels := -1
	if given := c.Arg(0, "levels", nil); given != nil {
		levels = int(max(0, min(mustFloat(given), maxItems)))
	}
	return NewList(appendFlattened(nil, c.Value, levels, Truth(c.Arg(1, "skip_nulls", true)), 0)...)
}

// appendFlattened opens nested lists down to the given level, or all of them if that is negative.
func appendFlattened(flat []any, v any, levels int, skipNulls bool, depth int) []any {
	checkDepth(depth)
	for _, element := range Items(v) {
		_, nested := sequence(mustBeDefined(element))
		switch {
		case nested && depth != levels:
			flat = appendFlattened(flat, element, levels, skipNulls, depth+1)
		case !skipNulls || element != nil && element != "None" && element != "null":
			checkSize(float64(len(flat) + 1))
			flat = append(flat, element)
		}
	}
	return flat
}

func batchFilter(c *Call) any {
	size := c.required(0, "linecount")
	filler := c.Arg(1, "fill_with", nil)
	var batches, batch []any
	for _, element := range definedItems(c.Value) {
		if equal(len(batch), size) {
			batches = append(batches, NewList(batch...))
			batch = nil
		}
		batch = append(batch, element)
	}
	if len(batch) == 0 {
		return NewList()
	}
	if filler != nil && compare(len(batch), size) == -1 {
		batch = append(batch, Items(multiply(NewList(filler), subtract(size, len(batch))))...)
	}
	return NewList(append(batches, NewList(batch...))...)
}

func sliceFilter(c *Call) any {
	count := mustInt(c.required(0, "slices"))
	filler := c.Arg(1, "fill_with", nil)
	items := definedItems(c.Value)
	if count == 0 {
		fail("cannot make zero slices")
	}
	checkSize(float64(count))
	var columns []any
	size := len(items) / count
	longer := len(items) % count
	for i := range count {
		column := slices.Clone(items[i*size+min(i, longer) : (i+1)*size+min(i+1, longer)])
		if filler != nil && i >= longer {
			column = append(column, filler)
		}
		columns = append(columns, NewList(column...))
	}
	return NewList(columns...)
}
