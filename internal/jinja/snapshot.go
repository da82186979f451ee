package jinja

// Snapshot works out all that is lazy in a value and copies it, as Ansible does with a result. It fails if any part is undefined.
func Snapshot(v any) any { return snapshot(v, 0, new(int)) }

func snapshot(v any, depth int, size *int) any {
	checkDepth(depth)
	*size++
	checkSize(float64(*size))
	switch v := v.(type) {
	case *Undefined, Callable:
		CheckFinal(v)
	case *Mapping:
		copied := &Mapping{}
		for key, value := range v.All() {
			copied.Set(key, snapshot(value, depth+1, size))
		}
		return copied
	}
	items, ok := sequence(v)
	if !ok {
		return v
	}
	copied := &List{}
	for _, item := range items {
		copied.Items = append(copied.Items, snapshot(item, depth+1, size))
	}
	return copied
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

// IsUnsupported reports whether an error is a limit of this library, where Ansible may well give a value.
func IsUnsupported(err error) bool {
	switch err.(type) { //nolint:errorlint // these are never wrapped
	case limitError, missingError:
		return true
	}
	return false
}
