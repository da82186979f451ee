package reach

import (
	"maps"
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// visitAbsentRoles evaluates every value at the calls of roles that are not there, since such a role may read any name.
func (f *walker) visitAbsentRoles(plays [][]*plan.Play) {
	var steps []*plan.Step
	mayBeEvaluated := func(text string) bool {
		n := f.names[text]
		return n != nil && (len(n.readers) > 0 || f.hasTemplate(text))
	}
	for _, occurrences := range plays {
		if len(callsOfAbsentRoles(occurrences[0])) == 0 {
			continue
		}
		for play := range f.unlike(occurrences, mayBeEvaluated) {
			steps = append(steps, callsOfAbsentRoles(play)...)
		}
	}
	if len(steps) == 0 {
		return
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(f.Definitions)), func(name string) bool {
		return !f.hasTemplate(name)
	})
	for _, step := range steps {
		v := f.visitAt(step)
		for _, name := range names {
			found := &list{}
			candidates := v.context().AppendCandidates(nil, name)
			for i := range candidates {
				found.candidates = append(found.candidates, &candidates[i])
			}
			v.values(found)
		}
	}
}

func (f *walker) hasTemplate(name string) bool {
	return slices.ContainsFunc(f.Definitions[name], func(v *varfile.Var) bool {
		return len(f.sitesOfValue(v.File, v.Value)) > 0
	})
}

// callsOfAbsentRoles gives the first and the last such call of each caller. Those between find what one of these does.
func callsOfAbsentRoles(play *plan.Play) (calls []*plan.Step) {
	last := map[*plan.Use]int{}
	count := map[*plan.Use]int{}
	for _, step := range play.Run.Steps[play.Start.Index+1 : play.End.Index] {
		if step.Unread == "" || step.Calls != nil || !step.Task.CallsRole() {
			continue
		}
		count[step.Use]++
		if count[step.Use] > 2 {
			calls[last[step.Use]] = step
			continue
		}
		last[step.Use] = len(calls)
		calls = append(calls, step)
	}
	return calls
}
