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
	"github.com/varmigrate/varmigrate/lint"
	"github.com/varmigrate/varmigrate/rewrite"
)

func lintCommand() *cli.Command {
	return &cli.Command{
		Name:      "lint",
		Usage:     "report ambiguous precedence and faults of variables",
		ArgsUsage: "[PATH...]",
		Description: `Reports the findings at and below each PATH, by default the current folder, and reads the rest of its project for context.
A fixed file still runs on the engine that it was written for. varmigrate rules lists the rules.

To silence a finding, put this on its line or the line before:   # varmigrate: ignore RULE

Exit status: 0 nothing above a note; 1 a warning or an error; 2 wrong usage, or a file that could not be read or written.`,
		Flags: append([]cli.Flag{
			&cli.BoolFlag{Name: "fix", Usage: "make the safe fixes, and report what is left"},
			&cli.BoolFlag{Name: "diff", Usage: "print the safe fixes as a diff, and change nothing"},
			&cli.StringSliceFlag{Name: "only", Usage: "run only these `RULES`, comma-separated"},
			&cli.StringSliceFlag{Name: "skip", Usage: "leave out these `RULES`, comma-separated"},
			&cli.StringFlag{Name: "format", Value: "text", Usage: "print text, json, sarif, github or gitlab (`FORMAT`)"},
			&cli.BoolFlag{Name: "quiet", Aliases: []string{"q"}, Usage: "leave out the notes"},
			&cli.StringFlag{Name: "baseline", Usage: "accept the findings in `FILE`"},
			&cli.StringFlag{Name: "write-baseline", Usage: "write today's findings to `FILE`"},
			&cli.StringFlag{
				Name:        "whitespace",
				Usage:       "the Jinja `SETTING` that Salt's files are written for: default, trim, lstrip or both",
				DefaultText: "default",
			},
			&cli.StringFlag{
				Name:        "whitespace-fix",
				Usage:       "the `FORM` of their fix: marks, old-jinja (before 3.0) or header",
				DefaultText: "marks",
			},
			&cli.StringFlag{
				Name:        "argo-version",
				Usage:       "check expressions against Argo `RELEASE`, such as 4.0.5 or 3.7",
				DefaultText: "every release from 3.6 on",
			},
			&cli.StringFlag{Name: "stdin-filename", Usage: "the `NAME` of the file on standard input"},
		}, ansibleFlags()...),
		Action: runLint,
	}
}

var findingFormats = map[string]func(*lint.Result) error{
	"text":   func(r *lint.Result) error { return report.Findings(os.Stdout, r.Findings) },
	"json":   func(r *lint.Result) error { return report.JSON(os.Stdout, r) },
	"sarif":  func(r *lint.Result) error { return report.SARIF(os.Stdout, r.Findings, version()) },
	"github": func(r *lint.Result) error { return report.Annotations(os.Stdout, r.Findings) },
	"gitlab": func(r *lint.Result) error { return report.CodeQuality(os.Stdout, r.Findings) },
}

func runLint(ctx context.Context, c *cli.Command) error {
	paths := pathsOf(c)
	format := c.String("format")
	accept := c.String("write-baseline")
	preview := c.Bool("diff")
	filter := c.Bool("fix") && !preview && slices.Contains(paths, "-")
	switch {
	case findingFormats[format] == nil:
		return usageError(c, fmt.Errorf("there is no format %q; choose text, json, sarif, github or gitlab", format))
	case (filter || preview) && (format != "text" || accept != "") || filter && len(paths) > 1:
		return usageError(
			c,
			errors.New(
				"--diff, and --fix with standard input, print the new text, so they take no --format or --write-baseline; "+
					"the second takes no other PATH",
			),
		)
	}
	if c.Bool("fix") && !preview && !filter {
		if err := recoverKilledRuns(ctx, paths); err != nil {
			return err
		}
	}
	var piped bytes.Buffer
	noteEnvironment(environmentIgnored)
	given := ansibleOptions(c)
	result, err := watched(ctx, lint.Paths, paths, lint.Options{
		Only:           c.StringSlice("only"),
		Skip:           c.StringSlice("skip"),
		Fix:            c.Bool("fix") || preview,
		Baseline:       c.String("baseline"),
		NoBaseline:     accept != "",
		Inventories:    given.Inventories,
		ExtraVars:      given.ExtraVars,
		AnsibleVersion: given.Version,
		ArgoVersion:    c.String("argo-version"),
		Whitespace:     c.String("whitespace"),
		WhitespaceFix:  c.String("whitespace-fix"),
		Stdin:          io.TeeReader(os.Stdin, &piped),
		StdinName:      c.String("stdin-filename"),
	})
	if err != nil {
		return usageError(c, err)
	}
	summary := report.Lint{Result: result, Preview: preview}
	if !filter && !preview {
		summary.Written = writeFixes(ctx, result)
	}
	if accept != "" {
		if err := result.WriteBaseline(accept); err != nil {
			return err
		}
		result.Accepted = len(result.Findings)
		result.Findings = []lint.Finding{}
	}
	if c.Bool("quiet") {
		result.Findings = slices.DeleteFunc(result.Findings, func(f lint.Finding) bool { return f.Severity == lint.Note })
		result.Notes = nil
	}
	switch {
	case preview:
		err = report.Diffs(os.Stdout, showableChanges(result))
	case filter && len(result.Changes) > 0:
		_, err = io.WriteString(os.Stdout, result.Changes[0].Text)
		summary.Written = 1
	case filter:
		_, err = io.Copy(os.Stdout, io.MultiReader(&piped, os.Stdin))
	default:
		err = findingFormats[format](result)
	}
	if err = cmp.Or(err, summary.Print(os.Stderr)); err != nil {
		return err
	}
	return statusOf(len(result.Errors) > 0, result.Fails() || preview && len(result.Changes) > 0)
}

// showableChanges leaves out the changes to private files, and adds a note for each.
func showableChanges(result *lint.Result) []lint.Change {
	var showable []lint.Change
	for _, change := range result.Changes {
		if change.Private {
			result.Notes = append(result.Notes, change.Path+" is private, so its diff is not shown; --fix still fixes it")
		} else {
			showable = append(showable, change)
		}
	}
	return showable
}

// writeFixes adds an error to the result for each file that it does not write, and counts the others.
func writeFixes(ctx context.Context, result *lint.Result) (written int) {
	ctx, stop := interruptible(ctx)
	defer stop()
	for _, change := range result.Changes {
		failure := rewrite.FileError{File: change.Path, Message: "not written: interrupted"}
		if ctx.Err() != nil || errors.As(change.Write(), &failure) {
			result.Errors = append(result.Errors, failure)
		} else {
			written++
		}
	}
	return written
}
