package ansible

import (
	"maps"
	"sync"
)

// A memo holds the results of a function. The zero memo is empty, and it is safe for concurrent use.
type memo[K comparable, V any] struct {
	mu      sync.Mutex
	results map[K]V
}

// get holds no lock while it computes, so compute may ask the same memo. If two goroutines compute a key at once, both
// get the result of the first to finish.
func (m *memo[K, V]) get(key K, compute func() V) V {
	m.mu.Lock()
	result, known := m.results[key]
	m.mu.Unlock()
	if known {
		return result
	}
	result = compute()
	m.mu.Lock()
	defer m.mu.Unlock()
	if first, known := m.results[key]; known {
		return first
	}
	if m.results == nil {
		m.results = map[K]V{}
	}
	m.results[key] = result
	return result
}

// take copies the result that another memo has for a key, if it has one.
func (m *memo[K, V]) take(from *memo[K, V], key K) {
	from.mu.Lock()
	result, known := from.results[key]
	from.mu.Unlock()
	if known {
		m.get(key, func() V { return result })
	}
}

// all returns a copy of the results so far.
func (m *memo[K, V]) all() map[K]V {
	m.mu.Lock()
	defer m.mu.Unlock()
	return maps.Clone(m.results)
}
