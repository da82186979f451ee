// Package rewrite migrates expressions to expr: whole trees with [Paths], and one at a time with [Translate].
//
// A rewrite gives the same result as its original on every input for which the original gave one.
// Where that cannot be shown, the expression is left alone and the reason is reported.
package rewrite

import (
	"context"

	"github.com/varmigrate/varmigrate/internal/pass/driver"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// Paths works out the rewrites for the files at and below paths. It writes nothing.
// The error is for bad options or a cancelled context; a file's own faults are in the result.
func Paths(ctx context.Context, paths []string, options Options) (*Result, error) {
	chosen, err := options.validated()
	if err != nil {
		return nil, err
	}
	needs := driver.Needs(chosen)
	needs.Piped = workspace.ReadStdin(paths, options.StdinName, options.Stdin)
	found, err := workspace.Load(ctx, paths, needs)
	if err != nil {
		return nil, err
	}
	result, err := driver.Run(ctx, found, chosen)
	if err != nil {
		return nil, err
	}
	return newResult(result), nil
}
