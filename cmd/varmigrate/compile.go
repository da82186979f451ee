package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/compile"
	"github.com/varmigrate/varmigrate/internal/report"
)

func compileCommand() *cli.Command {
	return &cli.Command{
		Name: "compile", Usage: "turn scoped Ansible into a tree that stock Ansible runs", ArgsUsage: "[DIR]",
		Description: `Writes a complete copy of DIR, by default the current folder, with Jinja in place of expr. The source is left alone.
Generated passwords and keys, and what git ignores, stay with the source and are linked.

   varmigrate compile . -o build
   cd build && ansible-playbook site.yml

Exit status: 0 compiled; 2 wrong usage, an error in the source, or a folder that compile did not make.`,
		Flags:  append(ansibleFlags(), &cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "the `FOLDER` to write: new, empty, or compiled before"}),
		Action: runCompile,
	}
}

func runCompile(_ context.Context, c *cli.Command) error {
	dir, out := append(c.Args().Slice(), ".")[0], c.String("output")
	if c.NArg() > 1 || out == "" {
		return usageError(c, errors.New("name one folder to compile, and another to write with -o"))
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
	compiled := compile.Project(project)
	var summary strings.Builder
	defer func() { fmt.Fprint(os.Stderr, summary.String()) }()
	if report.Faults(&summary, compiled); len(compiled.Errors) > 0 {
		return exitTrouble
	}
	written, err := compiled.Write(out)
	if err == nil {
		report.Compiled(&summary, out, written, project.Assumption())
	}
	return err
}
