package hiera

import "slices"

// An Outcome is what a knockout prefix did.
type Outcome string

// The outcomes.
const (
	// Removed: the marker took its target out of the lower value.
	Removed Outcome = "removed"
	// Spent: the marker was dropped, and the lower value did not hold its target.
	Spent Outcome = "spent"
	// Unsure: the same, where the marker or a lower element is not known.
	Unsure Outcome = "unsure"
	// Lost: an element that the marker does not name went with it.
	Lost Outcome = "lost"
	// Blanked: a string with the prefix became empty.
	Blanked Outcome = "blanked"
)

// An Effect is one thing that a knockout prefix did in a merge.
type Effect struct {
	Outcome Outcome
	// Target is the value that went, which may be the marker itself.
	Marker, Target *Value
	// Lower is the source that the marker's value was merged with.
	Lower *Source
}

// target gives the string that a marker names. The prefix is an expression, and counts at the start of every line.
func (m *merger) target(v *Value) (text string, marked bool) {
	if m.marks == nil || v.Kind != String {
		return "", false
	}
	text = m.marks.strip(v.Text)
	return text, text != v.Text
}

func (m *merger) record(outcome Outcome, marker, target *Value) {
	m.effects = append(m.effects, Effect{outcome, marker, target, m.lower})
}

// knockOut applies the markers of a higher array, and takes them out of it.
func (m *merger) knockOut(high, low *Value) {
	highs := slices.Clone(high.Items)
	lows := slices.Clone(low.Items)
	var markers []*Value
	var bare *Value
	naming := map[string]*Value{}
	for _, item := range highs {
		text, marked := m.target(item)
		if item.Kind == String && item.Text == *m.KnockoutPrefix {
			bare = item
			markers = append(markers, item)
		} else if marked {
			naming[text] = item
			naming[item.Text] = item
			markers = append(markers, item)
		}
	}
	if len(markers) == 0 {
		return
	}
	namedBy := func(item *Value) *Value {
		if bare == nil && item.Kind == String {
			return naming[item.Text]
		}
		return bare
	}
	if isMarker := setOf(markers); high == low && bare == nil {
		m.knockOutInPlace(high)
	} else {
		low.Items = slices.DeleteFunc(low.Items, func(item *Value) bool { return namedBy(item) != nil })
		high.Items = slices.DeleteFunc(high.Items, func(item *Value) bool { return isMarker[item] })
	}

	wasHigh := setOf(highs)
	left := setOf(high.Items)
	hit := map[string]bool{}
	unsure := !low.known()
	for _, item := range lows {
		unsure = unsure || !item.known()
		if marker := namedBy(item); marker != nil && !wasHigh[item] {
			m.record(Removed, marker, item)
			hit[marker.Text] = hit[marker.Text] || marker.Text != item.Text
		}
	}
	last := markers[0]
	for _, item := range highs {
		switch _, marked := m.target(item); {
		case left[item] || marked && hit[item.Text]:
		case !marked && item != bare:
			m.record(Lost, last, item)
		case unsure || !item.known():
			m.record(Unsure, item, item)
		default:
			m.record(Spent, item, item)
		}
		if item == bare || naming[item.Text] == item {
			last = item
		}
	}
}

// knockOutInPlace follows Ruby's delete_if over an array from which its own block deletes. The elements shift under the
// loop, which then skips some, and drops them.
func (m *merger) knockOutInPlace(array *Value) {
	read := 0
	kept := 0
	for ; read < len(array.Items); read++ {
		item := array.Items[read]
		if text, marked := m.target(item); marked {
			array.Items = slices.DeleteFunc(
				array.Items,
				func(v *Value) bool { return v.Kind == String && (v.Text == text || v.Text == item.Text) },
			)
		} else {
			array.Items[kept] = item
			kept++
		}
	}
	array.Items = array.Items[:min(kept, len(array.Items))]
}

func setOf(values []*Value) map[*Value]bool {
	set := make(map[*Value]bool, len(values))
	for _, v := range values {
		set[v] = true
	}
	return set
}
