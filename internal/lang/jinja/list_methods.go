package jinja

import "slices"

func init() {
	methods["tuple"].add(table{"index": indexMethod, "count": countMethod})
	methods["list"].add(table{
		"index": indexMethod,
		"count": func(c *Call) any {
			// Ansible 2.20 counts only those elements of a variable that it has already read, so there is no one answer to
			// follow.
			if countMethod(c) != 0 {
				panic(limitError("Ansible 2.20 miscounts with a list's count method; use select('eq', x) | length"))
			}
			return 0
		},
		"copy": func(c *Call) any { return NewList(slices.Clone(Items(c.Value))...) },
		"pop": func(c *Call) any {
			list := c.Value.(*List)
			at := mustInt(c.Arg(0, "", -1))
			if at < 0 {
				at += len(list.Items)
			}
			if at < 0 || at >= len(list.Items) {
				fail("the index is out of range")
			}
			popped := list.Items[at]
			list.Items = slices.Concat(list.Items[:at], list.Items[at+1:])
			return popped
		},
	})
	// Each of these gives the list's new items. None overwrites the old ones, which a loop may be reading.
	for name, change := range map[string]func(items []any, c *Call) []any{
		"append": func(items []any, c *Call) []any { return append(items, c.required(0, "")) },
		"extend": func(items []any, c *Call) []any { return append(items, definedItems(c.required(0, ""))...) },
		"clear":  func([]any, *Call) []any { return nil },
		"insert": func(items []any, c *Call) []any {
			at := clampedIndex(c.required(0, ""), len(items))
			return slices.Concat(items[:at], []any{c.required(1, "")}, items[at:])
		},
		"remove": func(items []any, c *Call) []any {
			at := mustFindItem(items, c.required(0, ""))
			return slices.Concat(items[:at], items[at+1:])
		},
		"reverse": func(items []any, _ *Call) []any {
			items = slices.Clone(items)
			slices.Reverse(items)
			return items
		},
		"sort": func(items []any, c *Call) []any {
			return sortedByKey(items, sortingKey(nil, true), Truth(c.Arg(-1, "reverse", false)))
		},
	} {
		methods["list"][name] = func(c *Call) any {
			list := c.Value.(*List)
			changed := change(list.Items, c)
			c.checkAllRead()
			checkSize(float64(len(changed)))
			list.Items = changed
			return nil
		}
	}
}

// clampedIndex counts a negative index from the end, and moves one that is outside to the nearer end.
func clampedIndex(index any, length int) int {
	at := mustInt(index)
	if at < 0 {
		at += length
	}
	return max(0, min(at, length))
}

func mustFindItem(items []any, wanted any) int {
	at := slices.IndexFunc(items, func(element any) bool { return equal(element, wanted) })
	if at < 0 {
		fail("%s is not in the list", Repr(wanted))
	}
	return at
}

func indexMethod(c *Call) any {
	items := Items(c.Value)
	from := clampedIndex(c.Arg(1, "", 0), len(items))
	to := clampedIndex(c.Arg(2, "", len(items)), len(items))
	return from + mustFindItem(items[from:max(from, to)], c.required(0, ""))
}

func countMethod(c *Call) any {
	wanted := c.required(0, "")
	count := 0
	for _, element := range Items(c.Value) {
		if equal(element, wanted) {
			count++
		}
	}
	return count
}
