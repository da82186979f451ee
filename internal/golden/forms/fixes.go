package forms

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/source"
)

// fixesByScalar has those of a whole file under nil.
func fixesByScalar(fixes []*check.Fix) map[*yaml.Node][]*check.Fix {
	byScalar := map[*yaml.Node][]*check.Fix{}
	for _, fix := range fixes {
		if len(fix.Edits) > 0 {
			byScalar[fix.Scalar] = append(byScalar[fix.Scalar], fix)
		}
	}
	return byScalar
}

// fixedText makes all the fixes of a site at once. lint takes several rounds for those that lie inside each other.
func fixedText(site *ansible.Site, fixes []*check.Fix) (string, bool) {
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
			if edit.Start < site.Shift || edit.End > site.Shift+len(site.Text) {
				return "", false
			}
			rank := 2*len(site.Text) - size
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
	text, err := source.ApplyWithin(site.Text, site.Shift, edits)
	return text, err == nil && len(edits) > 0
}
