package argo

import (
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/shell"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
	"github.com/varmigrate/varmigrate/parse/legacy"
)

// Interpreter names the program that runs the site's text as code, and is empty if the text is data.
func (s Site) Interpreter() string {
	if s.Key == nil || s.Scope.spec == nil {
		return ""
	}
	if s.IsScriptSource() {
		for _, word := range s.wordsBefore() {
			if program := path.Base(word); program != "env" {
				return program
			}
		}
		return "the image's entrypoint"
	}
	if s.Key.Value != "command" && s.Key.Value != "args" || source.Get(s.Parent, "source") != nil {
		return ""
	}
	return shell.InterpreterOf(s.wordsBefore())
}

// IsScriptSource reports whether the site is the source of a script template, which Argo writes to a file.
func (s Site) IsScriptSource() bool {
	return s.Key.Value == "source" && s.Scope.template != nil && source.Get(s.Scope.template.node, "script") == s.Parent
}

// wordsBefore lists the words of a command line up to the site. A script's file comes after all of them.
func (s Site) wordsBefore() (words []string) {
	line := slices.Concat(source.Items(source.Get(s.Parent, "command")), source.Items(source.Get(s.Parent, "args")))
	if !s.IsScriptSource() {
		line = line[:max(0, slices.Index(line, s.Scalar))]
	}
	for _, word := range line {
		words = append(words, word.Value)
	}
	return words
}

// GetsEnv reports whether the [Site.Interpreter] is sure to start with the variables under env in the site's parent.
// It need not if another program starts it, such as sudo, kubectl or the image's entrypoint.
func (s Site) GetsEnv() bool {
	words := s.wordsBefore()
	if len(words) > 0 && path.Base(words[0]) == "env" {
		words = words[1:]
	}
	if len(words) == 0 || len(source.Items(source.Get(s.Parent, "command"))) == 0 || !s.inContainer() {
		return false
	}
	for _, owner := range []*yaml.Node{s.Scope.template.node, s.Scope.spec.node} {
		if patch := text(owner, "podSpecPatch"); strings.Contains(patch, "$patch") || strings.Contains(patch, "command") {
			return false
		}
	}
	return path.Base(words[0]) == s.Interpreter() && shell.OnlyFlags(words[1:]) &&
		shell.HasCodeFlag(words[1:]) != s.IsScriptSource()
}

// inContainer reports whether the site's parent is one of its template's containers, and not a probe or a hook.
func (s Site) inContainer() bool {
	if s.Scope.template == nil {
		return false
	}
	template := s.Scope.template.node
	containers := slices.Concat(
		[]*yaml.Node{source.Get(template, "container"), source.Get(template, "script")},
		source.Items(source.Get(template, "containerSet", "containers")),
		source.Items(source.Get(template, "sidecars")),
		source.Items(source.Get(template, "initContainers")),
	)
	return slices.Contains(containers, s.Parent)
}

// EnvNeighbours lists the parts of the manifest that may set or read a variable of the site's container.
func (s Site) EnvNeighbours() []*yaml.Node {
	nodes := []*yaml.Node{s.Parent}
	if s.Scope.template != nil {
		nodes = append(nodes, source.Get(s.Scope.template.node, "podSpecPatch"))
	}
	for _, runner := range s.Scope.spec.runners() {
		nodes = append(nodes, source.Get(runner.node, "podSpecPatch"), source.Get(runner.node, "templateDefaults"))
	}
	return slices.DeleteFunc(nodes, func(n *yaml.Node) bool { return n == nil })
}

// someJSON stands for any text that Argo or an expression writes as JSON.
const someJSON = `["a"]`

var (
	jsonVariable = lazy.Regexp(
		`^(workflow\.(parameters|labels|annotations)(\.json)?|inputs\.parameters|(steps|tasks)\.[^.]+\.outputs\.parameters)$`,
	)
	addsQuotes = lazy.Regexp(`(?i)json\(|quote\(`)
	writesJSON = lazy.Regexp(`(?i)json|\bjq\b`)
)

// mayGiveJSON reports whether a step is a loop, whose outputs Argo joins as JSON, or runs a template that deals in JSON.
func (s *step) mayGiveJSON() bool {
	mentionsJSON := func(n *yaml.Node) bool { return writesJSON().MatchString(n.Value) }
	return s.loop != nil || slices.ContainsFunc(s.callees, func(t *template) bool {
		return t.is("http") || slices.ContainsFunc(source.Scalars(t.node), mentionsJSON)
	})
}

// Pieces lists texts that the manifests show to be in a variable's value. Beside those of [Variable.Shown], it has
// the values of all that an argument is joined from, and a sample where a value is JSON.
func (s Scope) Pieces(name string) []string { return s.pieces(name, newVisited()) }

func (s Scope) pieces(name string, seen visited) []string {
	v, _ := s.Lookup(name)
	pieces := v.Shown()
	parts := strings.Split(name, ".")
	if jsonVariable().MatchString(name) || strings.HasSuffix(strings.ToLower(name), "json") {
		return append(pieces, someJSON)
	}
	if len(parts) > 2 && parts[2] == "outputs" {
		if producer := s.producer(parts[0], parts[1]); producer != nil && producer.mayGiveJSON() {
			return append(pieces, someJSON)
		}
	}
	input, isInput := strings.CutPrefix(name, "inputs.parameters.")
	if !isInput || s.template == nil || !seen.first(s.template, input) {
		return pieces
	}
	for _, c := range s.template.calls {
		argument, _ := legacy.ParseTemplate(text(c.arguments[input], "value")) // an unclosed tag is text
		for _, tag := range ast.All[*ast.Tag](argument) {
			if passed, ok := VariableName(tag); ok {
				pieces = append(pieces, c.from.pieces(passed, seen)...)
			} else if addsQuotes().MatchString(tag.Body) {
				pieces = append(pieces, someJSON)
			}
		}
	}
	slices.Sort(pieces)
	return slices.Compact(pieces)
}
