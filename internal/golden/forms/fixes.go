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

// fixedText makes the fixes of a text, which starts at the offset shift of its scalar. Of two that replace the same
// part, it makes the first, as lint does.
func fixedText(text string, shift int, fixes []*check.Fix) (string, bool) {
	if fixed, ok := withAllFixes(text, shift, fixes); ok {
		return fixed, true
	}
	var apart []*check.Fix
	for _, fix := range fixes {
		if !slices.ContainsFunc(apart, fix.Touches) {
			apart = append(apart, fix)
		}
	}
	return withAllFixes(text, shift, apart)
}

// withAllFixes makes some fixes at once, where lint takes several rounds for those that lie inside each other.
func withAllFixes(text string, shift int, fixes []*check.Fix) (string, bool) {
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
