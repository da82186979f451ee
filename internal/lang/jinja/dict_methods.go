package jinja

import "slices"

func init() {
	for name, method := range map[string]func(m *Mapping, c *Call) any{
		"keys":   func(m *Mapping, _ *Call) any { return NewList(slices.Clone(m.Keys())...) },
		"values": func(m *Mapping, _ *Call) any { return mappingValues(m) },
		"items": func(m *Mapping, _ *Call) any {
			pairs := NewList()
			for key, value := range m.All() {
				pairs.Items = append(pairs.Items, Tuple{key, value})
			}
			return pairs
		},
		"get": func(m *Mapping, c *Call) any {
			key := c.required(0, "key")
			fallback := c.Arg(1, "default", nil)
			if value, ok := m.Get(key); ok {
				return value
			}
			return fallback
		},
		"copy": func(m *Mapping, _ *Call) any { return m.Clone() },
		"fromkeys": func(_ *Mapping, c *Call) any {
			built := &Mapping{}
			value := c.Arg(1, "", nil)
			for _, key := range Items(c.required(0, "")) {
				built.Set(key, value)
			}
			return built
		},
		"clear":  func(m *Mapping, _ *Call) any { *m = Mapping{}; return nil },
		"update": func(m *Mapping, c *Call) any { updateMapping(m, c); return nil },
		"setdefault": func(m *Mapping, c *Call) any {
			key := c.required(0, "")
			fallback := c.Arg(1, "", nil)
			if value, ok := m.Get(key); ok {
				return value
			}
			m.Set(key, fallback)
			return fallback
		},
		"pop": func(m *Mapping, c *Call) any {
			key := c.required(0, "")
			fallback := c.Arg(1, "", nil)
			if len(c.Args) > 1 && !m.Has(key) {
				return fallback
			}
			return popKey(m, key)
		},
		"popitem": func(m *Mapping, _ *Call) any {
			if m.Len() == 0 {
				fail("the dictionary is empty")
			}
			key := m.keys[m.Len()-1]
			return Tuple{key, popKey(m, key)}
		},
	} {
		methods["dict"][name] = func(c *Call) any { return method(mustMapping(c.Value), c) }
	}
}

func mappingValues(m *Mapping) *List {
	values := NewList()
	for _, value := range m.All() {
		values.Items = append(values.Items, value)
	}
	return values
}

func popKey(m *Mapping, key any) any {
	value, ok := m.Get(key)
	if !ok {
		fail("there is no key %s", Repr(key))
	}
	m.Delete(key)
	return value
}

// updateMapping takes what dict and update do: a dictionary or a list of pairs, and then keyword arguments.
func updateMapping(m *Mapping, c *Call) {
	source := c.Arg(0, "", Tuple{})
	if other, ok := source.(*Mapping); ok {
		for key, value := range other.All() {
			m.Set(key, mustBeDefined(value))
		}
	} else {
		for _, entry := range Items(source) {
			pair := definedItems(entry)
			if len(pair) != 2 {
				fail("expected a key and a value, got %s", Repr(entry))
			}
			m.Set(pair[0], pair[1])
		}
	}
	for name, value := range c.RestNamed().All() {
		m.Set(name, value)
	}
}
