package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/varmigrate/varmigrate/internal/refactor"
	"github.com/varmigrate/varmigrate/internal/report"
	"github.com/varmigrate/varmigrate/rewrite"
)

func renameCommand() *cli.Command {
	return &cli.Command{
		Name:      "rename",
		Usage:     "give an Ansible variable another name, wherever it is defined or read",
		ArgsUsage: "OLD NEW [PATH...]",
		Description: `Prints a diff that git apply accepts. The summary goes to standard error, with the mentions
that are left in comments, docs and scripts. If behaviour could change, it lists the
places and writes nothing. No file outside the PATHs is edited.

Exit status: 0 done; 1 refused; 2 wrong usage, an unknown name, or a file that could not
be written.`,
		Flags: append(ansibleFlags(),
			&cli.BoolFlag{Name: "write", Aliases: []string{"w"}, Usage: "edit the files in place"},
			&cli.BoolFlag{Name: "unsafe", Usage: "rename what can be edited, though behaviour may change"},
			&cli.StringFlag{Name: "format", Value: "diff", Usage: "print a diff, or json with every place (`FORMAT`)"},
		),
		Action: runRename,
	}
}

func runRename(ctx context.Context, c *cli.Command) error {
	format := c.String("format")
	switch {
	case c.NArg() < 2 || c.Args().First() == "":
		return usageError(c, errors.New("give the old name and the new one"))
	case !slices.Contains([]string{"diff", "text", "json"}, format):
		return usageError(c, fmt.Errorf("there is no format %q; choose diff or json", format))
	}
	paths := pathsAfter(c, 2)
	if c.Bool("write") {
		if err := recoverKilledRuns(ctx, paths); err != nil {
			return err
		}
	}
	projects, err := indexProjects(ctx, c, paths)
	if err != nil {
		return err
	}
	summary := report.NewRename(c.Args().Get(0), c.Args().Get(1))
	changes, err := renameIn(projects, summary)
	if err != nil {
		return err
	}
	refused := len(summary.Refusals) > 0 && (!c.Bool("unsafe") || len(changes) == 0)
	switch {
	case refused:
		summary.Edits = summary.Edits[:0]
	case c.Bool("write"):
		result := &rewrite.Result{Changes: changes}
		summary.Written = len(writeChanges(ctx, result)) == 0
		summary.Errors = append(summary.Errors, result.Errors...)
	case format != "json":
		result := &rewrite.Result{Changes: changes}
		err = report.Diffs(os.Stdout, showableRewrites(result))
		summary.Notes = append(summary.Notes, result.Notes...)
	}
	if format == "json" {
		err = report.JSON(os.Stdout, summary)
	} else {
		err = cmp.Or(err, summary.Print(os.Stderr))
	}
	return cmp.Or(err, statusOf(len(summary.Errors) > 0, refused))
}

// renameIn works the rename out in each project that has the name, and adds it to the summary.
func renameIn(projects []indexedProject, summary *report.Rename) (changes []rewrite.Change, err error) {
	known := false
	for _, project := range projects {
		renaming, err := refactor.Rename(project.index, summary.Old, summary.New, project.Options)
		if err != nil {
			return nil, err
		}
		if renaming.Found == 0 {
			continue
		}
		known = true
		summary.Add(renaming, refactor.NewQuoter(project.index))
		for _, edited := range renaming.Changes {
			change := rewrite.NewChange(edited.File.Path, edited.File.Text, edited.Text)
			change.Group = project.index.Root
			change.Private = edited.File.Private()
			changes = append(changes, change)
		}
	}
	if !known {
		return nil, fmt.Errorf("no variable %q is defined or read in the files that can be searched", summary.Old)
	}
	return changes, nil
}
