package main

import (
	"context"
	"errors"
	"os"

	"github.com/urfave/cli/v3"

	"github.com/varmigrate/varmigrate/internal/lsp"
)

func lspCommand() *cli.Command {
	return &cli.Command{
		Name:  "lsp",
		Usage: "serve findings, values, references and renames to an editor",
		Description: `A language server on standard input and output, for an editor to start. It takes its folders from the editor,
and its settings from .varmigrate.yaml. It writes no file.

Exit status: 0 after a shutdown request; 1 if the editor left without one; 2 wrong usage, or input that is not the protocol.`,
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "stdio", Usage: "change nothing; some editors always pass this"},
		},
		Action: runLSP,
	}
}

func runLSP(ctx context.Context, c *cli.Command) error {
	if c.Args().Present() {
		return usageError(c, errors.New("lsp takes no PATH; the editor names the folders"))
	}
	noteEnvironment(environmentIgnored)
	err := lsp.Serve(ctx, os.Stdin, os.Stdout, lsp.Options{Version: version(), Log: os.Stderr})
	if errors.Is(err, lsp.ErrNoShutdown) {
		return exitFindings
	}
	return err
}
