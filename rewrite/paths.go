// Package rewrite migrates expressions to expr: whole trees with [Paths], and one at a time with [Translate].
//
// A rewrite gives the same result as its original on every input for which the original gave one.
// Where that cannot be shown, the expression is left alone and the reason is reported.
package rewrite

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/varmigrate/varmigrate/internal/argo"
)

// Paths works out the rewrites for the files at and below paths. It writes nothing.
// The error is for bad options or a cancelled context; a file's own faults are in the result.
func Paths(ctx context.Context, paths []string, options Options) (*Result, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	inputs, problems := findInputs(paths, options)
	if err := inParallel(ctx, inputs, func(in *input) { in.load(options) }); err != nil {
		return nil, err
	}
	result := &Result{Sites: []Site{}, Errors: []FileError{}}
	inputs, err := migrateAnsible(paths, inputs, options, result)
	if err != nil {
		return nil, err
	}
	var manifests []*argo.Manifest
	for _, in := range inputs {
		if in.manifest != nil {
			manifests = append(manifests, in.manifest)
		}
	}
	argo.Link(manifests)
	if err := inParallel(ctx, inputs, func(in *input) { in.rewrite(options) }); err != nil {
		return nil, err
	}
	return collect(result, inputs, problems), nil
}

func inParallel(ctx context.Context, inputs []*input, work func(*input)) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, in := range inputs {
		group.Go(func() error {
			if ctx.Err() == nil {
				work(in)
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

type fileResult struct {
	sites  []Site
	change *Change
	err    error
}

func collect(result *Result, inputs []*input, problems []error) *Result {
	mixed := len(result.Sites) > 0
	for _, err := range problems {
		result.Errors = append(result.Errors, fileError("", err))
	}
	for _, in := range inputs {
		slices.SortStableFunc(in.result.sites, func(a, b Site) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
		result.Sites = append(result.Sites, in.result.sites...)
		if in.result.change != nil {
			result.Changes = append(result.Changes, *in.result.change)
		}
		if in.result.err != nil {
			result.Errors = append(result.Errors, fileError(in.Path, in.result.err))
		}
	}
	if mixed {
		slices.SortStableFunc(result.Sites, func(a, b Site) int { return cmp.Compare(a.File, b.File) })
		slices.SortStableFunc(result.Changes, func(a, b Change) int { return cmp.Compare(a.Path, b.Path) })
	}
	result.Errors = slices.Compact(result.Errors) // a fault in the settings is met once for each file
	return result
}
