package main

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/varmigrate/varmigrate/internal/lang/evaluate"
)

func evalCommand() *cli.Command {
	return &cli.Command{
		Name: "eval", Usage: "evaluate expr, to try a translation out", ArgsUsage: "[EXPR]",
		Description: `Prints the value as JSON. Without EXPR, reads it from standard input.

   varmigrate eval --lib jinja --vars '{"x": [1]}' 'defined(x) && len(x) > 0'

With --lib govaluate or govaluate-casbin, a rule in either form runs as it does
through exprlib.CompileGovaluate.

Exit status: 0 evaluated; 2 wrong usage, or an expression that fails.`,
		Flags: []cli.Flag{
			&cli.StringFlag{
				Name:  "lib",
				Value: "none",
				Usage: "the library `NAME` that translate gave: " + strings.Join(evaluate.Libraries, ", "),
			},
			&cli.StringFlag{Name: "vars", Usage: "the variables, as a `JSON` object"},
			&cli.BoolFlag{
				Name:  "jsonl",
				Usage: `read one {"expr": ..., "vars": ...} a line, and answer each with a line`,
			},
		},
		Action: runEval,
	}
}

type success struct {
	Value json.RawMessage `json:"value"`
}

func runEval(_ context.Context, c *cli.Command) error {
	library := c.String("lib")
	vars := []byte(c.String("vars"))
	if !slices.Contains(evaluate.Libraries, library) {
		return usageError(
			c,
			fmt.Errorf("there is no library %q; choose from %s", library, strings.Join(evaluate.Libraries, ", ")),
		)
	}
	if c.Bool("jsonl") {
		return answerLines(c, func(r request) any {
			if r.Vars == nil {
				r.Vars = vars
			}
			value, err := evaluate.Expression(library, *r.Expr, r.Vars)
			if err != nil {
				return failure{err.Error()}
			}
			return success{value}
		})
	}
	text, err := textArgument(c)
	if err != nil {
		return err
	}
	value, err := evaluate.Expression(library, text, vars)
	if err == nil {
		_, err = fmt.Printf("%s\n", value)
	}
	return err
}
