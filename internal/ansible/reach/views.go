package reach

import (
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
)

// A View is what a read may find in one or more places that are alike.
type View struct {
	// All holds every candidate, strongest first by today's order, but for those of [View.Earlier].
	All []*vars.Candidate
	// From is the load of the file that holds the read, if any.
	From *plan.Load
	At   *vars.Context

	list *list
}

// Earlier returns the loads that All leaves out, or nil. They are left out only where they cannot change how the read
// is written: one load that hides them wins alone, or too many may win for any to be given a namespace.
func (v View) Earlier() *vars.EarlierLoads { return v.list.earlier }

// Winners lists, of candidates that are in order, those that may win: down to the first that is sure to be there, or
// all if they may be merged.
// Extra vars win under any rules, and files that cannot be read are taken to hide nothing, so both are left out.
func (v View) Winners(candidates []*vars.Candidate) []*vars.Candidate {
	winners := v.appendWinners(slices.Grow(make([]*vars.Candidate, 0, 32), len(candidates)), candidates)
	if slices.Equal(winners, candidates[:len(winners)]) {
		return candidates[:len(winners):len(winners)]
	}
	return append([]*vars.Candidate(nil), winners...)
}

// appendWinners appends them to a list that is empty. It may be the start of the candidates.
func (v View) appendWinners(winners, candidates []*vars.Candidate) []*vars.Candidate {
	merging := false
	for _, candidate := range candidates {
		if candidate.Never() || candidate.Guess || candidate.Level == vars.ExtraVars {
			continue
		}
		if candidate.Level.OfInventory() || !repeats(winners, candidate) {
			winners = append(winners, candidate)
		}
		merging = merging || v.At.Merges(*candidate)
		if candidate.Always() && !merging {
			break
		}
	}
	return winners
}

// repeats looks for a definition among the last few winners. One that is listed twice does no harm, and a long search
// would.
func repeats(winners []*vars.Candidate, candidate *vars.Candidate) bool {
	const few = 16
	for i := len(winners) - 1; i >= max(0, len(winners)-few); i-- {
		if same(winners[i], candidate) {
			return true
		}
	}
	return false
}

// same tells two ways to one definition apart, since either may be the one that is in force.
func same(a, b *vars.Candidate) bool {
	return a == b || a.Load == b.Load && a.Via == b.Via && a.Level == b.Level &&
		(a.Var == b.Var || a.Value == nil && b.Value == nil && a.File == b.File && a.Line == b.Line)
}

// Same reports whether two lists of winners hold the same definitions in the same order.
func Same(a, b []*vars.Candidate) bool { return slices.EqualFunc(a, b, same) }

// Today lists the definitions that may win on stock Ansible.
func (v View) Today() []*vars.Candidate { return v.Winners(v.All) }

// Under lists the definitions that may win for a name with a chain. A nil chain is a name in Jinja.
func (v View) Under(name string, chain []scoped.Source) []*vars.Candidate {
	return v.Winners(v.At.Select(v.All, name, chain, v.From))
}

// Gives reports whether [View.Under] is the [Same] as some winners.
func (v View) Gives(name string, chain []scoped.Source, winners []*vars.Candidate) bool {
	var room [32]*vars.Candidate
	chosen := v.At.AppendSelected(slices.Grow(room[:0], len(v.All)), v.All, name, chain, v.From)
	return Same(v.appendWinners(chosen[:0], chosen), winners)
}

// Erasable reports whether stock Ansible gives the bare name the meaning that the read has.
func (r *Read) Erasable() bool {
	return !slices.ContainsFunc(r.Views, func(v View) bool {
		mayDiffer := r.Chain != nil || slices.ContainsFunc(v.All, (*vars.Candidate).Enclosed)
		return mayDiffer && !v.Gives(r.Name, r.Chain, v.Today())
	})
}
