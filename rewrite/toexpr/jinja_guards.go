package toexpr

import (
	"slices"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
)

// Two shortenings give a value where Jinja's is undefined: dropping the list after a map, which reads every element,
// and moving an argument into a predicate, which an empty list never runs. That matters only where the undefined value
// is caught.

func isOneOf(name string, names ...string) bool {
	return slices.Contains(names, jinjanames.Short(name))
}

func catchesUndefined(filter string) bool { return isOneOf(filter, "default", "d", "type_debug") }

// guardedFilters finds the filters in the subject of a default, or of a test for being defined.
func guardedFilters(root ast.Node) map[*ast.Filter]bool {
	guarded := map[*ast.Filter]bool{}
	guard := func(subject ast.Node) {
		for _, filter := range ast.All[*ast.Filter](subject) {
			guarded[filter] = true
		}
	}
	for _, test := range ast.All[*ast.Test](root) {
		if isOneOf(test.Name, "defined", "undefined") {
			guard(test.X)
		}
	}
	for _, filter := range ast.All[*ast.Filter](root) {
		if !guarded[filter] && filter.X != nil && catchesUndefined(filter.Name) {
			guard(filter.X)
		}
	}
	return guarded
}

// dumpedFilters finds the filters whose result goes into to_yaml. That writes an anchor for an argument that map puts
// into each element, where a predicate would build it anew each time.
func dumpedFilters(root ast.Node) map[*ast.Filter]bool {
	dumped := map[*ast.Filter]bool{}
	for _, dump := range ast.All[*ast.Filter](root) {
		if !dumped[dump] && isOneOf(dump.Name, "to_yaml", "to_nice_yaml") {
			for _, filter := range ast.All[*ast.Filter](dump.X) {
				dumped[filter] = true
			}
		}
	}
	return dumped
}

func mayBuildCollection(n ast.Node) bool {
	switch n := ast.Unparen(n).(type) {
	case *ast.Nil, *ast.Bool, *ast.Int, *ast.Float, *ast.String, *ast.Name:
		return false
	case *ast.Keyword:
		return mayBuildCollection(n.Value)
	default:
		return !isJinjaText(n)
	}
}

// needsArgumentsFirst reports whether a filter's arguments must stay out of a predicate, given the filters that follow
// it.
func (t *jinjaTranslator) needsArgumentsFirst(filter *ast.Filter, following []*ast.Filter) bool {
	if t.dumped[filter] && isOneOf(filter.Name, "map") && slices.ContainsFunc(filter.Args, mayBuildCollection) {
		return true
	}
	if !t.guarded[filter] || !slices.ContainsFunc(filter.Args, mayBeUndefined) {
		return false
	}
	maps := isOneOf(filter.Name, "map")
	mapped, _ := firstString(filter.Args)
	if maps && (catchesUndefined(mapped) || isOneOf(mapped, "ternary", "mandatory")) {
		return true
	}
	// From here on the predicate's result is an empty list or, for a map, a list of undefined values.
	for _, next := range following {
		switch {
		case isOneOf(next.Name, "first", "last"):
			return false
		case isOneOf(next.Name, "list", "sort", "unique", "flatten"):
			maps = false
		case isOneOf(next.Name, "default", "d") && len(next.Args) > 0:
			fallback, ok := next.Args[0].(*ast.List)
			return maps || !ok || len(fallback.Items) > 0
		case maps || !isOneOf(next.Name, "map", "select", "reject", "selectattr", "rejectattr"):
			return true
		}
	}
	return true
}

func mayBeUndefined(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.Nil, *ast.Bool, *ast.Int, *ast.Float, *ast.String, *ast.List, *ast.Tuple, *ast.Map, *ast.Unary, *ast.Chain:
		return false
	case *ast.Paren:
		return mayBeUndefined(n.X)
	case *ast.Keyword:
		return mayBeUndefined(n.Value)
	case *ast.Binary:
		return n.Op == ast.And || n.Op == ast.Or
	default:
		return true
	}
}
