package vars

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// A doubtIndex holds the numbers of a run's doubts by what they may change. One doubt may list all the names of a role.
type doubtIndex struct{ byName, byPattern map[string][]int }

func indexDoubts(doubts []*plan.Doubt) doubtIndex {
	index := doubtIndex{byName: map[string][]int{}, byPattern: map[string][]int{}}
	for number, doubt := range doubts {
		for _, name := range doubt.Names {
			numbers := index.byName
			if strings.Contains(name, ansible.Wildcard) {
				numbers = index.byPattern
			}
			numbers[name] = append(numbers[name], number)
		}
	}
	return index
}

// about lists the numbers of the doubts that may change a name, in order.
func (index doubtIndex) about(name string) []int {
	found := slices.Clone(index.byName[name])
	for pattern, numbers := range index.byPattern {
		if MatchesPattern(pattern, name) {
			found = append(found, numbers...)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// unmodelled appends a guess for each setting and keyword that may change a name in a way that is not followed.
func (c *Context) unmodelled(found []Candidate, name string) []Candidate {
	if !c.abstract() {
		for _, why := range c.world.Config.Doubts {
			guess := unwritten(name, SetFact, maybe(false, "%s", why))
			guess.Guess = true
			found = append(found, guess)
		}
	}
	// A task that is included many times gives the same doubt each time.
	var listed []*plan.Doubt
	for _, number := range c.world.doubts().about(name) {
		doubt := c.world.Doubts[number]
		isAlike := func(other *plan.Doubt) bool {
			return other.Line == doubt.Line && other.File == doubt.File && other.Why == doubt.Why
		}
		if doubt.ValuesOnly && c.abstract() || slices.ContainsFunc(listed, isAlike) || !c.affectedBy(doubt) {
			continue
		}
		listed = append(listed, doubt)
		found = append(found, Candidate{
			Var:     &varfile.Var{Name: name, File: doubt.File, Line: doubt.Line},
			Verdict: maybe(false, "at %s:%d, %s", doubt.File.Path, doubt.Line, doubt.Why),
			Level:   SetFact,
			Guess:   true,
		})
	}
	return found
}

func (c *Context) affectedBy(doubt *plan.Doubt) bool {
	if c.Step.Index > doubt.Last {
		return false
	}
	return c.Step.Index >= doubt.First || doubt.Step.Task != nil && c.mayFollow(doubt.Step)
}
