package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/ansible/compile"
	"github.com/varmigrate/varmigrate/internal/helm"
	"github.com/varmigrate/varmigrate/internal/report"
	"github.com/varmigrate/varmigrate/internal/source"
)

func compileCommand() *cli.Command {
	return &cli.Command{
		Name:      "compile",
		Usage:     "turn scoped Ansible, or a rendered Helm chart, into what the stock engine runs",
		ArgsUsage: "[DIR | -]",
		Description: `Writes a complete copy of DIR, by default the current folder, with Jinja in place of expr. The source is left alone.
Generated passwords and keys, and what git ignores, stay with the source and are linked.

   varmigrate compile . -o build
   cd build && ansible-playbook site.yml

With --in-place it turns the source itself back into stock Ansible, all of it or nothing.

   varmigrate compile --in-place --diff
   varmigrate compile --in-place

With - it filters a rendered chart, and turns the delimiters of rewrite --delims into Argo's {{= }}.

   helm template . | varmigrate compile - --delims '@( )'

Exit status: 0 compiled; 2 wrong usage, an error in the source, a folder that compile did not make,
a file that was changed in it, or a folder from which a path above the project would lead elsewhere.
With --in-place, 2 also for a file that needs compiling and may not be edited.`,
		Flags: append(
			ansibleFlags(),
			&cli.StringFlag{
				Name:    "output",
				Aliases: []string{"o"},
				Usage:   "the `FOLDER` to write: new, empty, or compiled before",
			},
			&cli.BoolFlag{Name: "in-place", Usage: "turn the source itself back into stock Ansible"},
			&cli.BoolFlag{Name: "diff", Usage: "print what --in-place would change, and write nothing"},
			&cli.StringFlag{Name: "delims", Usage: "with -, the `'OPEN CLOSE'` that the chart writes expr between"},
			&cli.StringFlag{Name: "stdin-filename", Value: "-", Usage: "the `NAME` of the file on standard input"},
		),
		Action: runCompile,
	}
}

func compileRendered(c *cli.Command) error {
	if c.NArg() != 1 || c.Args().First() != "-" || !c.IsSet("delims") || c.IsSet("output") {
		return usageError(
			c,
			errors.New("a rendered chart goes from standard input to standard output: compile - --delims 'OPEN CLOSE'"),
		)
	}
	delims, err := helm.ParseDelims(c.String("delims"))
	if err != nil {
		return usageError(c, err)
	}
	rendered, err := source.ReadFrom(c.String("stdin-filename"), os.Stdin)
	if err != nil {
		return err
	}
	compiled := helm.Compile(rendered, delims)
	var faults strings.Builder
	report.Faults(&faults, &compile.Compiled{Warnings: compiled.Warnings, Errors: compiled.Errors})
	fmt.Fprint(os.Stderr, faults.String())
	if len(compiled.Errors) > 0 {
		return exitTrouble
	}
	_, err = os.Stdout.WriteString(compiled.Text)
	return err
}

func runCompile(ctx context.Context, c *cli.Command) error {
	if c.Bool("in-place") || c.Bool("diff") {
		return compileInPlace(ctx, c)
	}
	if _, err := refuseHalfProject(ctx, c); err != nil {
		return err
	}
	dir := pathsOf(c)[0]
	out := c.String("output")
	if dir == "-" || c.IsSet("delims") {
		return compileRendered(c)
	}
	if c.NArg() > 1 || out == "" {
		return usageError(
			c,
			errors.New("name one folder to compile, and another to write with -o; --in-place edits the source"),
		)
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return fmt.Errorf("%s is not a folder", dir)
	}
	project, err := ansible.Open(dir, ansibleOptions(c))
	if err != nil {
		return err
	}
	if project.Empty() {
		return fmt.Errorf("%s holds no playbook or role", dir)
	}
	noteEnvironment(environmentIgnored)
	compiled := compile.Project(project)
	var summary strings.Builder
	defer func() { fmt.Fprint(os.Stderr, summary.String()) }()
	report.Faults(&summary, compiled)
	if len(compiled.Errors) > 0 {
		return exitTrouble
	}
	written, err := compiled.Write(out, ansibleOptions(c))
	if err == nil {
		report.Compiled(&summary, out, written, project.Assumption())
	}
	return err
}
