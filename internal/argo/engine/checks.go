package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/lang/verify"
)

// A Variable is a name that an Argo text reads, with the values to try for it.
type Variable struct {
	// Names are the names under which Argo offers this one value.
	Names []string
	// Probes are made-up values. Where the original fails on one, the rewrite is free.
	Probes []string
	// Shown are values that the manifest shows. On these the rewrite may not even turn a failure into an answer.
	Shown []string
}

const (
	probeBudget = 600
	shownBudget = 24
)

var checkedTags, checkedConditions, checkedSuggestions cache

// CompareTags checks that two texts are filled in alike. It returns nil if they are.
func CompareTags(before, after string, variables []Variable) *verify.Difference {
	return checkedTags.get(checkTags, before, after, variables)
}

func checkTags(before, after string, variables []Variable) *verify.Difference {
	engine := newController()
	run := func(text string, values map[string]string) verify.Outcome {
		return verify.Attempt(func() (any, error) { return engine.fill(text, values, strings.Count(before, "{{")) })
	}
	return eachInput(variables, probeBudget, func(values map[string]string) *verify.Difference {
		if old, fresh := run(before, values), run(after, values); old.Err != nil || old != fresh {
			return &verify.Difference{Old: old, New: fresh}
		}
		return nil
	})
}

// CompareConditions checks that two values of when decide alike. It returns nil if they do.
func CompareConditions(before, after string, variables []Variable) *verify.Difference {
	return checkedConditions.get(checkCondition, before, after, variables)
}

func checkCondition(before, after string, variables []Variable) *verify.Difference {
	engine := newController()
	for i, v := range variables {
		for _, shown := range v.Shown {
			fixed := slices.Clone(variables)
			fixed[i].Probes = []string{shown}
			if d := engine.compareConditions(before, after, fixed, shownBudget*len(variables)); d != nil {
				d.Shown = true
				return d
			}
		}
	}
	return engine.compareConditions(before, after, variables, probeBudget)
}

// compareConditions also objects if the original never answers while the rewrite does, since that hides a fault.
func (e *controller) compareConditions(before, after string, variables []Variable, budget int) *verify.Difference {
	var answered bool
	var hidden *verify.Difference
	found := eachInput(variables, budget, func(values map[string]string) *verify.Difference {
		old := e.decide(before, values)
		if old.Err != nil && (answered || hidden != nil) {
			return nil
		}
		fresh := e.decide(after, values)
		switch {
		case old.Err == nil && old != fresh:
			return &verify.Difference{Old: old, New: fresh}
		case old.Err == nil:
			answered = true
		case fresh.Err == nil:
			hidden = &verify.Difference{Input: describe(variables, values), Old: old, New: fresh}
		}
		return nil
	})
	if found != nil || answered {
		return found
	}
	return hidden
}

// FindOpposite looks for values on which both conditions answer, and answer differently. It returns nil if it finds
// none.
func FindOpposite(before, after string, variables []Variable) *verify.Difference {
	return checkedSuggestions.get(findOpposite, before, after, variables)
}

func findOpposite(before, after string, variables []Variable) *verify.Difference {
	engine := newController()
	variables = slices.Clone(variables)
	for i, v := range variables {
		variables[i].Probes = slices.Concat(v.Shown, v.Probes)
	}
	return eachInput(variables, probeBudget, func(values map[string]string) *verify.Difference {
		old := engine.decide(before, values)
		if old.Err != nil {
			return nil
		}
		if fresh := engine.decide(after, values); fresh.Err == nil && old != fresh {
			return &verify.Difference{Old: old, New: fresh}
		}
		return nil
	})
}

// FalseUnfilled reports whether a condition is false, rather than true or an error, with its tags still in it.
func FalseUnfilled(condition string) bool { return decide(condition) == verify.Outcome{Value: false} }

func eachInput(
	variables []Variable,
	budget int,
	compare func(values map[string]string) *verify.Difference,
) *verify.Difference {
	lengths := make([]int, len(variables))
	for i, v := range variables {
		lengths[i] = len(v.Probes)
	}
	values := map[string]string{}
	for choice := range verify.Combinations(lengths, budget) {
		for i, v := range variables {
			for _, name := range v.Names {
				values[name] = v.Probes[choice[i]]
			}
		}
		if d := compare(values); d != nil {
			d.Input = describe(variables, values)
			return d
		}
	}
	return nil
}

func describe(variables []Variable, values map[string]string) string {
	var parts []string
	for _, v := range variables {
		parts = append(parts, fmt.Sprintf("%s = %q", v.Names[0], values[v.Names[0]]))
	}
	return strings.Join(parts, ", ")
}
