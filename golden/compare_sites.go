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

func (r *Report) compareSites(before, now *store.State, show func(string) string) {
	pairs := pairExpressions(before.Expressions, now.Expressions)
	r.addExpressions(pairs, show)
	gone, added := pairs.pairFindings(before.Findings, now.Findings)
	if len(before.Format1) > 0 { // whose digests are of subjects that still had their secrets in them
		gone, added = pairOff(gone, added, func(f store.Finding) [3]string {
			return [3]string{f.Home, f.Rule, store.WithoutDigests(f.Subject)}
		}, nil)
	}
	r.addFindings(gone, added, show)
}

// pairFindings returns the findings that only one side has. Those of an expression that was only respelt are not gone.
func (p *expressionPairs) pairFindings(before, now []store.Finding) (gone, added []store.Finding) {
	type placedKey struct {
		key [3]string
		in  string
	}
	before, now = pairOff(before, now, func(f store.Finding) placedKey { return placedKey{findingKey(f), f.In} }, nil)
	var respelt []store.Finding
	for _, f := range before {
		if form, ok := p.respelt[formIn{f.Home, f.In}]; ok {
			f.In = form
			respelt = append(respelt, f)
		} else {
			gone = append(gone, f)
		}
	}
	respelt, now = pairOff(respelt, now, func(f store.Finding) [3]string { return [3]string{f.Home, f.Rule, f.In} }, nil)
	// A finding at a name may have shared its line with an expression that is now on another.
	_, now = pairOff(respelt, now, findingKey, nil)
	return pairOff(gone, now, findingKey, nil)
}

func (r *Report) addFindings(before, now []store.Finding, show func(string) string) {
	for _, f := range now {
		r.NewFindings = append(
			r.NewFindings,
			Finding{f.Rule, f.Severity, show(f.File), f.Line, store.WithoutDigests(f.Subject), f.Message},
		)
	}
	for _, f := range before {
		r.ResolvedFindings = append(
			r.ResolvedFindings,
			Finding{
				Rule:    f.Rule,
				File:    show(cmp.Or(f.File, f.Home)),
				Subject: secret.MaskShapes(store.WithoutDigests(f.Subject)),
			},
		)
	}
	slices.SortFunc(r.ResolvedFindings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Subject, b.Subject))
	})
}
