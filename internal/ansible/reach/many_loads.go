package reach

import (
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/ansible/scoped"
	"github.com/varmigrate/varmigrate/internal/ansible/vars"
)

// seesPast reports whether a read may find the loads that a list leaves out, though a later one surely ran.
func (r *Read) seesPast(earlier *vars.EarlierLoads, from *plan.Load) bool {
	if earlier == nil || earlier.HiddenBy == nil {
		return false
	}
	var first scoped.Source
	if r.Chain != nil {
		first = r.Chain[0]
	}
	if from != nil || first.Role != "" || first.Namespace != earlier.HiddenBy.Namespace {
		return true
	}
	return first.Namespace == "" && first.Scope != "" && first.Scope != scoped.Host
}

// touchEarlier notes the files that may win, and that a list leaves out.
func (v *visit) touchEarlier(earlier *vars.EarlierLoads) {
	if earlier.HiddenBy != nil || v.touched == nil {
		return
	}
	play := v.at.Step.Play.Play
	if v.touchedLoads[play] == nil {
		v.touchedLoads[play] = vars.SeenLoads{}
	}
	for _, f := range earlier.Unseen(v.touchedLoads[play]) {
		v.touch(f)
	}
}

// spellOutLoads gives whole lists to the reads for which the loads that were left out may still matter.
func (a *Analysis) spellOutLoads() {
	var abridged []*Read
	// Where a scope passes some loads by, compile asks whether any other read finds each of them.
	passedBy := map[*name]bool{}
	for _, read := range a.Reads {
		if slices.ContainsFunc(read.Views, func(v View) bool { return v.Earlier() != nil }) {
			abridged = append(abridged, read)
		}
	}
	if len(abridged) == 0 {
		return
	}
	for _, read := range abridged {
		passedBy[read.name] = false
	}
	for _, read := range a.Reads {
		if passed, matters := passedBy[read.name]; matters && !passed && read.Qualified() {
			passedBy[read.name] = !read.Erasable()
		}
	}
	all := lists{}
	for _, read := range abridged {
		needsAll := func(v View) bool {
			earlier := v.Earlier()
			return earlier != nil && earlier.HiddenBy == nil && (passedBy[read.name] || !read.findsLoadsIn(v))
		}
		if slices.ContainsFunc(read.Views, needsAll) || !read.findsOnlyHidingLoad() {
			read.spellOut(all)
		}
	}
}

// findsLoadsIn reports whether loads may win. If so many do, a migration gives none of them a namespace.
func (r *Read) findsLoadsIn(v View) bool {
	return slices.ContainsFunc(v.Under(r.Name, r.Chain), func(c *vars.Candidate) bool {
		return c.Level == vars.IncludeVars
	})
}

// findsOnlyHidingLoad reports whether a load that hides others, if there is one, is the one winner in every view. Else a
// migration may write a chain of several sources, and a hidden load may be in the first.
func (r *Read) findsOnlyHidingLoad() bool {
	at := slices.IndexFunc(r.Views, func(v View) bool { return v.Earlier() != nil && v.Earlier().HiddenBy != nil })
	if at < 0 {
		return true
	}
	hiding := r.Views[at].Earlier().HiddenBy
	return !slices.ContainsFunc(r.Views, func(v View) bool {
		winners := v.Under(r.Name, r.Chain)
		return len(winners) != 1 || winners[0].Load == nil || winners[0].Load.Node != hiding.Node
	})
}

func (r *Read) spellOut(all lists) {
	views := r.Views
	r.Views = nil
	r.seen = nil
	for _, v := range views {
		found := v.list
		if found.earlier != nil {
			found = all.intern(r.name, v.At.AppendCandidates(nil, r.Name), nil)
		}
		r.addView(found, v.From, v.At)
	}
}
