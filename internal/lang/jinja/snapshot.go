package jinja

// Snapshot works out all that is lazy in a value and copies it, as Ansible does with a result. It fails if any part is
// undefined.
func Snapshot(v any) any { return snapshot(v, 0, new(int)) }

func snapshot(v any, depth int, size *int) any {
	checkDepth(depth)
	*size++
	checkSize(float64(*size))
	switch v := v.(type) {
	case *Undefined, Callable:
		checkFinal(v)
	case *Mapping:
		copied := &Mapping{}
		copied.grow(v.Len())
		for key, value := range v.All() {
			copied.Set(key, snapshot(value, depth+1, size))
		}
		return copied
	}
	items, ok := sequence(v)
	if !ok {
		return v
	}
	list, isList := v.(*List)
	copied := &List{Unordered: isList && list.Unordered}
	for _, item := range items {
		copied.Items = append(copied.Items, snapshot(item, depth+1, size))
	}
	return copied
}
