// Package verify runs a rewrite and its original on the real engines and compares the results.
// That is evidence, not proof: it finds a difference only on the inputs that it tries.
package verify

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"reflect"
	"runtime"
	"strings"
)

// A Difference is an input on which a rewrite and its original disagree.
type Difference struct {
	// Input describes the values that were tried.
	Input string
	// Old is what the original gives, and New what the rewrite gives.
	Old, New Outcome
	// Shown is set if the input is one that the project itself shows, rather than one made up for the check.
	Shown bool
}

func (d *Difference) String() string {
	if d.Input == "" {
		return fmt.Sprintf("the original %s and the rewrite %s", d.Old, d.New)
	}
	return fmt.Sprintf("with %s the original %s and the rewrite %s", d.Input, d.Old, d.New)
}

// An Outcome is what one run of an engine gives.
type Outcome struct {
	Value any
	Err   error
}

func (o Outcome) String() string {
	if o.Err != nil {
		firstLine, _, _ := strings.Cut(o.Err.Error(), "\n")
		return fmt.Sprintf("fails (%s)", firstLine)
	}
	return fmt.Sprintf("gives %#v", o.Value)
}

// Attempt runs an engine. Some of them panic on odd input, which is just another way to fail.
// A runtime error in our own code is a bug, and is not caught.
func Attempt(run func() (any, error)) (o Outcome) {
	defer func() {
		cause := recover()
		if _, isRuntime := cause.(runtime.Error); isRuntime && panickedInOwnCode() {
			panic(cause)
		}
		if cause != nil {
			o = Outcome{Err: fmt.Errorf("%v", cause)}
		}
	}()
	o.Value, o.Err = run()
	return o
}

// panickedInOwnCode tells the deferred function that calls it whether the panic began in this module.
func panickedInOwnCode() bool {
	module, _, _ := strings.Cut(reflect.TypeFor[Outcome]().PkgPath(), "internal/")
	callers := make([]uintptr, 16)
	const skipped = 3 // Callers, this function and the deferred one
	frames := runtime.CallersFrames(callers[:runtime.Callers(skipped, callers)])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, "runtime.") {
			return strings.HasPrefix(frame.Function, module)
		}
	}
}

// Combinations yields one index into each of several lists: every combination if there are at most budget,
// and otherwise about that many. Those favour the start of each list, so that is where the telling values belong.
// The slice is reused.
func Combinations(lengths []int, budget int) iter.Seq[[]int] {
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
