// Package rewrite migrates expressions to expr: whole trees with [Paths], and one at a time with [Translate].
//
// A rewrite gives the same result as its original on every input for which the original gave one.
// Where that cannot be shown, the expression is left alone and the reason is reported.
package rewrite

import (
	"cmp"
	"context"
	"slices"

	"github.com/varmigrate/varmigrate/internal/progress"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// Paths works out the rewrites for the files at and below paths. It writes nothing.
// The error is for bad options or a cancelled context; a file's own faults are in the result.
func Paths(ctx context.Context, paths []string, options Options) (*Result, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	found, err := workspace.Load(ctx, paths, workspace.Options{
		Go: options.runs(
			goLiteralsPass,
		),
		Places: options.runs(expressionsPass),
		Piped:  workspace.ReadStdin(paths, options.StdinName, options.Stdin),
	})
	if err != nil {
		return nil, err
	}
	result := &Result{Sites: []Site{}, Errors: []FileError{}}
	progress.Stage(ctx, "following the variables of Ansible")
	inputs, err := migrateAnsible(found, options, result)
	if err != nil {
		return nil, err
	}
	workspace.Link(inputs)
	results := make([]fileResult, len(inputs))
	if err := workspace.InParallel(ctx, inputs, func(i int, in *workspace.Input) {
		results[i] = unlessContested(found, in, rewriteInput(found, in, options))
	}); err != nil {
		return nil, err
	}
	return collect(result, results, found.Problems), nil
}

type fileResult struct {
	sites  []Site
	change *Change
	err    error
}

func collect(result *Result, files []fileResult, problems []error) *Result {
	mixed := len(result.Sites) > 0
	for _, err := range problems {
		result.Errors = append(result.Errors, fileError("", err))
	}
	for _, file := range files {
		slices.SortStableFunc(file.sites, func(a, b Site) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
		result.Sites = append(result.Sites, file.sites...)
		if file.change != nil {
			result.Changes = append(result.Changes, *file.change)
		}
		if file.err != nil {
			result.Errors = append(result.Errors, fileError("", file.err))
		}
	}
	if mixed {
		slices.SortStableFunc(result.Sites, func(a, b Site) int { return cmp.Compare(a.File, b.File) })
		slices.SortStableFunc(result.Changes, func(a, b Change) int { return cmp.Compare(a.Path, b.Path) })
	}
	result.Errors = slices.Compact(result.Errors) // a fault in the settings is met once for each file
	return result
}
