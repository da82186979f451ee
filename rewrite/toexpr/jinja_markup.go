package toexpr

import (
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/jinjanames"
)

// The filters that escape give Python's Markup: a string that escapes what is added to it, is not escaped twice, and
// has a repr of its own. The library has only plain strings, so Markup may go only where it is known to act as one.

// A markupDepth says how deep in a value there may be Markup.
type markupDepth int

const (
	noMarkup     markupDepth = iota
	markupText               // the value itself
	markupListed             // its members; anything greater is deeper
)

func (d markupDepth) nested() markupDepth { return d + min(d, 1) }

// CheckJinjaMarkup fails with a [*JinjaError] if Markup can leave one tag of a template and act as no string would in
// another.
// [FromJinja] sees only what happens within an expression.
func CheckJinjaMarkup(template *ast.Template) (err error) {
	defer catchRefusal(&err)
	allow := func(limit markupDepth, n ast.Node) {
		if markupIn(n) > limit {
			refuseMarkup(n)
		}
	}
	var check func(root ast.Node, printable markupDepth)
	check = func(root ast.Node, printable markupDepth) {
		ast.Walk(root, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.Output:
				if !n.Expr && (len(template.Parts) > 1 || template.Parts[0] != n) {
					allow(printable, n.X)
				}
				return false
			case *ast.Statement:
				if n.Keyword == "autoescape" && !isFalse(n.Exprs[0]) {
					panic(&JinjaError{At: n.Span, Reason: "the library does not autoescape"})
				}
				if !n.Expr && slices.Contains([]string{"set", "with", "for", "macro", "call"}, n.Keyword) {
					for _, bound := range n.Exprs {
						allow(noMarkup, bound)
					}
				}
				return false
			case *ast.Block:
				if printable > noMarkup && mayGiveLoneValue(n.Clauses[0]) {
					check(n, noMarkup)
					return false
				}
			}
			return true
		})
	}
	check(template, markupText)
	return nil
}

func isFalse(n ast.Node) bool {
	literal, ok := n.(*ast.Bool)
	return ok && !literal.Value
}

// mayGiveLoneValue reports whether a body is captured and has no text of its own. Ansible does not print a lone output,
// but hands it on.
func mayGiveLoneValue(clause ast.Clause) bool {
	return slices.Contains([]string{"set", "macro", "call", "filter"}, clause.Tag.Keyword) &&
		!slices.ContainsFunc(clause.Body, func(n ast.Node) bool {
			text, ok := n.(*ast.Text)
			return ok && strings.TrimSpace(text.Value) != ""
		})
}

func refuseMarkup(at ast.Node) {
	panic(
		&JinjaError{
			At:     at.Range(),
			Reason: "the result of e, safe or tojson is Markup, which may not act as a string here",
		},
	)
}

func deepestMarkup(nodes ...ast.Node) (depth markupDepth) {
	for _, n := range nodes {
		depth = max(depth, markupIn(n))
	}
	return depth
}

// markupIn refuses any part of n where Markup could make a difference, and says whether the value of n may hold some.
func markupIn(n ast.Node) markupDepth {
	var parts []ast.Node
	ast.Walk(n, func(part ast.Node) bool {
		if part != n {
			parts = append(parts, part)
		}
		return part == n
	})
	limit := noMarkup
	switch n := n.(type) {
	case *ast.Filter:
		return filteredMarkup(n, n.Name, markupIn(n.X), n.Args)
	case *ast.List, *ast.Tuple, *ast.Map:
		return deepestMarkup(parts...).nested()
	case *ast.Conditional:
		markupIn(n.Cond)
		return deepestMarkup(n.Then, n.Else)
	case *ast.Chain, *ast.Unary:
		deepestMarkup(parts...)
		return noMarkup
	case *ast.Test:
		if !isOneOf(n.Name, "escaped") {
			limit = markupListed
		}
	case *ast.Call:
	case *ast.Binary:
		switch n.Op {
		case ast.And, ast.Or, ast.Multiply:
			return deepestMarkup(parts...)
		case ast.Add, ast.Modulo:
		case ast.Concat:
			limit = markupText
		default:
			limit = markupListed
		}
	default:
		return deepestMarkup(parts...)
	}
	if deepestMarkup(parts...) > limit {
		refuseMarkup(n)
	}
	return noMarkup
}

func filteredMarkup(at ast.Node, name string, subject markupDepth, args []ast.Node) markupDepth {
	if mapped, ok := firstString(args); ok && isOneOf(name, "map") {
		return filteredMarkup(at, mapped, max(subject-1, min(subject, markupText)), args[1:]).nested()
	}
	given := deepestMarkup(args...)
	if isOneOf(name, "map") && len(args) > 0 && !isKeyword(args[0]) && max(subject, given) == noMarkup {
		return markupListed // the filter's name is computed, and may be e
	}
	name = jinjanames.Short(name)
	switch {
	case isOneOf(name, "default", "d", "ternary", "mandatory"):
		return max(subject, given)
	case name == "join" && subject <= markupListed && given <= markupText:
		return noMarkup
	case name == "replace" && max(subject, given) <= markupText:
		return noMarkup
	case given > noMarkup:
	case name == "tojson",
		isOneOf(name, "safe", "forceescape") && subject <= markupText,
		isOneOf(name, "e", "escape") && subject == noMarkup:
		return markupText
	case subject == noMarkup, isOneOf(name, "length", "count", "to_json", "to_nice_json"):
		return noMarkup
	case isOneOf(name, "first", "last", "list", "reverse", "sort", "unique"):
		return subject
	case subject > markupText:
	case slices.Contains(forgetsMarkup, name):
		return noMarkup
	case slices.Contains(keepsMarkup, name):
		return markupText
	}
	refuseMarkup(at)
	return noMarkup
}

// These filters give the same text or value for Markup as for a string. The result of the second kind may be Markup
// still.
var (
	forgetsMarkup = []string{
		"b64encode",
		"bool",
		"checksum",
		"float",
		"from_json",
		"hash",
		"int",
		"md5",
		"sha1",
		"striptags",
		"urlencode",
		"wordcount",
	}
	keepsMarkup = []string{
		"capitalize",
		"center",
		"indent",
		"lower",
		"regex_replace",
		"string",
		"title",
		"trim",
		"upper",
		"wordwrap",
	}
)
