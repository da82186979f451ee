package ansible

// A memo holds the results of a function. The zero memo is empty.
type memo[K comparable, V any] map[K]V

func (m *memo[K, V]) get(key K, compute func() V) V {
	value, ok := (*m)[key]
	if !ok {
		value = compute()
		if *m == nil {
			*m = memo[K, V]{}
		}
		(*m)[key] = value
	}
	return value
}
