package golden

import (
	"cmp"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/golden/forms"
	"github.com/varmigrate/varmigrate/internal/golden/store"
	"github.com/varmigrate/varmigrate/internal/lazy"
)

// A formIn is a form of an expression in one file, or in one folder of tasks.
type formIn struct{ home, form string }

// expressionPairs is how the expressions of two versions correspond.
type expressionPairs struct {
	// gone and added hold those that have no partner which means the same.
	gone, added []store.Expression
	// respelt gives the later form for the earlier one of each that is written another way. There are count of those.
	respelt map[formIn]string
	count   int
}

// textKey is the same for a text and for its mask.
func textKey(e store.Expression) []string { return []string{store.FormDigest(e.Text)} }

func formKeys(e store.Expression) []string { return e.Forms }

func pairExpressions(before, now []store.Expression) *expressionPairs {
	p := &expressionPairs{gone: before, added: now, respelt: map[formIn]string{}}
	ownLabel := func(e store.Expression) string { return e.Label }
	p.pairBy(ownLabel)
	// Those that keep their label are changed, before any is taken to have moved: two tasks may have swapped their
	// conditions.
	stays := map[[2]string]bool{}
	pairOff(p.gone, p.added, labelIn, func(e, _ store.Expression) { stays[labelIn(e)] = true })
	labelIfItStays := func(e store.Expression) string {
		if stays[labelIn(e)] {
			return e.Label
		}
		return ""
	}
	p.pairBy(labelIfItStays)
	p.dropAddedByRespelling(before)
	return p
}

// dropAddedByRespelling takes out the new tags that a fix puts into a template without changing its result.
func (p *expressionPairs) dropAddedByRespelling(before []store.Expression) {
	if len(p.added) == 0 {
		return
	}
	withOtherForms := map[[2]string][]store.Expression{}
	for _, e := range before {
		if len(e.Forms) > 1 {
			e.Forms = slices.Clone(e.Forms)
			withOtherForms[labelIn(e)] = append(withOtherForms[labelIn(e)], e)
		}
	}
	p.added = slices.DeleteFunc(p.added, func(e store.Expression) bool {
		for _, old := range withOtherForms[labelIn(e)] {
			if at := slices.Index(old.Forms, store.AddedForm(old.Forms[0], e.Forms[0])); at > 0 {
				old.Forms[at] = "" // it stands for one tag
				p.count++
				return true
			}
		}
		return false
	})
}

// pairBy takes the closest partners first. One text may have other forms in another place, or once other files change.
func (p *expressionPairs) pairBy(label func(store.Expression) string) {
	p.pair(label, func(e store.Expression) []string { return []string{textKey(e)[0] + e.Forms[0]} })
	p.pair(label, formKeys)
	p.pair(label, textKey)
}

func labelIn(e store.Expression) [2]string { return [2]string{e.Home, e.Label} }

// pair takes out the expressions that have their home, their label and any one of their keys in common.
func (p *expressionPairs) pair(label func(store.Expression) string, keys func(store.Expression) []string) {
	waiting := map[[3]string][]int{}
	for i, e := range p.gone {
		for _, key := range keys(e) {
			at := [3]string{e.Home, label(e), key}
			waiting[at] = append(waiting[at], i)
		}
	}
	taken := make([]bool, len(p.gone))
	finds := func(e store.Expression) bool {
		for _, key := range keys(e) {
			at := [3]string{e.Home, label(e), key}
			for len(waiting[at]) > 0 && taken[waiting[at][0]] {
				waiting[at] = waiting[at][1:]
			}
			if len(waiting[at]) > 0 && !rescoped(p.gone[waiting[at][0]], e) {
				taken[waiting[at][0]] = true
				p.noteSpelling(p.gone[waiting[at][0]], e)
				return true
			}
		}
		return false
	}
	p.added = slices.DeleteFunc(slices.Clone(p.added), finds)
	var gone []store.Expression
	for i, e := range p.gone {
		if !taken[i] {
			gone = append(gone, e)
		}
	}
	p.gone = gone
}

func (p *expressionPairs) noteSpelling(before, now store.Expression) {
	if !before.Migrated && !slices.Equal(textKey(before), textKey(now)) {
		p.respelt[formIn{before.Home, before.Forms[0]}] = now.Forms[0]
		p.count++
	}
}

var scopeWord = lazy.Regexp(`(?:^|[^\w.'"])(Ansible|Host|Play|Global|Defaults|[AHPGD])\.`)

// rescoped reports whether two texts both name scopes, and not the same ones. Forms leave scopes out, but no migration
// changes a scope that is written already.
func rescoped(before, now store.Expression) bool {
	if before.Text == now.Text || before.Migrated {
		return false
	}
	scopes := func(text string) string {
		var initials strings.Builder
		for _, match := range scopeWord().FindAllStringSubmatch(text, -1) {
			initials.WriteByte(match[1][0])
		}
		return initials.String()
	}
	old := scopes(before.Text)
	current := scopes(now.Text)
	return old != "" && len(old) == len(current) && old != current
}

// hasMigratedForms reports whether any of the expressions come from a snapshot of format 1.
func hasMigratedForms(expressions []store.Expression) bool {
	return slices.ContainsFunc(expressions, func(e store.Expression) bool { return e.Migrated })
}

// alignFormats gives forms to the stored expressions of format 1, and takes today's for their files from migrated.
func alignFormats(stored, written, migrated []store.Expression) (before, now []store.Expression) {
	inFormat1 := map[string]bool{}
	before = slices.Clone(stored)
	for i, e := range before {
		if e.Migrated {
			inFormat1[e.Home] = true
			before[i].Forms = []string{store.FormDigest(e.Text), store.FormDigest(forms.OfMigrated(e.Text))}
		}
	}
	for _, e := range migrated {
		if inFormat1[e.Home] {
			now = append(now, e)
		}
	}
	// A file of which format 1 holds nothing may have expressions of a kind that it never held.
	hasMigrated := map[string]bool{}
	for _, e := range slices.Concat(migrated, stored) {
		hasMigrated[e.Home] = true
	}
	for _, e := range written {
		if !inFormat1[e.Home] && (len(inFormat1) == 0 || hasMigrated[e.Home]) {
			now = append(now, e)
		}
	}
	return before, now
}

func (r *Report) addExpressions(p *expressionPairs, show func(string) string) {
	r.Respelt = p.count
	add := func(old, e store.Expression) {
		change := ExpressionChange{
			File:  show(cmp.Or(e.File, old.File, old.Home)),
			Line:  e.Line,
			Label: cmp.Or(e.Label, old.Label),
		}
		change.Before, change.After = shown(old.Text, e.Text)
		r.Expressions = append(r.Expressions, change)
	}
	// Snapshots do not keep the order of a file, so both sides are put in that of their texts.
	byText := func(a, b store.Expression) int { return cmp.Compare(a.Text, b.Text) }
	gone := slices.SortedStableFunc(slices.Values(p.gone), byText)
	added := slices.SortedStableFunc(slices.Values(p.added), byText)
	gone, added = pairOff(gone, added, labelIn, add)
	for _, e := range gone {
		add(e, store.Expression{})
	}
	for _, e := range added {
		add(store.Expression{}, e)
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
