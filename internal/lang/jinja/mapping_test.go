package jinja

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/varmigrate/varmigrate/internal/seeded"
)

// A mapping gains and loses its index as it passes fewKeys, which must not show.
func TestMappingKeepsItsKeysAtEverySize(t *testing.T) {
	seeded.Check(t, 200, func(t *rapid.T) {
		m := &Mapping{}
		values := map[int]int{}
		var order []any
		for turn := range 60 {
			key := rapid.IntRange(0, 2*fewKeys).Draw(t, "key")
			_, had := values[key]
			if rapid.IntRange(0, 2).Draw(t, "action") == 2 {
				m.Delete(float64(key))
				delete(values, key)
				order = slices.DeleteFunc(order, func(other any) bool { return other == key })
			} else if m.Set(key, turn); had {
				values[key] = turn
			} else {
				values[key] = turn
				order = append(order, key)
			}
			if !slices.Equal(m.Keys(), order) {
				t.Fatalf("the keys are %v, want %v", m.Keys(), order)
			}
			for key := range 2*fewKeys + 1 {
				want, wanted := values[key]
				if got, ok := m.Clone().Get(float64(key)); ok != wanted || ok && got != want {
					t.Fatalf("%d has %v, %v; want %v, %v", key, got, ok, want, wanted)
				}
			}
		}
	})
}
