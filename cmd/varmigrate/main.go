// Command varmigrate migrates old expression languages to expr.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/mattn/go-isatty"
	"github.com/urfave/cli/v3"

	"github.com/varmigrate/varmigrate/internal/progress"
)

// An exitStatus ends the program with nothing more to print.
type exitStatus int

const (
	exitFindings exitStatus = 1
	exitTrouble  exitStatus = 2
)

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

func statusOf(trouble, findings bool) error {
	switch {
	case trouble:
		return exitTrouble
	case findings:
		return exitFindings
	}
	return nil
}

func main() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent(os.Args))
	}
	app := newApp()
	err := app.Run(context.Background(), protectText(app, os.Args))
	if status, ok := errors.AsType[exitStatus](err); ok {
		os.Exit(int(status))
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted; nothing was written")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "varmigrate:", err)
		os.Exit(int(exitTrouble))
	}
}

// gcPercent is high, since most of the heap is syntax trees that stay in use and collections free little. golden keeps
// and discards far more than the other commands.
func gcPercent(args []string) int {
	if len(args) > 1 && args[1] == "golden" {
		return 125
	}
	return 400
}

func newApp() *cli.Command {
	app := &cli.Command{
		Name:  "varmigrate",
		Usage: "check, review and migrate Ansible, Argo and rule files, without running them",
		Description: `A rewrite keeps behaviour, or it is not made: what cannot be rewritten exactly is
left alone and reported with the reason.

   varmigrate lint .                      find faults, and what ansible-core 2.19 breaks
   varmigrate golden check --base main    show what a branch changes on each host
   varmigrate explain NAME                show where a variable's value comes from
   varmigrate rewrite .                   show the migration to expr as a diff
   varmigrate rewrite -w .                make it`,
		Version: version(),
		Commands: []*cli.Command{
			lintCommand(),
			rulesCommand(),
			rewriteCommand(),
			compileCommand(),
			explainCommand(),
			renderCommand(),
			refsCommand(),
			renameCommand(),
			goldenCommand(),
			translateCommand(),
			evalCommand(),
			lspCommand(),
		},
		EnableShellCompletion:           true,
		ConfigureShellCompletionCommand: func(c *cli.Command) { c.Hidden = false },
		Action:                          unknownCommand,
		ExitErrHandler:                  func(context.Context, *cli.Command, error) {}, // main chooses the status
	}
	for _, command := range slices.Concat(app.Commands, app.Command("golden").Commands, []*cli.Command{app}) {
		command.OnUsageError = func(_ context.Context, c *cli.Command, err error, _ bool) error {
			return usageError(c, err)
		}
		command.HideHelpCommand = command != app // or a folder called help could not be named
	}
	app.Command("explain").Before = refuseHalfProject
	return app
}

func usageError(c *cli.Command, err error) error {
	return fmt.Errorf("%w\nRun '%s --help' for usage", err, c.FullName())
}

func unknownCommand(_ context.Context, c *cli.Command) error {
	if !c.Args().Present() && c != c.Root() {
		return usageError(c, errors.New("choose update or check"))
	}
	if !c.Args().Present() {
		return cli.ShowRootCommandHelp(c)
	}
	name := c.Args().First()
	return usageError(
		c,
		fmt.Errorf("there is no command %q; the nearest is %s", name, cli.SuggestCommand(c.Commands, name)),
	)
}

// release is set when an archive is built.
var release string

func version() string {
	if release != "" {
		return release
	}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" && build.Main.Version != "(devel)" {
		return build.Main.Version
	}
	return "0.2.0-dev"
}

var underNohup = signal.Ignored(syscall.SIGHUP)

// interruptible holds Ctrl-C and a hang-up back until the caller looks at the context, so that no write is cut short.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !underNohup {
		signals = append(signals, syscall.SIGHUP)
	}
	return signal.NotifyContext(ctx, signals...)
}

// watched shows the progress of some work, if standard error is a terminal.
func watched[Options, Result any](
	ctx context.Context,
	work func(context.Context, []string, Options) (Result, error),
	paths []string,
	options Options,
) (Result, error) {
	if isatty.IsTerminal(os.Stderr.Fd()) && !slices.Contains(paths, "-") {
		var stop func()
		ctx, stop = progress.Show(ctx, os.Stderr)
		defer stop()
	}
	return work(ctx, paths, options)
}
