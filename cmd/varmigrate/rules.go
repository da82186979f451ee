package main

import (
	"context"
	"os"

	"github.com/urfave/cli/v3"

	"github.com/varmigrate/varmigrate/internal/report"
	"github.com/varmigrate/varmigrate/lint"
)

func rulesCommand() *cli.Command {
	return &cli.Command{
		Name: "rules", Usage: "list the rules of lint, or describe one with an example", ArgsUsage: "[NAME]",
		Action: func(_ context.Context, c *cli.Command) error {
			if !c.Args().Present() {
				return report.Rules(os.Stdout, lint.Rules())
			}
			rule, err := lint.RuleNamed(c.Args().First())
			if err != nil {
				return usageError(c, err)
			}
			return report.Rule(os.Stdout, rule)
		},
	}
}
