package argo

import (
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/parse/expr"
)

// IsExpression reports whether a tag is written {{= }}.
func IsExpression(tag *ast.Tag) bool { return strings.HasPrefix(tag.Body, "=") }

// Tags are looked up inside JSON text, so one with a character that JSON escapes is never found.
var findable = lazy.Regexp(`^[^\x00-\x1f"\\<>&{}\x{2028}\x{2029}]+$`)

// VariableName returns the variable that a tag stands for: {{a.b-c}} and {{=a['b-c']}} both give a.b-c.
func VariableName(tag *ast.Tag) (string, bool) {
	if !IsExpression(tag) {
		return strings.TrimSpace(tag.Body), findable().MatchString(tag.Body)
	}
	tree, err := expr.Parse(tag.Body[1:])
	if err != nil {
		return "", false
	}
	return DottedName(tree)
}

// DottedName gives a path in expr as the name of a variable.
func DottedName(n ast.Node) (string, bool) {
	switch n := n.(type) {
	case *ast.Name:
		return n.Name, true
	case *ast.Member:
		parent, ok := DottedName(n.X)
		return parent + "." + n.Name, ok && !n.Optional
	case *ast.Index:
		// Argo splits names at every dot, so a key that holds one is never found.
		if key, ok := n.Key.(*ast.String); ok && !strings.Contains(key.Value, ".") {
			return DottedName(&ast.Member{X: n.X, Name: key.Value, Optional: n.Optional})
		}
	}
	return "", false
}

// DelaysExpression reports whether a part of a name must be written in brackets although it is a valid name in expr.
// Argo leaves an expression unfilled if it has the word item or retries, or workflow.status and its kin,
// while that variable is not set. It does not notice a dot before the word.
func DelaysExpression(part string) bool {
	return part == "item" || part == "retries" || part == "lastRetry" || part == "workflow"
}

// computes reports whether a tag works a value out. One that only picks a variable, even by a computed key
// as a migrated nested tag does, may pass on a value that holds a tag.
func computes(tag *ast.Tag) bool {
	if !IsExpression(tag) {
		return false
	}
	switch tree, _ := expr.Parse(tag.Body[1:]); tree.(type) {
	case nil, *ast.Name, *ast.Member, *ast.Index:
		return false
	default:
		return true
	}
}

var ownPrefix = lazy.Regexp(
	`^[\s{]*((workflow|inputs|outputs|steps|tasks|item|pod|node|lastRetry|cronworkflow|resourcesDuration)\.` +
		`|(item|retries|status|duration|exitCode)\s*$)`,
)

// LooksOwn reports whether a tag seems meant for Argo rather than for another tool.
func LooksOwn(tag *ast.Tag) bool { return IsExpression(tag) || ownPrefix().MatchString(tag.Body) }
