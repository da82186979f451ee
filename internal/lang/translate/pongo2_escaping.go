package translate

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/pongo2"
	"github.com/varmigrate/varmigrate/internal/pass"
	"github.com/varmigrate/varmigrate/parse/expr"
	"github.com/varmigrate/varmigrate/parse/jinja"
)

// keepPongoEscaping makes a tag escape what it did before. A translated tag is exempt only if its last step is safe.
func keepPongoEscaping(tag pongo2.Tag, original, translation string, escaping bool) (string, error) {
	before, err := jinja.ParsePongo2(original)
	if err != nil {
		return "", err
	}
	after, err := expr.Parse(translation)
	if err != nil {
		return "", err
	}
	// The template calls a method itself, and so sees whether its result is marked as safe.
	if call, ok := after.(*ast.Call); ok && pongo2.Calls(call, "resolve") {
		translation = call.Args[0].Range().In(translation)
	}
	escapes := tag.Keyword == "" && escaping
	binds := tag.Keyword == "set" || tag.Keyword == "with"
	switch {
	case escapes && appliesSafe(before):
		if !pongo2.Calls(after, "safe") {
			translation = "safe(" + translation + ")"
		}
	case escapes && mayBeMarkedSafe(before):
		return "", &pass.SkipError{Reason: "the result may be marked as safe HTML, which expr would lose, " +
			"so end the tag with |safe or |escape|safe"}
	case binds && mayBeMarkedSafe(before):
		return "", &pass.SkipError{Reason: "the value may be marked as safe HTML, which expr would lose, " +
			"so use it where it is printed, with |safe or |escape|safe"}
	}
	return translation, nil
}

// appliesSafe is pongo2's test: each operand has the filter safe somewhere in its chain.
func appliesSafe(n ast.Node) bool {
	switch n := ast.Unparen(n).(type) {
	case *ast.Filter:
		return n.Name == "safe" || appliesSafe(n.X)
	case *ast.Unary:
		return appliesSafe(n.X)
	case *ast.Binary:
		return appliesSafe(n.Left) && appliesSafe(n.Right)
	default:
		return false
	}
}

// These filters may return an operand itself, with its mark.
var pongoPassingFilters = strings.Fields(
	"center default default_if_none get_digit join linebreaks safe slice wordwrap yesno",
)

// mayBeMarkedSafe reports whether the value may come straight from the host's code, or from a filter that marks it.
func mayBeMarkedSafe(n ast.Node) bool {
	switch n := ast.Unparen(n).(type) {
	case *ast.Call:
		return true
	case *ast.Member:
		return mayBeMarkedSafe(n.X)
	case *ast.Index:
		return mayBeMarkedSafe(n.X)
	case *ast.Unary:
		return n.Op == ast.Plus && mayBeMarkedSafe(n.X)
	case *ast.Filter:
		if _, known := pongo2.Filters[n.Name]; !known || strings.HasSuffix(n.Name, "_html") {
			return true
		}
		return slices.Contains(pongoPassingFilters, n.Name) &&
			(mayBeMarkedSafe(n.X) || slices.ContainsFunc(n.Args, mayBeMarkedSafe))
	default:
		return false
	}
}
