package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/varmigrate/varmigrate/internal/ansible/xref"
	"github.com/varmigrate/varmigrate/internal/refactor"
	"github.com/varmigrate/varmigrate/internal/report"
	"github.com/varmigrate/varmigrate/internal/workspace"
)

func refsCommand() *cli.Command {
	return &cli.Command{
		Name:      "refs",
		Usage:     "list every definition and read of an Ansible variable",
		ArgsUsage: "NAME [PATH...]",
		Description: `Reads the Ansible project that each PATH lies in, by default the current folder, and lists
the places at and below the PATHs. Computed names that may spell NAME, and files that
could not be searched, are listed apart.

Exit status: 0 answered; 2 wrong usage, or no Ansible project.`,
		Flags: append(ansibleFlags(),
			&cli.StringFlag{Name: "format", Value: "text", Usage: "text or json (`FORMAT`)"},
		),
		Action: runRefs,
	}
}

func runRefs(ctx context.Context, c *cli.Command) error {
	name := c.Args().First()
	format := c.String("format")
	switch {
	case name == "":
		return usageError(c, errors.New("name a variable"))
	case format != "text" && format != "json":
		return usageError(c, fmt.Errorf("there is no format %q; choose text or json", format))
	}
	projects, err := indexProjects(ctx, c, pathsAfter(c, 1))
	if err != nil {
		return err
	}
	result := report.NewRefs()
	elsewhere := 0
	for _, project := range projects {
		isElsewhere := func(at refactor.Place) bool {
			if at.File == nil || project.Root.Holds(project.Root.Dir) || project.Root.Holds(at.File.Abs) {
				return false
			}
			elsewhere++
			return true
		}
		found := refactor.Find(project.index, name)
		found.Definitions = slices.DeleteFunc(
			found.Definitions,
			func(d refactor.Definition) bool { return isElsewhere(d.Place) },
		)
		found.Reads = slices.DeleteFunc(found.Reads, isElsewhere)
		found.Possible = slices.DeleteFunc(found.Possible, func(r refactor.Remark) bool { return isElsewhere(r.Place) })
		result.Add(found, refactor.NewQuoter(project.index))
	}
	if elsewhere > 0 {
		fmt.Fprintf(os.Stderr, "Note: the project has %d more outside the paths that were named.\n", elsewhere)
	}
	if format == "json" {
		return report.JSON(os.Stdout, result)
	}
	return result.Print(os.Stdout, name)
}

// pathsAfter gives the PATHs that follow some other arguments.
func pathsAfter(c *cli.Command, others int) []string {
	if c.NArg() <= others {
		return []string{"."}
	}
	return c.Args().Slice()[others:]
}

type indexedProject struct {
	refactor.Options
	index *xref.Index
}

// indexProjects reads the whole of each Ansible project that a path lies in.
func indexProjects(ctx context.Context, c *cli.Command, paths []string) ([]indexedProject, error) {
	if slices.Contains(paths, workspace.Stdin) {
		return nil, usageError(c, errors.New("a whole project is needed, so standard input cannot be a PATH"))
	}
	if err := workspace.Unfinished(paths); err != nil {
		return nil, err
	}
	found, err := workspace.Load(ctx, paths, workspace.Options{Privacy: true})
	if err != nil {
		return nil, err
	}
	if len(found.Problems) > 0 {
		return nil, errors.Join(found.Problems...)
	}
	var projects []indexedProject
	for _, root := range found.AnsibleRoots() {
		options := refactor.Options{Workspace: found, Root: root, Ansible: ansibleOptions(c)}
		project, err := found.Open(root, options.Ansible)
		if err != nil {
			return nil, err
		}
		for _, name := range options.Ansible.Inventories {
			if !strings.Contains(name, ",") && !found.Loader.IsFile(name) && !found.Loader.IsDir(name) {
				return nil, fmt.Errorf("the inventory %s was not found", name)
			}
		}
		projects = append(projects, indexedProject{options, xref.New(project)})
	}
	if len(projects) == 0 {
		return nil, fmt.Errorf("no Ansible project was found in %s", strings.Join(paths, ", "))
	}
	return projects, nil
}
