package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/varmigrate/varmigrate/internal/hiera"
	"github.com/varmigrate/varmigrate/internal/nearest"
	"github.com/varmigrate/varmigrate/internal/report"
	"github.com/varmigrate/varmigrate/internal/varfile"
)

// hieraFlags are named as those of puppet lookup are.
func hieraFlags() []cli.Flag {
	const category = "Hiera"
	return []cli.Flag{
		&cli.StringFlag{
			Category: category,
			Name:     "hiera",
			Usage:    "look REF up as a Hiera key, by this hiera.yaml `FILE`",
		},
		&cli.StringFlag{
			Category:    category,
			Name:        "environment",
			Usage:       "the `NAME` that %{environment} gives",
			DefaultText: "production",
		},
		&cli.StringFlag{
			Category:    category,
			Name:        "modulepath",
			Usage:       "the `FOLDERS` that hold modules, separated as in PATH",
			DefaultText: "as in environment.conf",
		},
		&cli.StringFlag{
			Category:    category,
			Name:        "merge",
			Usage:       "first, unique, hash or deep (`STRATEGY`)",
			DefaultText: "as in lookup_options",
		},
		&cli.StringFlag{Category: category, Name: "knock-out-prefix", Usage: "the knockout `PREFIX` of --merge deep"},
		&cli.BoolFlag{
			Category: category,
			Name:     "sort-merged-arrays",
			Usage:    "sort the arrays that --merge deep unites",
		},
		&cli.BoolFlag{
			Category: category,
			Name:     "merge-hash-arrays",
			Usage:    "let --merge deep merge arrays of hashes by position",
		},
	}
}

// checkExplainFlags refuses the flags of the engine that was not asked about.
func checkExplainFlags(c *cli.Command) error {
	foreign := hieraFlags()
	reason := "needs --hiera"
	if c.IsSet("hiera") {
		foreign = playFlags()
		reason = "is for Ansible, and cannot go with --hiera"
	}
	for _, flag := range foreign {
		if name := flag.Names()[0]; c.IsSet(name) {
			return usageError(c, fmt.Errorf("--%s %s", name, reason))
		}
	}
	return nil
}

func mergeFromFlags(c *cli.Command) (*hiera.Merge, error) {
	merge, err := hiera.ParseMerge(hiera.NewString(cmp.Or(c.String("merge"), hiera.First)))
	merge.SortArrays = c.Bool("sort-merged-arrays")
	merge.HashArrays = c.Bool("merge-hash-arrays")
	if c.IsSet("knock-out-prefix") {
		merge.KnockoutPrefix = new(c.String("knock-out-prefix"))
	}
	switch {
	case err != nil:
		return nil, err
	case merge.Strategy != hiera.Deep && merge != hiera.Merge{Strategy: merge.Strategy}:
		return nil, errors.New("--knock-out-prefix, --sort-merged-arrays and --merge-hash-arrays need --merge deep")
	case !c.IsSet("merge"):
		return nil, nil
	}
	return &merge, nil
}

func explainKey(c *cli.Command, key, format string) error {
	merge, err := mergeFromFlags(c)
	if err != nil {
		return usageError(c, err)
	}
	loader := varfile.NewLoader(nil)
	node, err := hiera.Open(loader, c.String("hiera"), hiera.Options{
		Facts:       c.String("facts"),
		Environment: c.String("environment"),
		ModulePath:  filepath.SplitList(c.String("modulepath")),
	})
	if err != nil {
		return err
	}
	answer := node.Lookup(key, merge)
	printCaveats(nil, answer.Notes)
	var masks report.LookupMasks
	if !c.Bool("show-secrets") {
		if masks, err = report.MasksForLookup(loader, c.String("hiera"), answer); err != nil {
			return err
		}
	}
	if format == "json" {
		err = report.LookupJSON(os.Stdout, answer, masks)
	} else if answer.Value != nil || answer.Err == nil && !answer.Certain() {
		err = report.Lookup(os.Stdout, answer, masks)
	}
	switch {
	case answer.Err != nil:
		return fmt.Errorf("the lookup of %s fails: %w", key, answer.Err)
	case answer.Value == nil && answer.Certain():
		return notFound(node, answer)
	}
	return err
}

func notFound(node *hiera.Node, answer *hiera.Answer) error {
	message := "no level has " + answer.Key + " for these facts"
	keys, _ := node.Keys() // they are only for a hint
	if len(answer.Found) > 0 {
		message = fmt.Sprintf(
			"the value from %s:%d has no such part as %s",
			answer.Found[0].Path,
			answer.Found[0].Line,
			answer.Key,
		)
	} else if near := nearest.Names(answer.Key, keys, 3); len(near) > 0 {
		message += "; did you mean " + strings.Join(near, ", ") + "?"
	}
	for _, s := range answer.Searched {
		message += "\n  " + s.Path
		if s.File == nil {
			message += " (no such file)"
		}
	}
	return errors.New(message)
}
