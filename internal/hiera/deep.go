package hiera

import (
	"cmp"
	"slices"
	"strings"
)

// deep merges as Ruby's deep_merge library does. That library changes both sides in place, and merges a value that the
// lower side lacks with a shallow copy of itself. So high and low may be one value, and the results depend on it.
func (m *merger) deep(high, low *Value) *Value {
	switch {
	case high.Kind == Null:
		return low
	case !low.truthy():
		return high
	case high.Kind == Hash:
		return m.deepHash(high, low)
	case high.Kind == Array:
		return m.deepArray(high, low)
	}
	if _, marked := m.target(high); marked {
		m.record(Blanked, high, high)
		return &Value{Kind: String, Source: high.Source, Node: high.Node}
	}
	return high
}

func (m *merger) deepHash(high, low *Value) *Value {
	first := 0
	if low.Kind != Hash {
		if len(high.Keys) == 0 {
			return low
		}
		// The first key replaces the lower value, and the others are then merged with themselves.
		low = high
		first = 1
	}
	merged := tableOf(low)
	for i := first; i < len(high.Keys); i++ {
		key := high.Keys[i]
		value := high.Items[i]
		other := merged.get(key)
		if !other.truthy() {
			other = value.dup()
		}
		merged.set(key, m.deep(value, other))
	}
	return low
}

func (m *merger) deepArray(high, low *Value) *Value {
	if m.marks != nil {
		m.knockOut(high, low)
	}
	if low.Kind != Array {
		return high
	}
	notHash := func(v *Value) bool { return v.Kind != Hash }
	var items []*Value
	if m.HashArrays && !slices.ContainsFunc(high.Items, notHash) && !slices.ContainsFunc(low.Items, notHash) {
		items = slices.Concat(low.Items, high.Items[min(len(low.Items), len(high.Items)):])
		for i := range min(len(low.Items), len(high.Items)) {
			items[i] = m.deep(high.Items[i], low.Items[i])
		}
	} else {
		items = union(low.Items, high.Items)
	}
	if m.SortArrays {
		slices.SortStableFunc(items, m.compare)
	}
	return low.asArray(items)
}

// compare is Ruby's <=>.
func (m *merger) compare(a, b *Value) int {
	isNumber := func(v *Value) bool { return v.Kind == Integer || v.Kind == Float }
	switch {
	case isNumber(a) && isNumber(b):
		return cmp.Compare(parseFloat(a.Text), parseFloat(b.Text))
	case a.Kind == String && b.Kind == String:
		return strings.Compare(a.Text, b.Text)
	case a.Kind == Array && b.Kind == Array:
		return slices.CompareFunc(a.Items, b.Items, m.compare)
	case m.err == nil && !a.Equal(b):
		m.err = a.errorf("sort_merged_arrays cannot compare %s with %s", a.Kind, b.Kind)
	}
	return 0
}
