package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/varmigrate/varmigrate/golden"
	"github.com/varmigrate/varmigrate/internal/report"
)

func goldenCommand() *cli.Command {
	return &cli.Command{
		Name:   "golden",
		Usage:  "show a reviewer what a change does to each host's files, tasks and values",
		Action: unknownCommand,
		Commands: []*cli.Command{
			{
				Name:      "update",
				Usage:     "write the snapshots, to be committed",
				ArgsUsage: "[PATH...]",
				Description: `Writes what the projects at and below each PATH mean, by default to .varmigrate/golden at the top of the repository.
Nothing is stored from a private file or from -e. Committed secrets and ciphertext are stored as digests.`,
				Flags:  ansibleFlags(),
				Action: runGoldenUpdate,
			},
			{
				Name:      "check",
				Usage:     "compare with the snapshots, or with a git revision",
				ArgsUsage: "[PATH...]",
				Description: `Gives a summary, then the diffs of rendered files, the changed tasks and values with their hosts, and what was not compared.
Exit status: 0 no difference; 1 a difference, or a changed file that was not compared; 2 wrong usage, or a file or snapshot that could not be read.`,
				Flags: append([]cli.Flag{
					&cli.StringFlag{Name: "base", Usage: "compare with the git revision `REF`, and not with snapshots"},
					&cli.StringFlag{Name: "format", Value: "text", Usage: "print text, markdown or json (`FORMAT`)"},
				}, ansibleFlags()...),
				Action: runGoldenCheck,
			},
		},
	}
}

func goldenOptions(c *cli.Command) golden.Options {
	given := ansibleOptions(c)
	return golden.Options{
		Base:           c.String("base"),
		Inventories:    given.Inventories,
		ExtraVars:      given.ExtraVars,
		AnsibleVersion: given.Version,
	}
}

func runGoldenUpdate(ctx context.Context, c *cli.Command) error {
	ctx, stop := interruptible(ctx)
	defer stop()
	noteEnvironment(environmentIgnored)
	done, err := watched(ctx, golden.Update, pathsOf(c), goldenOptions(c))
	if err != nil {
		return err
	}
	var summary strings.Builder
	report.GoldenUpdated(&summary, done)
	_, err = os.Stderr.WriteString(summary.String())
	return cmp.Or(err, statusOf(len(done.Errors) > 0, false))
}

var goldenFormats = map[string]func(io.Writer, *golden.Report) error{
	"text": report.Golden, "markdown": report.GoldenMarkdown,
	"json": func(w io.Writer, r *golden.Report) error { return report.JSON(w, r) },
}

func runGoldenCheck(ctx context.Context, c *cli.Command) error {
	write := goldenFormats[c.String("format")]
	if write == nil {
		return usageError(c, fmt.Errorf("there is no format %q; choose text, markdown or json", c.String("format")))
	}
	ctx, stop := interruptible(ctx) // so that the copy of a revision is removed
	defer stop()
	noteEnvironment(environmentIgnored)
	result, err := watched(ctx, golden.Check, pathsOf(c), goldenOptions(c))
	if err != nil {
		return err
	}
	var remarks strings.Builder
	report.GoldenRemarks(&remarks, result.Errors, result.Notes)
	_, err = os.Stderr.WriteString(remarks.String())
	return cmp.Or(err, write(os.Stdout, result), statusOf(len(result.Errors) > 0, result.Differs()))
}
