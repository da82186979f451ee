package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/varmigrate/varmigrate/internal/workspace"
)

// recoverKilledRuns is the first step of a command that edits files.
func recoverKilledRuns(ctx context.Context, paths []string) error {
	ctx, stop := interruptible(ctx)
	defer stop()
	notes, err := workspace.Recover(paths)
	for _, note := range notes {
		fmt.Fprintln(os.Stderr, "Note:", note)
	}
	return cmp.Or(err, statusOf(ctx.Err() != nil, false))
}

// refuseHalfProject stops a command whose result would be wrong for a project that is migrated in part.
func refuseHalfProject(ctx context.Context, c *cli.Command) (context.Context, error) {
	if c.Name == "explain" || c.Name == "render" {
		return ctx, workspace.UnfinishedAround(cmp.Or(c.String("playbook"), "."))
	}
	return ctx, workspace.Unfinished(
		slices.DeleteFunc(slices.Clone(pathsOf(c)), func(path string) bool { return path == workspace.Stdin }),
	)
}
