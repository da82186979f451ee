// Package driver runs the passes of all hosts over a workspace. It is the one place that lists them.
package driver

import (
	"cmp"
	"context"
	"slices"

	ansiblepasses "github.com/varmigrate/varmigrate/internal/ansible/passes"
	argopasses "github.com/varmigrate/varmigrate/internal/argo/passes"
	"github.com/varmigrate/varmigrate/internal/embedded"
	"github.com/varmigrate/varmigrate/internal/pass"
	"github.com/varmigrate/varmigrate/internal/progress"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

// Passes lists the passes.
func Passes() []pass.Pass {
	perFile := []pass.Pass{argopasses.Tags, argopasses.When, embedded.Expressions, embedded.GoLiterals}
	return append(perFile, ansiblepasses.All...)
}

// Needs says what a workspace must be loaded with for [Run].
func Needs(options pass.Options) workspace.Options {
	return workspace.Options{
		Go:      options.Runs(embedded.GoLiterals),
		Places:  options.Runs(embedded.Expressions),
		Privacy: options.Scoped,
	}
}

// Run works out the rewrites for a workspace. It writes nothing. The options must have passed [Validate].
func Run(ctx context.Context, found *workspace.Workspace, options pass.Options) (*pass.Result, error) {
	result := &pass.Result{}
	progress.Stage(ctx, "following the variables of Ansible")
	inputs, err := ansiblepasses.Run(found, options, result)
	if err != nil {
		return nil, err
	}
	workspace.Link(inputs)
	files := make([]pass.FileResult, len(inputs))
	err = workspace.InParallel(ctx, inputs, func(i int, in *workspace.Input) {
		files[i] = unlessProtected(found, in, RewriteInput(found, in, options))
	})
	if err != nil {
		return nil, err
	}
	result = collect(result, files, found.Problems)
	hidePrivate(found.Loader, result)
	return result, nil
}

func collect(result *pass.Result, files []pass.FileResult, problems []error) *pass.Result {
	mixed := len(result.Sites) > 0
	for _, err := range problems {
		result.Errors = append(result.Errors, pass.NewFileError("", err))
	}
	for _, file := range files {
		slices.SortStableFunc(file.Sites, func(a, b pass.Site) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
		result.Sites = append(result.Sites, file.Sites...)
		if file.Change != nil {
			result.Changes = append(result.Changes, *file.Change)
		}
		if file.Err != nil {
			result.Errors = append(result.Errors, pass.NewFileError("", file.Err))
		}
	}
	if mixed {
		slices.SortStableFunc(result.Sites, func(a, b pass.Site) int { return cmp.Compare(a.File, b.File) })
		slices.SortStableFunc(result.Changes, func(a, b pass.Change) int { return cmp.Compare(a.File.Path, b.File.Path) })
	}
	result.Errors = slices.Compact(result.Errors) // a fault in the settings is met once for each file
	return result
}
