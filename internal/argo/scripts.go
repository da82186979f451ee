package argo

import (
	"path"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
)

var (
	shells       = lazy.Regexp(`^(sh|ash|bash|dash|ksh|zsh)$`)
	interpreters = lazy.Regexp(`^(python[\d.]*|node|perl|ruby|php|pwsh|powershell|cmd)(\.exe)?$`)
	// shellCodeFlag is -c, also among other flags, as in -euxc.
	shellCodeFlag = lazy.Regexp(`^-[a-z]*c[a-z]*$`)
	codeFlag      = lazy.Regexp(`(?i)^(-[cer]|--eval|-command|/c)$`)
)

// Interpreter names the program that runs the site's text as code, and is empty if the text is data.
func (s Site) Interpreter() string {
	if s.Key == nil || s.Scope.spec == nil {
		return ""
	}
	words := slices.Concat(source.Items(source.Get(s.Parent, "command")), source.Items(source.Get(s.Parent, "args")))
	if s.Key.Value == "source" && s.Scope.template != nil && source.Get(s.Scope.template.node, "script") == s.Parent {
		for _, word := range words {
			if program := path.Base(word.Value); program != "env" {
				return program
			}
		}
		return "the image's entrypoint"
	}
	if s.Key.Value != "command" && s.Key.Value != "args" || source.Get(s.Parent, "source") != nil {
		return ""
	}
	return interpreterOf(words[:max(0, slices.Index(words, s.Scalar))])
}

// interpreterOf returns the program that takes the word after these for code.
func interpreterOf(before []*yaml.Node) string {
	if len(before) > 0 && before[len(before)-1].Value == "--" {
		before = before[:len(before)-1]
	}
	isOperand := func(n *yaml.Node) bool { return n.Value != "pipefail" && (n.Value == "" || n.Value[0] != '-') }
	onlyFlags := func(words []*yaml.Node) bool { return !slices.ContainsFunc(words, isOperand) }
	isShellCodeFlag := func(n *yaml.Node) bool { return shellCodeFlag().MatchString(n.Value) }
	for i, word := range before {
		program := path.Base(word.Value)
		rest := before[i+1:]
		last := len(rest) - 1
		switch {
		case shells().MatchString(program) && onlyFlags(rest) && slices.ContainsFunc(rest, isShellCodeFlag):
			return program
		case interpreters().MatchString(program) && last >= 0 && onlyFlags(rest[:last]) &&
			codeFlag().MatchString(rest[last].Value):
			return program
		}
	}
	return ""
}

// IsShell reports whether a program is a POSIX shell.
func IsShell(program string) bool { return shells().MatchString(program) }
