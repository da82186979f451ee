package expr

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/parser/lexer"

	"github.com/varmigrate/varmigrate/ast"
)

// A token is one of expr's own, with its place in bytes instead of characters.
type token struct {
	ast.Span
	kind  lexer.Kind
	value string
}

// is reports whether t is the given operator or bracket, rather than a string that holds the same text.
func (t token) is(symbol string) bool {
	return t.value == symbol && (t.kind == lexer.Operator || t.kind == lexer.Bracket)
}

// validTokens returns the tokens at a span of whole if expr's own parser accepts them.
func validTokens(whole string, at ast.Span) ([]token, error) {
	text := at.In(whole)
	offsets := make([]int, 0, len(text)+1)
	for offset, r := range text {
		// expr would silently read such a byte as U+FFFD.
		if r == utf8.RuneError && !strings.HasPrefix(text[offset:], string(utf8.RuneError)) {
			place := ast.Span{Start: at.Start + offset, End: at.Start + offset + 1}
			return nil, ast.Errorf(whole, place, "byte 0x%02X is not UTF-8, and expr cannot hold it", text[offset])
		}
		offsets = append(offsets, at.Start+offset)
	}
	offsets = append(offsets, at.End)
	inBytes := func(at file.Location) ast.Span {
		last := len(offsets) - 1
		return ast.Span{Start: offsets[min(at.From, last)], End: offsets[min(at.To, last)]}
	}

	var lexed []lexer.Token
	_, err := parser.Parse(text)
	if err == nil {
		lexed, err = lexer.Lex(file.NewSource(text))
	}
	if placed, ok := errors.AsType[*file.Error](err); ok {
		return nil, ast.Errorf(whole, inBytes(placed.Location), "%s", placed.Message)
	} else if err != nil {
		return nil, ast.Errorf(whole, at, "%v", err)
	}
	tokens := make([]token, len(lexed))
	for i, t := range lexed {
		tokens[i] = token{Span: inBytes(t.Location), kind: t.Kind, value: t.Value}
	}
	return tokens, nil
}
