package hiera

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/source"
)

// A Merge is a strategy with its options.
type Merge struct {
	Strategy       string  `json:"strategy"`
	KnockoutPrefix *string `json:"knockout_prefix,omitempty"`
	SortArrays     bool    `json:"sort_merged_arrays,omitempty"`
	HashArrays     bool    `json:"merge_hash_arrays,omitempty"`

	// unmodelled names an option of the deep_merge library that only Puppet's undocumented strategies let through.
	unmodelled string
}

// The strategies that Puppet documents.
const (
	First     = "first"
	Unique    = "unique"
	HashMerge = "hash"
	Deep      = "deep"
)

const reverseDeep = "reverse_deep"

var (
	strategies = []string{First, Unique, HashMerge, Deep}
	// DeepOptions are the keys that may stand beside strategy: deep.
	DeepOptions = []string{"knockout_prefix", "sort_merged_arrays", "merge_hash_arrays", "merge_debug"}
)

func (m Merge) String() string {
	var options []string
	if m.KnockoutPrefix != nil {
		options = append(options, "knockout_prefix "+source.JSONString(*m.KnockoutPrefix))
	}
	if m.SortArrays {
		options = append(options, "sort_merged_arrays")
	}
	if m.HashArrays {
		options = append(options, "merge_hash_arrays")
	}
	if len(options) == 0 {
		return m.Strategy
	}
	return m.Strategy + " with " + strings.Join(options, " and ")
}

// ParseMerge reads the value of merge: a strategy's name, or a hash. Nil is the default.
func ParseMerge(v *Value) (Merge, error) {
	name := v
	if !v.truthy() {
		return Merge{Strategy: First}, nil
	} else if v.Kind == Hash {
		name = v.Get("strategy")
		if name.isNull() {
			return Merge{}, errors.New("a merge that is a hash needs the key strategy")
		}
	}
	m := Merge{Strategy: name.Text}
	open := name.Text == "unconstrained_deep" || name.Text == reverseDeep
	switch {
	case name.Text == "default":
		m.Strategy = First
	case name.Text == "unconstrained_deep":
		m.Strategy = Deep
	case !open && !slices.Contains(strategies, name.Text):
		return m, fmt.Errorf("there is no merge strategy %s; %s", name, suggest(name.Text, strategies))
	}
	for key, value := range v.Pairs() {
		want := Boolean
		switch known := slices.Contains(DeepOptions, key.Text); {
		case key.Text == "strategy":
			continue
		case !known && open:
			m.unmodelled = key.Text
			continue
		case !known:
			return m, fmt.Errorf("there is no merge option %s; %s", key.Text, suggest(key.Text, DeepOptions))
		case m.Strategy != Deep && !open:
			return m, fmt.Errorf("%s belongs to the strategy deep, and not to %s", key.Text, m.Strategy)
		case value.Kind == Null:
			continue
		case key.Text == "knockout_prefix":
			m.KnockoutPrefix = &value.Text
			want = String
		case key.Text == "sort_merged_arrays":
			m.SortArrays = value.truthy()
		case key.Text == "merge_hash_arrays":
			m.HashArrays = value.truthy()
		}
		if value.Kind != want {
			return m, fmt.Errorf("%s must be %s, and is %s", key.Text, want, value.Kind)
		}
	}
	return m, nil
}

// A merger merges the values of one lookup.
type merger struct {
	Merge
	// marks is nil without a knockout prefix.
	marks   *pattern
	effects []Effect
	// lower is the highest source of the lower side of the merge at hand.
	lower *Source
	err   error
}

// fold merges what some places give, from high to low. Puppet does this for the paths of a level, then for the levels,
// then for the layers.
func fold[Place any](m *merger, places []Place, valueAt func(Place) (*Value, error)) (result *Value, err error) {
	for _, place := range places {
		value, err := valueAt(place)
		switch {
		case err != nil:
			return nil, err
		case value == nil:
		case m.Strategy == First:
			return value, nil
		case result != nil:
			if result, err = m.merge(result, value); err != nil {
				return nil, err
			}
		case m.Strategy == Unique && len(places) > 1:
			result = value.asArray(flattened(value))
		case m.Strategy == Unique && value.Kind == Array:
			result = value.asArray(union(value.Items))
		default:
			result = value
		}
	}
	return result, nil
}

func (m *merger) merge(high, low *Value) (*Value, error) {
	for _, side := range []*Value{high, low} {
		switch {
		case side.unfilled && (m.Strategy == HashMerge || m.Strategy == Unique):
			return high, nil
		case m.Strategy == HashMerge && side.Kind != Hash, m.Strategy == Unique && (side.Kind == Hash || side.Kind == Null):
			return nil, side.errorf("the %s merge cannot take %s", m.Strategy, side.Kind)
		case (m.Strategy == HashMerge || m.Strategy == Unique) && !side.isData():
			return nil, side.errorf("the %s merge cannot take a hash with a key that is not a string", m.Strategy)
		}
	}
	switch m.Strategy {
	case Unique:
		return high.asArray(union(flattened(high), flattened(low))), nil
	case HashMerge:
		tableOf(low).setAll(high)
		return low, nil
	case reverseDeep:
		high, low = low, high
	}
	if m.KnockoutPrefix != nil && *m.KnockoutPrefix == "" {
		return nil, errors.New("knockout_prefix cannot be empty")
	}
	m.lower = low.Source
	merged := m.deep(high, low)
	if m.marks != nil {
		m.err = cmp.Or(m.err, m.marks.err)
	}
	return merged, m.err
}

func flattened(v *Value) (items []*Value) {
	if v.Kind != Array {
		return []*Value{v}
	}
	for _, item := range v.Items {
		items = append(items, flattened(item)...)
	}
	return items
}

func union(lists ...[]*Value) []*Value {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Concat(lists...), func(item *Value) bool {
		id := item.identity()
		repeated := seen[id]
		seen[id] = true
		return repeated
	})
}

func (v *Value) errorf(format string, args ...any) error {
	return v.Source.File.ErrorAt(v.Node, fmt.Sprintf(format, args...))
}
