package main

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v3"
)

func pathsOf(c *cli.Command) []string {
	if !c.Args().Present() {
		return []string{"."}
	}
	return c.Args().Slice()
}

// protectText moves an expression that starts with a minus, such as -a ** 2, behind a -- so that it is not taken for a
// flag.
func protectText(app *cli.Command, args []string) []string {
	if len(args) < 3 || args[1] != "translate" && args[1] != "eval" || slices.Contains(args, "--") {
		return args
	}
	for i := 2; i < len(args); i++ {
		switch arg := args[i]; {
		case strings.HasPrefix(arg, "--"):
			if takesValue(app.Command(args[1]), arg[2:]) {
				i++
			}
		case strings.HasPrefix(arg, "-") && arg != "-" && arg != "-h":
			return append(slices.Concat(args[:i], args[i+1:]), "--", arg)
		}
	}
	return args
}

func takesValue(c *cli.Command, name string) bool {
	return slices.ContainsFunc(c.Flags, func(flag cli.Flag) bool {
		_, isSwitch := flag.(*cli.BoolFlag)
		return !isSwitch && slices.Contains(flag.Names(), name)
	})
}
