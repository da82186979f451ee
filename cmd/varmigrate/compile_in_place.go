package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v3"

	"github.com/varmigrate/varmigrate/internal/pass/driver"
	"github.com/varmigrate/varmigrate/internal/report"
	"github.com/varmigrate/varmigrate/rewrite"
)

// inPlaceConflict says which of the other arguments do not go with --in-place or --diff, or returns nil.
func inPlaceConflict(c *cli.Command) error {
	switch {
	case c.IsSet("output") && c.Bool("in-place"):
		return errors.New("--in-place edits the source, and -o writes a copy; give only one of them")
	case c.IsSet("output"):
		return errors.New("--diff previews --in-place, and so takes no -o")
	case c.IsSet("delims"):
		return errors.New("--delims does not go with --in-place or --diff: " + driver.ChartsStay)
	case pathsOf(c)[0] == "-" || c.IsSet("stdin-filename"):
		return errors.New("--in-place and --diff work on a folder, and not on standard input")
	case c.NArg() > 1:
		return errors.New("name one folder, which holds the whole project")
	}
	return nil
}

func compileInPlace(ctx context.Context, c *cli.Command) error {
	if err := inPlaceConflict(c); err != nil {
		return usageError(c, err)
	}
	dir := pathsOf(c)[0]
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return fmt.Errorf("%s is not a folder", dir)
	}
	writing := !c.Bool("diff")
	var err error
	if writing {
		err = recoverKilledRuns(ctx, []string{dir})
	} else {
		_, err = refuseHalfProject(ctx, c)
	}
	if err != nil {
		return err
	}
	given := ansibleOptions(c)
	options := rewrite.Options{Inventories: given.Inventories, ExtraVars: given.ExtraVars, AnsibleVersion: given.Version}
	stock, err := rewrite.ToStock(ctx, dir, options)
	if err != nil {
		return err
	}
	noteEnvironment(environmentIgnored)
	if writing {
		ctx, stop := interruptible(ctx)
		defer stop()
		stock.Write(ctx)
	} else {
		err = report.StockDiffs(os.Stdout, stock)
	}
	return cmp.Or(err, report.Stock(os.Stderr, stock, writing), statusOf(len(stock.Errors) > 0, false))
}
