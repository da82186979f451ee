package golden

import (
	"cmp"
	"slices"

	"github.com/varmigrate/varmigrate/internal/golden/store"
	"github.com/varmigrate/varmigrate/internal/secret"
)

// pairOff matches items that have the same key, in order, and returns the rest of both sides.
func pairOff[T any, K comparable](before, now []T, key func(T) K, paired func(before, now T)) (gone, added []T) {
	waiting := map[K][]int{}
	taken := make([]bool, len(before))
	for i, item := range before {
		waiting[key(item)] = append(waiting[key(item)], i)
	}
	for _, item := range now {
		k := key(item)
		if len(waiting[k]) == 0 {
			added = append(added, item)
			continue
		}
		taken[waiting[k][0]] = true
		if paired != nil {
			paired(before[waiting[k][0]], item)
		}
		waiting[k] = waiting[k][1:]
	}
	for i, item := range before {
		if !taken[i] {
			gone = append(gone, item)
		}
	}
	return gone, added
}

func (r *Report) compareExpressions(before, now []store.Expression, show func(string) string) {
	type expression = store.Expression
	add := func(old, e expression) {
		change := ExpressionChange{File: show(cmp.Or(e.File, old.Home)), Line: e.Line, Label: cmp.Or(e.Label, old.Label)}
		change.Before, change.After = shown(old.Text, e.Text)
		r.Expressions = append(r.Expressions, change)
	}
	digest := func(e expression) string { return store.Masked("", e.Text) }
	before, now = pairOff(before, now, func(e expression) [3]string { return [3]string{e.Home, e.Label, digest(e)} }, nil)
	// Those that keep their label are changed, before any is taken to have moved: two tasks may have swapped their
	// conditions.
	labelOf := func(e expression) [2]string { return [2]string{e.Home, e.Label} }
	kept := map[[2]string]bool{}
	pairOff(before, now, labelOf, func(e, _ expression) { kept[labelOf(e)] = true })
	before, now = pairOff(before, now, func(e expression) [3]string {
		if kept[labelOf(e)] {
			return [3]string{e.Home, e.Label, digest(e)}
		}
		return [3]string{e.Home, "", digest(e)}
	}, nil)
	byText := func(a, b expression) int { return cmp.Compare(a.Text, b.Text) }
	slices.SortStableFunc(before, byText)
	slices.SortStableFunc(now, byText)
	before, now = pairOff(before, now, labelOf, add)
	for _, e := range before {
		add(e, expression{})
	}
	for _, e := range now {
		add(expression{}, e)
	}
	slices.SortFunc(r.Expressions, func(a, b ExpressionChange) int {
		return cmp.Or(
			cmp.Compare(a.File, b.File),
			a.Line-b.Line,
			cmp.Compare(a.Label, b.Label),
			cmp.Compare(a.Before, b.Before),
			cmp.Compare(a.After, b.After),
		)
	})
}

// shown prepares two texts for a report. If either is masked, both are.
func shown(before, after string) (string, string) {
	if secret.Shaped(before) { // the first release stored these as they are
		before = store.Masked("", before)
	}
	if store.IsMasked(before) && after != "" && after[0] != '(' {
		after = before
	}
	if store.IsMasked(after) && before != "" && before[0] != '(' {
		before = after
	}
	return store.WithoutDigests(before), store.WithoutDigests(after)
}

func findingKey(f store.Finding) [3]string {
	return [3]string{f.Home, f.Rule, store.Masked("", f.Subject)}
}

func (r *Report) compareFindings(before, now []store.Finding, show func(string) string) {
	before, now = pairOff(before, now, findingKey, nil)
	for _, f := range now {
		r.NewFindings = append(
			r.NewFindings,
			Finding{f.Rule, f.Severity, show(f.File), f.Line, store.WithoutDigests(f.Subject), f.Message},
		)
	}
	for _, f := range before {
		r.ResolvedFindings = append(
			r.ResolvedFindings,
			Finding{Rule: f.Rule, File: show(f.Home), Subject: secret.MaskShapes(store.WithoutDigests(f.Subject))},
		)
	}
	slices.SortFunc(r.ResolvedFindings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Subject, b.Subject))
	})
}
