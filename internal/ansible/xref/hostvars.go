package xref

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/ansible"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
	"github.com/varmigrate/varmigrate/internal/lang/tree"
)

func (s *scanner) visitHostvars(n ast.Node) {
	key := keyOf(n)
	name, args := applied(n)
	keys, extracts := extractedKeys(n)
	switch {
	case isMagic(key.owner, "hostvars"):
		s.narrow(key.owner)
	case isHost(key.owner):
		s.narrow(key.owner)
		s.add(Hostvars, n, key.spelling, key.pattern)
	case extracts:
		s.narrow(args[len(args)-len(keys)-1])
		if len(keys) > 0 {
			first := firstKey(keys[0])
			s.add(Hostvars, n, first, patternOf(first))
		}
	case len(args) > 0 && isMagic(args[0], "hostvars") && (name == "keys" || name == "values"):
		s.narrow(args[0])
	case len(args) > 0 && areHosts(ast.Unparen(args[0])):
		s.visitFilterOfHosts(n, name, args)
	}
	if !s.isNarrowed(n) && (isMagic(n, "hostvars") || isHost(n) || areHosts(n)) {
		s.add(Hostvars, n, n, ansible.Wildcard)
	}
}

// visitFilterOfHosts finds the attribute that a filter such as selectattr reads of the variables of several hosts.
func (s *scanner) visitFilterOfHosts(n ast.Node, name string, args []ast.Node) {
	var attribute ast.Node
	if (name == "selectattr" || name == "rejectattr") && len(args) > 1 {
		attribute = args[1]
	}
	for _, arg := range args[1:] {
		if keyword, ok := arg.(*ast.Keyword); ok && keyword.Name == "attribute" {
			attribute = keyword.Value
		}
	}
	if attribute != nil {
		first, _, _ := strings.Cut(patternOf(attribute), ".")
		s.add(Hostvars, n, attribute, first)
	}
	if slices.Contains(keepHosts, name) && !HidesAttribute(name, args) || name == "map" && attribute != nil {
		s.narrow(args[0])
	}
}

// HidesAttribute reports whether sort or unique may go by attributes that are given by position, or with commas between
// them. The first argument is the subject.
func HidesAttribute(filter string, args []ast.Node) bool {
	if filter != "sort" && filter != "unique" {
		return false
	}
	hasComma := func(text *ast.String) bool { return strings.Contains(text.Value, ",") }
	return len(args) > 2 && !IsOption(args[2]) || slices.ContainsFunc(args[1:], func(arg ast.Node) bool {
		return slices.ContainsFunc(ast.All[*ast.String](arg), hasComma)
	})
}

// keepHosts are the filters that give some of a list's items, whole.
var keepHosts = []string{"selectattr", "rejectattr", "list", "sort"}

// isHost reports whether a node gives all the variables of one host.
func isHost(n ast.Node) bool {
	name, _ := applied(n)
	keys, extracts := extractedKeys(n)
	return isMagic(keyOf(n).owner, "hostvars") || name == "extract" && extracts && len(keys) == 0
}

// areHosts reports whether a node gives a list of the variables of hosts.
func areHosts(n ast.Node) bool {
	name, args := applied(n)
	if keys, extracts := extractedKeys(n); extracts {
		return name != "extract" && len(keys) == 0
	}
	return len(args) > 0 && (name == "values" && isMagic(args[0], "hostvars") ||
		slices.Contains(keepHosts, name) && areHosts(ast.Unparen(args[0])))
}

// extractedKeys returns the arguments after hostvars in h | extract(hostvars, ...) or map('extract', hostvars, ...).
func extractedKeys(n ast.Node) (keys []ast.Node, ok bool) {
	name, args := applied(n)
	if (name == "map" || name == "map_by_name") && len(args) > 1 {
		filter, _ := tree.Text(args[1])
		name = jinjanames.Short(filter)
		args = args[1:]
	}
	if name != "extract" || len(args) < 2 || !isMagic(args[1], "hostvars") {
		return nil, false
	}
	return args[2:], true
}

// firstKey returns the variable's name in extract's morekeys, which may be a path.
func firstKey(keys ast.Node) ast.Node {
	if keyword, ok := keys.(*ast.Keyword); ok {
		keys = keyword.Value
	}
	if path, ok := keys.(*ast.List); ok && len(path.Items) > 0 {
		return path.Items[0]
	}
	return keys
}
