package vars

import (
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible/plan"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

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
	fits := func(pattern string) bool { return MatchesPattern(pattern, name) }
	for _, doubt := range c.world.Doubts {
		isAlike := func(other *plan.Doubt) bool {
			return other.Line == doubt.Line && other.File == doubt.File && other.Why == doubt.Why
		}
		if doubt.ValuesOnly && c.abstract() || slices.ContainsFunc(listed, isAlike) || !c.affectedBy(doubt) ||
			!slices.ContainsFunc(doubt.Names, fits) {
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
