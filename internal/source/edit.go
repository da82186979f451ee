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
func Apply(text string, edits []Edit) (string, error) {
	var out strings.Builder
	out.Grow(len(text))
	done := 0
	for _, e := range sortEdits(edits) {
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
	return slices.SortedStableFunc(slices.Values(edits), func(a, b Edit) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	})
}
