package rules

import (
	"regexp"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible/types"
	"github.com/varmigrate/varmigrate/internal/check"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
	"github.com/varmigrate/varmigrate/internal/source"
)

// A selection is a run of filters that picks variables from vars by a regular expression for their names.
type selection struct {
	// whole is all of the run, and pattern the argument of its match or search.
	whole, pattern ast.Node
	// anchored is set for match.
	anchored bool
	// isMapping is set if it gives names and values, and not a list of names.
	isMapping bool
}

// selectionFrom follows the filters that are applied to vars.
func selectionFrom(dictionary ast.Node, parents map[ast.Node]ast.Node) (s selection, ok bool) {
	s.whole = dictionary
	// next moves on to a filter of that name, and returns its arguments.
	next := func(wanted string) (args []ast.Node, found bool) {
		name, args, isTest := types.Applied(parents[s.whole])
		if name != wanted || isTest || len(args) == 0 || args[0] != s.whole {
			return nil, false
		}
		s.whole = parents[s.whole]
		return args[1:], true
	}
	takeTest := func(args []ast.Node) bool {
		if len(args) != 2 || !isText(args[0], "match") && !isText(args[0], "search") {
			return false
		}
		s.anchored = isText(args[0], "match")
		s.pattern = args[1]
		next("list")
		return true
	}
	if args, found := next("dict2items"); found {
		test, _ := next("selectattr")
		if len(args) > 0 || len(test) == 0 || !isText(test[0], "key") || !takeTest(test[1:]) {
			return s, false
		}
		if args, found := next("items2dict"); found {
			s.isMapping = true
			return s, len(args) == 0
		}
		args, _ = next("map")
		if len(args) != 1 {
			return s, false
		}
		attribute, ok := args[0].(*ast.Keyword)
		next("list")
		return s, ok && attribute.Name == "attribute" && isText(attribute.Value, "key")
	}
	if method, ok := parents[dictionary].(*ast.Member); ok && method.Name == "keys" {
		if call, ok := parents[method].(*ast.Call); ok && call.Func == method {
			s.whole = call
		}
	}
	next("list")
	test, _ := next("select")
	ok = takeTest(test)
	return s, ok
}

// lateNames are examples of the names that Ansible adds after it has made vars, and that the lookups see.
var lateNames = strings.Fields(`vars omit ansible_loop_var ansible_index_var ansible_loop ansible_search_path
	ansible_connection ansible_host ansible_port ansible_user ansible_ssh_host ansible_ssh_user ansible_become
	ansible_shell_executable ansible_timeout ansible_pipelining ansible_managed template_path template_host`)

// edits puts the varnames lookup in the selection's place, or returns nil if that may give another result.
func (s selection) edits(site *ansibleSite, e check.Expression, parents map[ast.Node]ast.Node) []source.Edit {
	choices := site.textsOf(ast.Unparen(s.pattern))
	pattern := "(?:" + strings.Join(choices, "|") + ").*"
	if !s.anchored {
		pattern = ".*" + pattern
	}
	fits, err := regexp.Compile("^" + pattern)
	if err != nil || len(choices) == 0 || strings.Contains(strings.Join(choices, " "), "(?") ||
		slices.ContainsFunc(lateNames, fits.MatchString) || site.mayNameTransient(pattern) {
		return nil
	}
	names := "q(" + e.Quoted("varnames") + ", " + s.spellPattern(e, choices) + ")"
	user, _, _ := types.Applied(parents[s.whole])
	switch {
	case !s.isMapping || slices.Contains([]string{"length", "count", "truthy", "falsy"}, user):
	case s.whole == e.Root && site.IsConditional():
		names += " | length > 0"
	case lookupAgrees(site, pattern) && !site.defines("dict"):
		names = "dict(" + names + " | zip(q(" + e.Quoted("vars") + ", *" + names + ")))"
	default:
		return nil
	}
	return []source.Edit{check.Replace(s.whole, names)}
}

// spellPattern gives the argument for varnames, which searches anywhere in a name.
func (s selection) spellPattern(e check.Expression, choices []string) string {
	written := s.pattern.Range().In(e.Value)
	hasAlternatives := strings.Contains(strings.Join(choices, " "), "|")
	text, isLiteral := tree.Text(s.pattern)
	switch {
	case !s.anchored || isLiteral && !hasAlternatives && strings.HasPrefix(text, "^"):
		return written
	case hasAlternatives:
		return e.Quoted("^(?:") + " ~ " + written + " ~ " + e.Quoted(")")
	case isLiteral:
		return written[:1] + "^" + written[1:]
	}
	return e.Quoted("^") + " ~ " + written
}
