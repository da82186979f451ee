package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/varmigrate/varmigrate/internal/ansible/explain"
	"github.com/varmigrate/varmigrate/internal/report"
)

func renderCommand() *cli.Command {
	return &cli.Command{
		Name:      "render",
		Usage:     "show the files that a playbook would write through template and copy",
		ArgsUsage: "[DEST]",
		Description: `Nothing is run. A part that only a run can give reads «unknown: NAME».

   varmigrate render --playbook site.yml                             list the files of each host
   varmigrate render /etc/app.conf --playbook site.yml --host web1   print one
   varmigrate render --playbook site.yml -o out                      write them all under out/HOST/

Exit status: 0 rendered, certain or not; 1 a task that writes a file is sure to fail; 2 wrong usage, an unknown host
or DEST, or a file that could not be written.`,
		Flags: append(ansibleFlags(),
			&cli.StringFlag{Name: "playbook", Usage: "the playbook `FILE`"},
			&cli.StringFlag{Name: "host", Usage: "the files of this `HOST`", DefaultText: "every host"},
			&cli.StringFlag{Name: "facts", Usage: "a JSON or YAML `FILE` of facts, such as the setup module prints"},
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write the files under `DIR`/HOST/"},
			&cli.BoolFlag{Name: "show-secrets", Usage: "show secrets and private values, which are otherwise masked"},
			&cli.StringFlag{Name: "format", Value: "text", Usage: "text or json (`FORMAT`)"},
		),
		Before: refuseHalfProject,
		Action: runRender,
	}
}

func checkRenderUsage(c *cli.Command) error {
	switch format := c.String("format"); {
	case c.NArg() > 1 || c.NArg() == 1 && c.Args().First() == "":
		return errors.New("name one dest, or none")
	case c.String("playbook") == "":
		return errors.New("name the playbook with --playbook")
	case c.IsSet("output") && c.String("output") == "":
		return errors.New("name a folder after -o")
	case format != "text" && format != "json":
		return fmt.Errorf("there is no format %q; choose text or json", format)
	}
	return nil
}

func runRender(_ context.Context, c *cli.Command) error {
	if err := checkRenderUsage(c); err != nil {
		return usageError(c, err)
	}
	question := explain.Question{
		Ref:         c.Args().First(),
		Playbook:    c.String("playbook"),
		Host:        c.String("host"),
		Facts:       c.String("facts"),
		ShowSecrets: c.Bool("show-secrets"),
		Options:     ansibleOptions(c),
	}
	question.OnMachine = true
	noteEnvironment("Following %s from the environment.")
	result, err := explain.AskForFiles(question)
	if result != nil {
		printCaveats(result.Problems, result.Assumed)
	}
	if err == nil {
		err = showFiles(c, result.Files)
	}
	if err != nil {
		return err
	}
	return statusOf(false, slices.ContainsFunc(result.Files, func(file *explain.File) bool { return file.Fails }))
}

func showFiles(c *cli.Command, files []*explain.File) error {
	dir := c.String("output")
	summary := report.FileCount(files) + "."
	var err error
	switch {
	case c.String("format") == "json":
		err = report.JSON(os.Stdout, map[string][]*explain.File{"files": files})
	case dir != "":
	case c.Args().Present():
		err = report.FileTexts(os.Stdout, files)
	default:
		err = report.FileList(os.Stdout, files)
	}
	if err == nil && dir != "" {
		err = report.WriteFiles(dir, files)
		summary = fmt.Sprintf("Wrote under %s: %s", dir, summary)
	}
	if err != nil || c.String("format") == "json" {
		return err
	}
	if err := report.FileNotes(os.Stderr, files, c.Args().Present()); err != nil {
		return err
	}
	if dir != "" || !c.Args().Present() {
		fmt.Fprintln(os.Stderr, summary)
	}
	return nil
}
