package verify

import (
	"fmt"
	"slices"
	"strings"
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
	argoBudget  = 600
	shownBudget = 24
)

var checkedTags, checkedConditions, checkedSuggestions memory

// ArgoTags checks that two texts are filled in alike. It returns nil if they are.
func ArgoTags(before, after string, variables []Variable) *Difference {
	return checkedTags.recall(checkTags, before, after, variables)
}

func checkTags(before, after string, variables []Variable) *Difference {
	engine := newArgoEngine()
	run := func(text string, values map[string]string) outcome {
		return attempt(func() (any, error) { return engine.fill(text, values, strings.Count(before, "{{")) })
	}
	return eachInput(variables, argoBudget, func(values map[string]string) *Difference {
		if old, fresh := run(before, values), run(after, values); old.err != nil || old != fresh {
			return &Difference{old: old, new: fresh}
		}
		return nil
	})
}

// ArgoCondition checks that two values of when decide alike. It returns nil if they do.
func ArgoCondition(before, after string, variables []Variable) *Difference {
	return checkedConditions.recall(checkCondition, before, after, variables)
}

func checkCondition(before, after string, variables []Variable) *Difference {
	engine := newArgoEngine()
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
	return engine.compareConditions(before, after, variables, argoBudget)
}

// compareConditions also objects if the original never answers while the rewrite does, since that hides a fault.
func (e *argoEngine) compareConditions(before, after string, variables []Variable, budget int) *Difference {
	var answered bool
	var hidden *Difference
	found := eachInput(variables, budget, func(values map[string]string) *Difference {
		old := e.decide(before, values)
		if old.err != nil && (answered || hidden != nil) {
			return nil
		}
		fresh := e.decide(after, values)
		switch {
		case old.err == nil && old != fresh:
			return &Difference{old: old, new: fresh}
		case old.err == nil:
			answered = true
		case fresh.err == nil:
			hidden = &Difference{input: describe(variables, values), old: old, new: fresh}
		}
		return nil
	})
	if found != nil || answered {
		return found
	}
	return hidden
}

// ArgoOpposite looks for values on which both conditions answer, and answer differently. It returns nil if it finds
// none.
func ArgoOpposite(before, after string, variables []Variable) *Difference {
	return checkedSuggestions.recall(findOpposite, before, after, variables)
}

func findOpposite(before, after string, variables []Variable) *Difference {
	engine := newArgoEngine()
	variables = slices.Clone(variables)
	for i, v := range variables {
		variables[i].Probes = slices.Concat(v.Shown, v.Probes)
	}
	return eachInput(variables, argoBudget, func(values map[string]string) *Difference {
		old := engine.decide(before, values)
		if old.err != nil {
			return nil
		}
		if fresh := engine.decide(after, values); fresh.err == nil && old != fresh {
			return &Difference{old: old, new: fresh}
		}
		return nil
	})
}

// FalseUnfilled reports whether a condition is false, rather than true or an error, with its tags still in it.
func FalseUnfilled(condition string) bool { return decide(condition) == outcome{value: false} }

func eachInput(variables []Variable, budget int, compare func(values map[string]string) *Difference) *Difference {
	lengths := make([]int, len(variables))
	for i, v := range variables {
		lengths[i] = len(v.Probes)
	}
	values := map[string]string{}
	for choice := range combinations(lengths, budget) {
		for i, v := range variables {
			for _, name := range v.Names {
				values[name] = v.Probes[choice[i]]
			}
		}
		if d := compare(values); d != nil {
			d.input = describe(variables, values)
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
