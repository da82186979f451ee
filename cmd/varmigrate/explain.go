package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v3"

	"github.com/varmigrate/varmigrate/internal/explain"
	"github.com/varmigrate/varmigrate/internal/report"
)

func explainCommand() *cli.Command {
	return &cli.Command{
		Name: "explain", Usage: "show an Ansible variable's value, the definition that wins and those it hides", ArgsUsage: "REF",
		Description: `REF is a name, a path such as db.port, or a tag such as '{{= Play.port }}'. Nothing is run.

   varmigrate explain port                                 every host, from the inventory
   varmigrate explain port --playbook site.yml --host h1   at the end of the host's last play
   varmigrate explain port --playbook site.yml --host h1 --task 'Start the server'

Exit status: 0 answered, certain or not; 2 wrong usage, or an unknown name, host or task.`,
		Flags: append(ansibleFlags(),
			&cli.StringFlag{Name: "playbook", Usage: "the playbook `FILE`", DefaultText: "the inventory alone"},
			&cli.StringFlag{Name: "host", Usage: "answer for this `HOST`", DefaultText: "every host, grouped by value"},
			&cli.StringFlag{Name: "task", Usage: "answer as the task with this `NAME`, or at FILE:LINE, sees it"},
			&cli.StringFlag{Name: "facts", Usage: "a JSON or YAML `FILE` of facts, such as the setup module prints"},
			&cli.StringFlag{Name: "format", Value: "text", Usage: "text or json (`FORMAT`)"},
		),
		Action: runExplain,
	}
}

func runExplain(_ context.Context, c *cli.Command) error {
	format := c.String("format")
	switch {
	case c.NArg() != 1 || c.Args().First() == "":
		return usageError(c, errors.New("name one variable"))
	case format != "text" && format != "json":
		return usageError(c, fmt.Errorf("there is no format %q; choose text or json", format))
	}
	question := explain.Question{
		Ref: c.Args().First(), Playbook: c.String("playbook"), Host: c.String("host"), Task: c.String("task"), Facts: c.String("facts"),
		Options: ansibleOptions(c),
	}
	result, err := explain.Ask(question)
	if result != nil {
		for _, problem := range result.Problems {
			fmt.Fprintln(os.Stderr, "warning:", &problem)
		}
		for _, assumed := range result.Assumed {
			fmt.Fprintf(os.Stderr, "Assumed: %s.\n", assumed)
		}
	}
	switch {
	case err != nil:
		return err
	case format == "json" && question.Host != "":
		err = report.JSON(os.Stdout, result.Answers[0])
	case format == "json":
		err = report.JSON(os.Stdout, map[string][]*explain.Answer{"groups": result.Answers})
	case result.Unknown == nil:
		err = report.Explanation(os.Stdout, question.Ref, result.Answers)
	}
	return cmp.Or(err, result.Unknown)
}
