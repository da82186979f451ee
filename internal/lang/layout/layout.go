// Package layout lets a printer lay a translated expression out as its source was.
//
// A translation gives each node the span of what it stands for. A printer then asks the source for the white space
// beside those spans. It is given nothing but white space and commas, so the tree alone decides what is meant. Where
// a node has no span, or there is no source, it is given the usual spacing.
package layout

import (
	"strings"

	"github.com/varmigrate/varmigrate/ast"
)

// A Text is the source that the spans of a tree refer to. The empty Text has no layout.
type Text string

// Fold stands in a Text for a line break that YAML reads as a space. It is one byte, as the space is, and no part of
// any UTF-8 text.
const Fold = "\xff"

// Unfolded returns a text as YAML reads it.
func Unfolded(text string) string { return strings.ReplaceAll(text, Fold, " ") }

// Breaks reports whether a text has a line break in it.
func Breaks(text string) bool { return strings.Contains(text, "\n") || strings.Contains(text, Fold) }

// BreakOr returns a gap if it has a line break, and otherwise the usual one.
func BreakOr(gap, usual string) string {
	if Breaks(gap) {
		return gap
	}
	return usual
}

func isBlank(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' || c == Fold[0] }

// Has reports whether a node stands for a part of the text.
func (t Text) Has(n ast.Node) bool {
	if t == "" || n == nil {
		return false
	}
	span := n.Range()
	return span.Start < span.End && span.End <= len(t)
}

// Of returns the part of the text that a node stands for, which is empty if there is none.
func (t Text) Of(n ast.Node) string {
	if !t.Has(n) {
		return ""
	}
	return n.Range().In(string(t))
}

// Before returns the white space that ends at an offset.
func (t Text) Before(end int) string {
	start := end
	for start > 0 && isBlank(t[start-1]) {
		start--
	}
	return string(t[start:end])
}

// After returns the white space that starts at an offset.
func (t Text) After(start int) string {
	end := start
	for end < len(t) && isBlank(t[end]) {
		end++
	}
	return string(t[start:end])
}

// Preceding returns the text before a node, without the white space at its end.
func (t Text) Preceding(n ast.Node) string {
	if !t.Has(n) {
		return ""
	}
	start := n.Range().Start
	return string(t[:start-len(t.Before(start))])
}

// IsWordPart reports whether a byte is a letter, a digit or an underscore, in ASCII.
func IsWordPart(c byte) bool {
	return c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}

// FirstWord returns the name or keyword that a node's text starts with.
func (t Text) FirstWord(n ast.Node) string {
	text := t.Of(n)
	end := 0
	for end < len(text) && IsWordPart(text[end]) {
		end++
	}
	return text[:end]
}

// Place gives a node that was just built the span of what it stands for. A node that has a span keeps it, and a
// literal gets none.
func Place(n ast.Node, span ast.Span) ast.Node {
	if own := spanOf(n); own != nil && *own == (ast.Span{}) && span != (ast.Span{}) {
		*own = span
	}
	return n
}

func spanOf(n ast.Node) *ast.Span {
	switch n := n.(type) {
	case *ast.Name:
		return &n.Span
	case *ast.Member:
		return &n.Span
	case *ast.Index:
		return &n.Span
	case *ast.Slice:
		return &n.Span
	case *ast.Call:
		return &n.Span
	case *ast.Filter:
		return &n.Span
	case *ast.Test:
		return &n.Span
	case *ast.Pipe:
		return &n.Span
	case *ast.Unary:
		return &n.Span
	case *ast.Binary:
		return &n.Span
	case *ast.Chain:
		return &n.Span
	case *ast.Conditional:
		return &n.Span
	case *ast.Paren:
		return &n.Span
	case *ast.List:
		return &n.Span
	case *ast.Tuple:
		return &n.Span
	case *ast.Map:
		return &n.Span
	}
	return nil
}

// Joining returns the span from one node to another, which is zero unless both have one.
func Joining(first, last ast.Node) ast.Span {
	if first.Range() == (ast.Span{}) || first.Range().Start >= last.Range().End {
		return ast.Span{}
	}
	return ast.Span{Start: first.Range().Start, End: last.Range().End}
}
