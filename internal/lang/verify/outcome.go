// Package verify runs a rewrite and its original on the real engines and compares the results.
// That is evidence, not proof: it finds a difference only on the inputs that it tries.
package verify

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"strings"
)

// A Difference is an input on which a rewrite and its original disagree.
type Difference struct {
	input    string
	old, new outcome
	// Shown is set if the input is one that the project itself shows, rather than one made up for the check.
	Shown bool
}

func (d *Difference) String() string {
	if d.input == "" {
		return fmt.Sprintf("the original %s and the rewrite %s", d.old, d.new)
	}
	return fmt.Sprintf("with %s the original %s and the rewrite %s", d.input, d.old, d.new)
}

type outcome struct {
	value any
	err   error
}

func (o outcome) String() string {
	if o.err != nil {
		firstLine, _, _ := strings.Cut(o.err.Error(), "\n")
		return fmt.Sprintf("fails (%s)", firstLine)
	}
	return fmt.Sprintf("gives %#v", o.value)
}

// attempt runs an engine. Some of them panic on odd input, which is just another way to fail.
func attempt(run func() (any, error)) (o outcome) {
	defer func() {
		if cause := recover(); cause != nil {
			o = outcome{err: fmt.Errorf("%v", cause)}
		}
	}()
	o.value, o.err = run()
	return o
}

// combinations yields one index into each of several lists: every combination if there are at most budget,
// and otherwise about that many. Those favour the start of each list, so that is where the telling values belong.
// The slice is reused.
func combinations(lengths []int, budget int) iter.Seq[[]int] {
	total := 1
	for _, length := range lengths {
		total = min(total*length, budget+1)
	}
	return func(yield func([]int) bool) {
		choice := make([]int, len(lengths))
		random := rand.New(rand.NewPCG(1, 2)) // fixed, so that every run reports the same
		for turn := range min(total, budget) {
			rest := turn
			for i, length := range lengths {
				if total <= budget {
					choice[i] = rest % length
					rest = rest / length
				} else {
					choice[i] = random.IntN(1 + random.IntN(length))
				}
			}
			if len(lengths) > 0 && total > budget {
				// One list at a time is walked in order, so that none of its values is left out.
				walked := turn % len(lengths)
				choice[walked] = turn / len(lengths) % lengths[walked]
			}
			if !yield(choice) {
				return
			}
		}
	}
}
