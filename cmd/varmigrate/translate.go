package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v3"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/report"
	"github.com/varmigrate/varmigrate/rewrite"
)

func translateCommand() *cli.Command {
	return &cli.Command{
		Name: "translate", Usage: "translate one expression to expr", ArgsUsage: "[TEXT]",
		Description: `Without TEXT, reads it from standard input.

   varmigrate translate --from argo-when '{{steps.flip.outputs.result}} == heads'

Exit status: 0 translated; 1 skipped, because no translation is sure to be exact;
2 wrong usage, or text that the old engine rejects.`,
		Flags: []cli.Flag{
			&cli.StringFlag{
				Name:     "from",
				Required: true,
				Usage:    fmt.Sprint("the `DIALECT` of the text, one of ", rewrite.Dialects()),
			},
			&cli.BoolFlag{Name: "jsonl", Usage: `read one {"expr": ...} a line, and answer each with a line`},
			unsafeFlag(),
			plainFlag(),
			argoVersionFlag(),
		},
		Action: runTranslate,
	}
}

func runTranslate(_ context.Context, c *cli.Command) error {
	translate := func(text string) (rewrite.Translation, error) {
		return rewrite.Translate(
			rewrite.Dialect(c.String("from")),
			text,
			rewrite.Options{Unsafe: c.Bool("unsafe"), Plain: c.Bool("plain"), ArgoVersion: c.String("argo-version")},
		)
	}
	// An answer about the text is a syntax error or a skip. Any other error is about the flags.
	_, err := translate("")
	if err != nil && !errors.As(err, new(*ast.SyntaxError)) && !errors.As(err, new(*rewrite.SkipError)) {
		return usageError(c, err)
	}
	if from := rewrite.Dialect(
		c.String("from"),
	); c.Bool("plain") && from != rewrite.Govaluate &&
		from != rewrite.GovaluateCasbin {
		return usageError(c, errors.New("only govaluate and govaluate-casbin have a plain form"))
	}
	if c.Bool("jsonl") {
		return answerLines(c, func(r request) any { return report.TranslationLine(translate(*r.Expr)) })
	}
	text, err := textArgument(c)
	if err != nil {
		return err
	}
	translation, err := translate(text)
	if printErr := report.Translation(os.Stdout, os.Stderr, text, translation, err); printErr != nil {
		return printErr
	}
	switch {
	case errors.As(err, new(*rewrite.SkipError)):
		return exitFindings
	case err != nil:
		return exitTrouble
	default:
		return nil
	}
}
