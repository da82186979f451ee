package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/varmigrate/varmigrate/internal/ansible/explain"
	"github.com/varmigrate/varmigrate/internal/report"
	"github.com/varmigrate/varmigrate/internal/source"
)

func explainCommand() *cli.Command {
	return &cli.Command{
		Name:      "explain",
		Usage:     "show the value of an Ansible variable or a Hiera key, the definition that wins and those it hides",
		ArgsUsage: "REF | --all",
		Description: `REF is a name, a path such as db.port, or a tag such as '{{= Play.port }}'. Nothing is run.

   varmigrate explain port                                 every host, from the inventory
   varmigrate explain port --playbook site.yml --host h1   at the end of the host's last play
   varmigrate explain port --playbook site.yml --host h1 --task 'Start the server'
   varmigrate explain --all --host h1                      every variable of a host, with secrets masked
   varmigrate explain ntp::servers --hiera hiera.yaml --facts facts.json

Exit status: 0 answered, certain or not; 2 wrong usage, an unknown name, host or task, or a lookup that fails in Puppet.`,
		Flags: slices.Concat(playFlags(), hieraFlags(), []cli.Flag{
			&cli.StringFlag{
				Name:  "facts",
				Usage: "a JSON or YAML `FILE` of facts, such as the setup module or facter prints",
			},
			&cli.BoolFlag{
				Name:  "show-secrets",
				Usage: "also show the secrets that were not asked for, and Hiera's Sensitive values",
			},
			&cli.StringFlag{Name: "format", Value: "text", Usage: "text or json (`FORMAT`)"},
		}),
		Action: runExplain,
	}
}

func playFlags() []cli.Flag {
	return append(ansibleFlags(),
		&cli.StringFlag{Name: "playbook", Usage: "the playbook `FILE`", DefaultText: "the inventory alone"},
		&cli.StringFlag{Name: "host", Usage: "answer for this `HOST`", DefaultText: "every host, grouped by value"},
		&cli.BoolFlag{Name: "all", Usage: "show every variable of the host, in place of REF"},
		&cli.StringFlag{Name: "task", Usage: "answer as the task with this `NAME`, or at FILE:LINE, sees it"},
	)
}

func runExplain(_ context.Context, c *cli.Command) error {
	format := c.String("format")
	switch {
	case c.Bool("all") && c.Args().Present():
		return usageError(c, errors.New("name one variable or give --all, but not both"))
	case !c.Bool("all") && (c.NArg() != 1 || c.Args().First() == ""):
		return usageError(c, errors.New("name one variable, or give --all"))
	case format != "text" && format != "json":
		return usageError(c, fmt.Errorf("there is no format %q; choose text or json", format))
	}
	if err := checkExplainFlags(c); err != nil {
		return err
	}
	if c.IsSet("hiera") {
		return explainKey(c, c.Args().First(), format)
	}
	question := explain.Question{
		Ref:         c.Args().First(),
		Playbook:    c.String("playbook"),
		Host:        c.String("host"),
		Task:        c.String("task"),
		Facts:       c.String("facts"),
		ShowSecrets: c.Bool("show-secrets"),
		Options:     ansibleOptions(c),
	}
	question.OnMachine = true
	noteEnvironment("Following %s from the environment.")
	if c.Bool("all") {
		return explainAll(question, format)
	}
	result, err := explain.Ask(question)
	if result != nil {
		printCaveats(result.Problems, result.Assumed)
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

// printCaveats says what an answer rests on: the project's faults, and what was chosen for lack of a flag.
func printCaveats(problems []source.Error, assumed []string) {
	for _, problem := range problems {
		fmt.Fprintln(os.Stderr, "warning:", &problem)
	}
	for _, choice := range assumed {
		fmt.Fprintf(os.Stderr, "Assumed: %s.\n", choice)
	}
}
