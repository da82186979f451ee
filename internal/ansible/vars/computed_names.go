package vars

import (
	"slices"

	"github.com/varmigrate/varmigrate/internal/ansible/eval"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// earlierRuns holds those of a [computedName] that may have taken place, latest first. Any name may be one that they
// set, so they are worked out once for a host and step.
type earlierRuns struct {
	runs       []earlierRun
	provenance eval.Provenance
}

type earlierRun struct {
	Candidate
	// done is nil if it is not known which names the run sets.
	done *outcome
}

// withGuesses adds, to the candidates from first on, the runs of each task whose computed name is or may be this one.
func (c *Context) withGuesses(found []Candidate, first int, name string) []Candidate {
	if c.abstract() && c.world.WithoutComputedNames {
		return found
	}
	written := len(found)
	for _, computed := range c.world.writers.computed {
		switch {
		case !MatchesPattern(computed.pattern, name):
		case c.abstract():
			found = c.addLatestGuess(found, computed.writers, name)
		default:
			found = c.addEarlierRuns(found, computed, name)
		}
	}
	if len(found) > written {
		slices.SortStableFunc(found[first:], latestFirst)
	}
	return found
}

func (c *Context) addEarlierRuns(found []Candidate, computed *computedName, name string) []Candidate {
	for _, run := range c.earlierRunsOf(computed) {
		if run.done == nil {
			found = append(found, asGuess(run.Candidate, name))
		} else if run.done.values[name] != nil {
			found = append(found, underName(run.Candidate, name))
		}
	}
	return found
}

func (c *Context) earlierRunsOf(computed *computedName) []earlierRun {
	holder := c
	if c.round != nil && c.contextKey == (contextKey{Host: c.Host, Step: c.Step}) { // a round has a context of its own
		holder = c.at(c.Step)
	}
	known, ok := holder.earlierRuns[computed]
	if !ok {
		known.provenance = c.world.Track(func() { known.runs = c.findEarlierRuns(computed.writers) })
		if holder.earlierRuns == nil {
			holder.earlierRuns = map[*computedName]earlierRuns{}
		}
		holder.earlierRuns[computed] = known
	}
	c.world.provenance.Add(known.provenance)
	return known.runs
}

// findEarlierRuns lists only the latest run whose names are not known, since any before it leaves no further doubt.
func (c *Context) findEarlierRuns(writers []writer) (runs []earlierRun) {
	hasUnknown := false
	for i := c.lastThatMayFollow(writers); i >= 0; i = c.lastThatMayFollow(writers[:i]) {
		run := earlierRun{Candidate: c.asAssigned(writers[i].candidate())}
		if run.Never() {
			continue
		}
		if run.Step.Index < c.Step.Index {
			if done := c.performer(run.Step).perform(); done.namesKnown {
				run.done = done
			}
		}
		if run.done != nil || !hasUnknown {
			runs = append(runs, run)
		}
		hasUnknown = hasUnknown || run.done == nil
	}
	return runs
}

// underName gives a run of a task with a computed name as a definition of the name that it sets.
func underName(run Candidate, name string) Candidate {
	run.Var = &varfile.Var{Name: name, File: run.File, Line: run.Line, Value: run.Value}
	run.Guess = false
	return run
}

func asGuess(run Candidate, name string) Candidate {
	guess := underName(run, name)
	guess.Verdict = run.and(Verdict{Why: "the name that it sets is computed: " + run.Name})
	guess.Guess = true
	return guess
}

// addLatestGuess is for any host, on which a task's earlier runs say no more than its latest.
func (c *Context) addLatestGuess(found []Candidate, runs []writer, name string) []Candidate {
	for i := c.lastThatMayFollow(runs); i >= 0; i = c.lastThatMayFollow(runs[:i]) {
		if run := c.asAssigned(runs[i].candidate()); !run.Never() {
			return append(found, asGuess(run, name))
		}
	}
	return found
}
