package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/internal/lazy"
)

var (
	shells       = lazy.Regexp(`^(sh|ash|bash|dash|ksh|zsh)$`)
	interpreters = lazy.Regexp(`^(python[\d.]*|node|perl|ruby|php|pwsh|powershell|cmd)(\.exe)?$`)
	// shellCodeFlag is -c, also among other flags, as in -euxc.
	shellCodeFlag = lazy.Regexp(`^-[a-z]*c[a-z]*$`)
	codeFlag      = lazy.Regexp(`(?i)^(-[cer]|--eval|-command|/c)$`)
)

// IsShell reports whether a program is a shell of the POSIX family.
func IsShell(program string) bool { return shells().MatchString(program) }

// IsParsed reports whether [Read] knows a program's grammar and its rules for splitting words.
func IsParsed(program string) bool { return IsShell(program) && program != "ksh" && program != "zsh" }

func isOperand(word string) bool {
	return !strings.HasPrefix(word, "-") && !slices.Contains([]string{"pipefail", "errexit", "nounset", "xtrace"}, word)
}

// OnlyFlags reports whether all of a program's arguments are flags.
func OnlyFlags(arguments []string) bool { return !slices.ContainsFunc(arguments, isOperand) }

// HasCodeFlag reports whether a shell's arguments have -c.
func HasCodeFlag(arguments []string) bool {
	return slices.ContainsFunc(arguments, shellCodeFlag().MatchString)
}

// InterpreterOf returns the program that takes the word after these for code, or "".
func InterpreterOf(before []string) string {
	if len(before) > 0 && before[len(before)-1] == "--" {
		before = before[:len(before)-1]
	}
	for i, word := range before {
		program := path.Base(word)
		if !IsShell(program) && !interpreters().MatchString(program) {
			continue
		}
		rest := before[i+1:]
		last := len(rest) - 1
		if IsShell(program) && OnlyFlags(rest) && HasCodeFlag(rest) ||
			!IsShell(program) && last >= 0 && OnlyFlags(rest[:last]) && codeFlag().MatchString(rest[last]) {
			return program
		}
	}
	return ""
}

// wrappers run the command that their operands name, and runners run the file that they name.
var (
	wrappers = []string{
		"builtin", "command", "doas", "env", "exec", "gosu", "nice", "nohup", "setsid", "stdbuf", "sudo", "time",
		"timeout", "xargs",
	}
	runners = []string{".", "source"}
)

// codeTakers read their arguments or their input as code, with no flag that says so.
var codeTakers = []string{"alias", "awk", "eval", "gawk", "let", "parallel", "runuser", "ssh", "su", "trap", "watch"}

var wrapperArgument = lazy.Regexp(`^(-|\w+=|[\d.]+[smhd]?$)`)

// programAt returns the position of the word that names what a command runs, past any wrappers.
func programAt(words []string) int {
	at := 0
	for at < len(words)-1 && slices.Contains(wrappers, path.Base(words[at])) {
		at++
		for at < len(words)-1 && wrapperArgument().MatchString(words[at]) {
			at++
		}
	}
	return at
}

func isInterpreter(word string) bool {
	return IsShell(path.Base(word)) || interpreters().MatchString(path.Base(word))
}

// readsCodeFromInput reports whether a command is an interpreter that is given no file and no code.
func readsCodeFromInput(words []string) bool {
	if len(words) == 0 || !isInterpreter(words[0]) {
		return false
	}
	flags := words[1:]
	if operand := slices.IndexFunc(flags, isOperand); operand >= 0 {
		return slices.Contains(flags[:operand], "-") || slices.Contains(flags[:operand], "-s")
	}
	return !slices.Contains(flags, "--version") && !slices.Contains(flags, "-V")
}
