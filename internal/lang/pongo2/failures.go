package pongo2

import (
	"slices"
	"strconv"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
)

// Failure finds a part of an expression on which pongo2 fails whatever the variables hold. It returns nil if there is
// none.
func Failure(root ast.Node) (part ast.Node, reason string) {
	ast.Walk(root, func(n ast.Node) bool {
		if part != nil {
			return false
		}
		if reason = whyFails(n); reason != "" {
			part = n
		}
		return true
	})
	return part, reason
}

func whyFails(n ast.Node) string {
	switch n := n.(type) {
	case *ast.Unary:
		if n.Op == ast.Negate && isText(n.X) {
			return "a text has no negative"
		}
	case *ast.Binary:
		divisor, isInt := ast.Unparen(n.Right).(*ast.Int)
		_, dividesInt := ast.Unparen(n.Left).(*ast.Int) // a float divided by zero is infinite
		if isInt && divisor.Value == 0 && (n.Op == ast.Remainder || n.Op == ast.Divide && dividesInt) {
			return "it divides by zero"
		}
	case *ast.Filter:
		return whyFilterFails(n)
	}
	return ""
}

func whyFilterFails(filter *ast.Filter) string {
	argument, known := constantArgument(filter)
	commas := strings.Count(argument, ",")
	switch name := filter.Name; {
	case (name == "date" || name == "time") && isText(filter.X):
		return name + " takes a time, and is given a text"
	case name == "pluralize" && isText(filter.X):
		return "pluralize takes a number, and is given a text"
	case !known:
	case name == "pluralize" && commas > 1:
		return "pluralize takes at most two endings"
	case name == "slice" && strings.Count(argument, ":") != 1:
		return `slice takes "from:to", with one colon`
	case name == "yesno" && argument != "" && (commas < 1 || commas > 2):
		return "yesno takes two or three words, with commas between them"
	}
	return ""
}

func constantArgument(filter *ast.Filter) (text string, known bool) {
	if len(filter.Args) == 0 {
		return "", true
	}
	switch argument := filter.Args[0].(type) {
	case *ast.String:
		return argument.Value, true
	case *ast.Int:
		return strconv.FormatInt(argument.Value, 10), true
	}
	return "", false
}

// textFilters give a string for any value.
var textFilters = []string{"lower", "upper", "cut", "date", "time", "stringformat", "striptags", "urlencode"}

func isText(n ast.Node) bool {
	switch n := ast.Unparen(n).(type) {
	case *ast.String:
		return true
	case *ast.Filter:
		return slices.Contains(textFilters, n.Name)
	}
	return false
}
