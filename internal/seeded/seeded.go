// Package seeded runs property tests with a fixed seed, so that they pass or fail alike on every run.
package seeded

import (
	"flag"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

// Check runs property on count inputs. The flags -rapid.checks and -rapid.seed override the count and the seed.
func Check(t *testing.T, count int, property func(*rapid.T)) {
	t.Helper()
	for name, value := range map[string]string{"rapid.checks": strconv.Itoa(count), "rapid.seed": "1", "rapid.nofailfile": "true"} {
		// Setting the value directly leaves the flag unset, which is how the next test tells it from the user's choice.
		if !given(name) {
			if err := flag.Lookup(name).Value.Set(value); err != nil {
				t.Fatal(err)
			}
		}
	}
	rapid.Check(t, property)
}

func given(name string) (found bool) {
	flag.Visit(func(f *flag.Flag) { found = found || f.Name == name })
	return found
}
