package forms

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible/release"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/source"
)

// fixesByScalar groups the fixes that only respell on a release. It has those of a whole file under nil.
func fixesByScalar(fixes []*check.Fix, inUse release.Release) map[*yaml.Node][]*check.Fix {
	byScalar := map[*yaml.Node][]*check.Fix{}
	for _, fix := range fixes {
		if len(fix.Edits) > 0 && !fix.Effect.Changes(inUse) {
			byScalar[fix.Scalar] = append(byScalar[fix.Scalar], fix)
		}
	}
	return byScalar
}

// fixedValues gives the fixed text for the text of each scalar that has fixes.
func fixedValues(fixes []*check.Fix) map[string]string {
	fixed := map[string]string{}
	for scalar, own := range fixesByScalar(fixes, release.Default) {
		if scalar == nil {
			continue
		}
		if text, ok := fixedText(scalar.Value, 0, own); ok {
			fixed[strings.TrimSpace(scalar.Value)] = strings.TrimSpace(text)
		}
	}
	return fixed
}

// choicesOf lists the sets of fixes that lint may come to make. Of two that touch, the first may leave nothing for the
// other to do, or be made a part of it.
func choicesOf(fixes []*check.Fix) [][]*check.Fix {
	var first, last []*check.Fix
	for i, fix := range fixes {
		if !slices.ContainsFunc(first, fix.Touches) {
			first = append(first, fix)
		}
		if other := fixes[len(fixes)-1-i]; !slices.ContainsFunc(last, other.Touches) {
			last = append(last, other)
		}
	}
	if len(first) == len(fixes) {
		return [][]*check.Fix{fixes}
	}
	return [][]*check.Fix{fixes, first, last}
}

// fixedText makes all the fixes of a text at once. The text starts at the offset shift of its scalar.
// lint takes several rounds for those that lie inside each other.
func fixedText(text string, shift int, fixes []*check.Fix) (string, bool) {
	type nestedEdit struct {
		source.Edit
		// rank orders the insertions at one offset: inner fixes close first, and then outer ones open first.
		rank int
	}
	var nested []nestedEdit
	for _, fix := range fixes {
		last := len(fix.Edits) - 1
		size := fix.Edits[last].End - fix.Edits[0].Start
		for i, edit := range fix.Edits {
			if edit.Start < shift || edit.End > shift+len(text) {
				return "", false
			}
			rank := 2*len(text) - size
			if i == last && last > 0 {
				rank = size
			}
			nested = append(nested, nestedEdit{edit, rank})
		}
	}
	slices.SortStableFunc(nested, func(a, b nestedEdit) int {
		return cmp.Or(a.Start-b.Start, a.End-b.End, a.rank-b.rank)
	})
	var edits []source.Edit
	for _, edit := range nested {
		edits = append(edits, edit.Edit)
	}
	fixed, err := source.ApplyWithin(text, shift, edits)
	return fixed, err == nil && len(edits) > 0
}
