package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/varmigrate/varmigrate/internal/report"
	"github.com/varmigrate/varmigrate/rewrite"
)

func unsafeFlag() cli.Flag {
	return &cli.BoolFlag{Name: "unsafe", Usage: "also apply suggestions, which may change behaviour"}
}

func plainFlag() cli.Flag {
	return &cli.BoolFlag{
		Name:  "plain",
		Usage: "write govaluate's rules as people do; the program must then run them with exprlib.CompileGovaluate",
	}
}

func argoVersionFlag() cli.Flag {
	return &cli.StringFlag{
		Name:        "argo-version",
		Usage:       "write for Argo `RELEASE`, such as 4.0.5 or 3.7",
		DefaultText: "every release from 3.6 on",
	}
}

func rewriteCommand() *cli.Command {
	description := `Reads the YAML, JSON and templates at and below each PATH, by default the current folder,
and prints a diff that git apply accepts. The summary goes to standard error.
Ansible is migrated only with --scoped.
A PATH of - is standard input; with -w the new text goes to standard output.

Exit status: 0 done; 1 with --check, something would change; 2 wrong usage, or a
file that could not be read, parsed or written.

Passes:`
	for _, pass := range rewrite.Passes() {
		description += fmt.Sprintf("\n   %-20s %s", pass.Name, pass.Doc)
	}
	return &cli.Command{
		Name:        "rewrite",
		Usage:       "migrate the expressions in files to expr",
		ArgsUsage:   "[PATH...]",
		Description: description,
		Flags: append([]cli.Flag{
			&cli.BoolFlag{Name: "write", Aliases: []string{"w"}, Usage: "edit the files in place"},
			&cli.BoolFlag{Name: "check", Usage: "exit with 1 if anything would change"},
			&cli.StringSliceFlag{Name: "only", Usage: "run only these `PASSES`, comma-separated"},
			&cli.StringSliceFlag{Name: "skip", Usage: "leave out these `PASSES`, comma-separated"},
			unsafeFlag(),
			plainFlag(),
			argoVersionFlag(),
			&cli.StringFlag{
				Name:  "delims",
				Usage: "in Helm charts, write expr between `'OPEN CLOSE'`, such as '@( )', and drop the escapes",
			},
			&cli.StringFlag{Name: "format", Value: "diff", Usage: "print a diff, or json with every site (`FORMAT`)"},
			&cli.BoolFlag{Name: "verbose", Usage: "list every skipped site in the summary"},
			&cli.StringFlag{Name: "stdin-filename", Usage: "the `NAME` of the file on standard input"},
			&cli.BoolFlag{Name: "scoped", Usage: "also migrate Ansible, which then runs through varmigrate compile"},
			&cli.StringFlag{
				Name: "qualify",
				Usage: "give a scope to all names that have one, or only where the winner would have changed " +
					"(`CHOICE`: all, changed)",
				DefaultText: "all",
			},
			&cli.BoolFlag{Name: "short-scopes", Usage: "write A, H, P, G and D for the scopes"},
		}, ansibleFlags()...),
		Action: runRewrite,
	}
}

func runRewrite(ctx context.Context, c *cli.Command) error {
	paths := pathsOf(c)
	format := c.String("format")
	filter := c.Bool("write") && slices.Contains(paths, "-")
	switch {
	case !slices.Contains([]string{"diff", "text", "json"}, format):
		return usageError(c, fmt.Errorf("there is no format %q; choose diff or json", format))
	case filter && (len(paths) > 1 || format == "json"):
		return usageError(
			c,
			errors.New("-w with standard input prints the new text, so it takes no other PATH and no --format json"),
		)
	}
	if c.Bool("write") && !filter {
		if err := recoverKilledRuns(ctx, paths); err != nil {
			return err
		}
	}
	var piped bytes.Buffer
	stdin := io.TeeReader(os.Stdin, &piped)
	given := ansibleOptions(c)
	result, err := watched(ctx, rewrite.Paths, paths, rewrite.Options{
		Only:           c.StringSlice("only"),
		Skip:           c.StringSlice("skip"),
		Unsafe:         c.Bool("unsafe"),
		ArgoVersion:    c.String("argo-version"),
		Delims:         c.String("delims"),
		Plain:          c.Bool("plain"),
		Scoped:         c.Bool("scoped"),
		Qualify:        c.String("qualify"),
		ShortScopes:    c.Bool("short-scopes"),
		Inventories:    given.Inventories,
		ExtraVars:      given.ExtraVars,
		AnsibleVersion: given.Version,
		Stdin:          stdin,
		StdinName:      c.String("stdin-filename"),
	})
	if err != nil {
		return usageError(c, err)
	}

	summary := report.Rewrite{Result: result, Verbose: c.Bool("verbose"), Writing: c.Bool("write")}
	switch {
	case filter && len(result.Changes) > 0:
		_, err = io.WriteString(os.Stdout, result.Changes[0].Text)
	case filter:
		_, err = io.Copy(os.Stdout, io.MultiReader(&piped, os.Stdin))
	case c.Bool("write"):
		summary.Unwritten = writeChanges(ctx, result)
	case format != "json":
		err = report.Diffs(os.Stdout, showableRewrites(result))
	}
	if format == "json" {
		err = report.JSON(os.Stdout, result)
	}
	if err = cmp.Or(err, summary.Print(os.Stderr)); err != nil {
		return err
	}
	return statusOf(len(result.Errors) > 0, c.Bool("check") && len(result.Changes) > 0)
}

// writeChanges adds an error to the result for each file that it does not write, and returns their paths.
func writeChanges(ctx context.Context, result *rewrite.Result) (unwritten []string) {
	ctx, stop := interruptible(ctx)
	defer stop()
	return result.Write(ctx)
}

// showableRewrites leaves out the changes of private files, and notes each.
func showableRewrites(result *rewrite.Result) []rewrite.Change {
	var showable []rewrite.Change
	for _, change := range result.Changes {
		if change.Private {
			result.Notes = append(result.Notes, change.Path+" is private, so its diff is not shown; -w still rewrites it.")
		} else {
			showable = append(showable, change)
		}
	}
	return showable
}
