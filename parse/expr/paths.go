package expr

import (
	"strings"

	"github.com/varmigrate/varmigrate/ast"
)

// longestPath keeps a path far below the number of nodes that expr allows.
const longestPath = 200

// parsePath parses names that are joined by dots, as in Host.port, and returns nil for anything else. Most expressions
// of scoped source are such, and expr's own parser takes many times as long to accept one.
func parsePath(text string, at ast.Span) ast.Node {
	written := strings.TrimLeft(at.In(text), " ")
	start := at.End - len(written)
	written = strings.TrimRight(written, " ")
	if len(written) > longestPath {
		return nil
	}
	for name := range strings.SplitSeq(written, ".") {
		if !isPlainName(name) {
			return nil
		}
	}
	var path ast.Node
	end := start
	for name := range strings.SplitSeq(written, ".") {
		end += len(name)
		span := ast.Span{Start: start, End: end}
		if path == nil {
			path = &ast.Name{Span: span, Name: name}
		} else {
			path = &ast.Member{Span: span, X: path, Name: name}
		}
		end += len(".")
	}
	return path
}

// isPlainName reports whether a word is an identifier in ASCII that means nothing to expr's grammar.
func isPlainName(word string) bool {
	switch word {
	case "", "true", "false", "nil", "not", "in", "or", "and", "let", "if", "else",
		"matches", "contains", "startsWith", "endsWith":
		return false
	}
	for i, r := range word {
		isLetter := r == '_' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
		isDigit := '0' <= r && r <= '9'
		if !isLetter && (!isDigit || i == 0) {
			return false
		}
	}
	return true
}
