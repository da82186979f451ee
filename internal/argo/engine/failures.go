package engine

import (
	"slices"
	"strings"

	"github.com/Knetic/govaluate"

	"github.com/varmigrate/varmigrate/internal/lang/verify"
)

// A Condition is a when, cut at its tags.
type Condition struct {
	// Texts has one element more than Slots, which gives for each tag the index of its variable.
	Texts []string
	Slots []int
	// Values lists, for each variable, values that stand for all that it may take.
	Values [][]string
}

// AlwaysFails reports whether the condition gives an answer for none of the values.
func (c Condition) AlwaysFails() bool {
	lengths := make([]int, len(c.Values))
	combinations := 1
	for i, values := range c.Values {
		lengths[i] = len(values)
		combinations = min(combinations*len(values), probeBudget+1)
	}
	for choice := range verify.Combinations(lengths, probeBudget) {
		filled := c.fill(choice)
		// A sample may miss the values on which && or || passes over the failing part. Nothing passes over a syntax error.
		if decide(filled).Err == nil || combinations > probeBudget && parses(filled) {
			return false
		}
	}
	return true
}

// FailsOn reports whether the condition fails whenever one variable has a value.
func (c Condition) FailsOn(variable int, value string) bool {
	c.Values = slices.Clone(c.Values)
	c.Values[variable] = []string{value}
	return c.AlwaysFails()
}

func (c Condition) fill(choice []int) string {
	var filled strings.Builder
	for i, variable := range c.Slots {
		filled.WriteString(c.Texts[i])
		filled.WriteString(c.Values[variable][choice[variable]])
	}
	filled.WriteString(c.Texts[len(c.Slots)])
	return filled.String()
}

func parses(condition string) bool {
	return verify.Attempt(func() (any, error) { return govaluate.NewEvaluableExpression(condition) }).Err == nil
}

// Holds reports whether a condition without tags is true, rather than false or an error.
func Holds(condition string) bool { return decide(condition) == verify.Outcome{Value: true} }
