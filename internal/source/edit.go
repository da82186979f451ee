package source

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Edit replaces the bytes from Start up to End with Text.
type Edit struct {
	Start, End int
	Text       string
}

// Apply returns text with the edits made. They may come in any order, but may
// not overlap. Insertions at one offset keep their order.
func Apply(text string, edits []Edit) (string, error) { return ApplyWithin(text, 0, edits) }

// ApplyWithin is [Apply] for a part of the text that the edits are in. The part starts at an offset.
func ApplyWithin(text string, offset int, edits []Edit) (string, error) {
	var out strings.Builder
	size := len(text)
	for _, e := range edits {
		size += len(e.Text) - (e.End - e.Start)
	}
	out.Grow(max(size, 0))
	done := 0
	for _, e := range sortEdits(edits) {
		e.Start = e.Start - offset
		e.End = e.End - offset
		if e.Start < 0 || e.End < e.Start || e.End > len(text) {
			return "", fmt.Errorf("the edit of bytes %d to %d is outside a text of %d bytes", e.Start, e.End, len(text))
		}
		if e.Start < done {
			return "", fmt.Errorf("edits overlap at byte %d", e.Start)
		}
		out.WriteString(text[done:e.Start])
		out.WriteString(e.Text)
		done = e.End
	}
	out.WriteString(text[done:])
	return out.String(), nil
}

func sortEdits(edits []Edit) []Edit {
	byPlace := func(a, b Edit) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End)) }
	if slices.IsSortedFunc(edits, byPlace) {
		return edits
	}
	return slices.SortedStableFunc(slices.Values(edits), byPlace)
}
