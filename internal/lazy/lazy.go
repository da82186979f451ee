// Package lazy keeps regular expressions off the start-up path. One run uses few of the program's patterns, and
// compiling them all takes longer than linting a small file.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that compiles the pattern at its first call. That call panics if the pattern is invalid.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
