package plan

import (
	"slices"
	"strings"
)

// A value is one thing that an expression may give on some host, as far as the names of files go: a pattern or a
// mapping.
// A list is the same as a choice among its items.
type value struct {
	text string
	*keyed
	// listed is set for an item of a list.
	listed bool
}

// keyed is the content of a mapping.
type keyed struct {
	field func(key string) []value
	// keys lists the keys where they are known.
	keys []string
}

func (v value) knownKeys() []string {
	if v.keyed == nil {
		return nil
	}
	return v.keys
}

// Past these, a value counts as computed.
const (
	maxValues = 2000
	maxLength = 4096
)

func unknown() []value { return []value{{text: computed}} }

func fields(owners []value, key string) []value {
	var found []value
	for _, owner := range owners {
		if owner.keyed != nil {
			found = append(found, owner.field(key)...)
		} else if strings.Contains(owner.text, computed) {
			found = append(found, unknown()...)
		}
	}
	return distinct(found)
}

func distinct(values []value) []value {
	if len(values) < 2 {
		return values
	}
	seen := map[value]bool{}
	values = slices.DeleteFunc(values, func(v value) bool {
		repeated := seen[v]
		seen[v] = true
		return repeated
	})
	if len(values) > maxValues {
		return []value{{text: computed}, {text: computed + "/" + templatesFolder + "/" + computed}}
	}
	return values
}

func asItems(values []value) []value {
	for i := range values {
		values[i].listed = true
	}
	return values
}

func mapping(entries map[string][]value) value {
	return lazyMapping(func(key string) []value { return slices.Clone(entries[key]) })
}

func lazyMapping(field func(key string) []value) value {
	return value{keyed: &keyed{field: field}}
}

// joined gives each left value followed by each right one.
func joined(left, right []value) []value {
	if len(left)*len(right) > maxValues {
		if len(left) > len(right) {
			left = unknown()
		} else {
			right = unknown()
		}
	}
	var found []value
	for _, l := range left {
		for _, r := range right {
			text := computed
			if len(l.text)+len(r.text) <= maxLength {
				text = strings.ReplaceAll(l.text+r.text, computed+computed, computed)
			}
			found = append(found, value{text: text})
		}
	}
	return distinct(found)
}
