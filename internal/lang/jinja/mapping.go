package jinja

import (
	"iter"
	"maps"
	"math"
	"slices"
	"strings"
)

// A Mapping is Python's dict: it keeps its keys in the order in which they were first set. The zero Mapping is empty.
type Mapping struct {
	// keys may be shared with other mappings, so they are never changed in place.
	keys, values []any
	// index is nil for a mapping with few keys, which is quicker to search than to index.
	index map[any]int
	// source is set until all the keys are needed.
	source Source
	// isObject is set if its members are attributes, which no method of a dict hides.
	isObject bool
	// sharesIndex is set while the index is that of a [Blueprint].
	sharesIndex bool
}

const fewKeys = 16

// A Source gives the members of a mapping that is costly to list, such as all the variables of a host.
type Source interface {
	Keys() []string
	Has(key string) bool
	Get(key string) (any, bool)
}

// NewView returns a mapping that asks a source at every read, and lists its keys only if a reader needs them all.
func NewView(source Source) *Mapping { return &Mapping{source: source} }

// fill turns a view into a plain mapping.
func (m *Mapping) fill() {
	source := m.source
	if source == nil {
		return
	}
	keys := source.Keys()
	m.source = nil
	for _, key := range keys {
		m.Set(key, Live(func() any {
			if value, ok := source.Get(key); ok {
				return value
			}
			return undefined("%s is undefined", Repr(key))
		}))
	}
}

// A Lazy is a member of a [Mapping] that is worked out when it is read, as Ansible does with templated values.
type Lazy func() any

// A Live is a member that is worked out at every read, for a reader that must see the work.
type Live func() any

// NewMapping returns a mapping of alternating keys and values.
func NewMapping(pairs ...any) *Mapping {
	m := &Mapping{}
	m.grow(len(pairs) / 2)
	for pair := range slices.Chunk(pairs, 2) {
		m.Set(pair[0], pair[1])
	}
	return m
}

// grow makes room for so many more keys.
func (m *Mapping) grow(keys int) {
	m.keys = slices.Grow(m.keys, keys)
	m.values = slices.Grow(m.values, keys)
}

// find gives the place of a key.
func (m *Mapping) find(key any) (int, bool) {
	m.fill()
	hash := hashed(key)
	if m.index != nil {
		at, ok := m.index[hash]
		return at, ok
	}
	if text, isText := key.(string); isText { // which equals nothing but a text
		at := slices.IndexFunc(m.keys, func(other any) bool {
			otherText, isText := other.(string)
			return isText && otherText == text
		})
		return at, at >= 0
	}
	at := slices.IndexFunc(m.keys, func(other any) bool { return hashed(other) == hash })
	return at, at >= 0
}

type tupleKey string

// hashed gives equal keys the same Go value: to Python, 1, 1.0 and true are one key.
func hashed(key any) any {
	switch key := mustBeDefined(key).(type) {
	case nil, string, int:
		return key
	case bool:
		return mustInt(key)
	case float64:
		if key == math.Trunc(key) && math.Abs(key) < 1<<63 {
			return int(key)
		}
		return key
	case timestamp:
		return key.instant()
	case *Undefined:
		return tupleKey("omitted") // unlike any tuple's, which has brackets
	case Tuple:
		var parts []string
		for _, item := range key {
			parts = append(parts, Repr(hashed(item)))
		}
		return tupleKey("(" + strings.Join(parts, ",") + ")")
	default:
		if TypeName(key) == "range" {
			return tupleKey("range" + Repr(Tuple(Items(key))))
		}
		fail("unhashable type: '%s'", TypeName(key))
		return nil
	}
}

// Len returns the number of keys.
func (m *Mapping) Len() int { return len(m.Keys()) }

// Keys returns the keys in order. The caller must not modify them.
func (m *Mapping) Keys() []any {
	m.fill()
	return slices.Clip(m.keys)
}

// Has reports whether there is such a key, without working its value out.
func (m *Mapping) Has(key any) bool {
	if name, isText := key.(string); isText && m.source != nil {
		return m.source.Has(name)
	}
	_, ok := m.find(key)
	return ok
}

// Get returns the value of a key.
func (m *Mapping) Get(key any) (any, bool) {
	if name, isText := key.(string); isText && m.source != nil {
		return m.source.Get(name)
	}
	i, ok := m.find(key)
	if !ok {
		return nil, false
	}
	return m.at(i), true
}

func (m *Mapping) at(i int) any {
	switch member := m.values[i].(type) {
	case Live:
		return member()
	case Lazy:
		m.values[i] = member()
	}
	return m.values[i]
}

// Set gives a key a value, which may be a [Lazy]. A key that is there already keeps its place.
func (m *Mapping) Set(key, value any) {
	if i, ok := m.find(key); ok {
		m.values[i] = value
		return
	}
	m.ownIndex()
	m.keys = append(m.keys, key)
	m.values = append(m.values, value)
	switch {
	case m.index != nil:
		m.index[hashed(key)] = len(m.keys) - 1
	case len(m.keys) > fewKeys:
		m.index = make(map[any]int, cap(m.keys))
		for i, key := range m.keys {
			m.index[hashed(key)] = i
		}
	}
}

func (m *Mapping) ownIndex() {
	if m.sharesIndex {
		m.index = maps.Clone(m.index)
		m.sharesIndex = false
	}
}

// Delete removes a key.
func (m *Mapping) Delete(key any) {
	at, ok := m.find(key)
	if !ok {
		return
	}
	m.ownIndex()
	m.keys = slices.Concat(m.keys[:at], m.keys[at+1:])
	m.values = slices.Delete(m.values, at, at+1)
	if len(m.keys) <= fewKeys {
		m.index = nil
		return
	}
	delete(m.index, hashed(key))
	for i := at; i < len(m.keys); i++ {
		m.index[hashed(m.keys[i])] = i
	}
}

// All yields the keys and values in order.
func (m *Mapping) All() iter.Seq2[any, any] {
	return func(yield func(key, value any) bool) {
		for i := 0; i < m.Len(); i++ {
			if !yield(m.keys[i], m.at(i)) {
				return
			}
		}
	}
}

// Clone returns a shallow copy.
func (m *Mapping) Clone() *Mapping {
	m.fill()
	return &Mapping{keys: slices.Clone(m.keys), values: slices.Clone(m.values), index: maps.Clone(m.index)}
}

// AsObject makes the mapping one like a namespace, whose member "items" is not the method of that name.
func (m *Mapping) AsObject() *Mapping {
	m.isObject = true
	return m
}

// Evaluated yields the members without working any out. One that is still lazy is nil, and a view has none.
func (m *Mapping) Evaluated() iter.Seq2[any, any] {
	return func(yield func(any, any) bool) {
		for i, member := range m.values {
			switch member.(type) {
			case Lazy, Live:
				member = nil
			}
			if !yield(m.keys[i], member) {
				return
			}
		}
	}
}
