package expr

import (
	"errors"
	"io"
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
	inBytes, err := bytePlaces(whole, at)
	if err != nil {
		return nil, err
	}
	tokens := make([]token, 0, len(text)/4+2)
	if _, err = parser.Parse(text); err == nil {
		lex := lexer.New()
		lex.Reset(file.NewSource(text))
		var t lexer.Token
		for t, err = lex.Next(); err == nil; t, err = lex.Next() {
			tokens = append(tokens, token{Span: inBytes(t.Location), kind: t.Kind, value: t.Value})
		}
	}
	if placed, ok := errors.AsType[*file.Error](err); ok {
		return nil, ast.Errorf(whole, inBytes(placed.Location), "%s", placed.Message)
	} else if !errors.Is(err, io.EOF) {
		return nil, ast.Errorf(whole, at, "%v", err)
	}
	return tokens, nil
}

// bytePlaces returns what turns expr's places, which count the characters of a span, into bytes of the whole text.
func bytePlaces(whole string, at ast.Span) (func(file.Location) ast.Span, error) {
	text := at.In(whole)
	if utf8.RuneCountInString(text) == len(text) && utf8.ValidString(text) {
		return func(place file.Location) ast.Span {
			return ast.Span{Start: min(at.Start+place.From, at.End), End: min(at.Start+place.To, at.End)}
		}, nil
	}
	var offsets []int
	for offset, r := range text {
		// expr would silently read such a byte as U+FFFD.
		if r == utf8.RuneError && !strings.HasPrefix(text[offset:], string(utf8.RuneError)) {
			place := ast.Span{Start: at.Start + offset, End: at.Start + offset + 1}
			return nil, ast.Errorf(whole, place, "byte 0x%02X is not UTF-8, and expr cannot hold it", text[offset])
		}
		offsets = append(offsets, at.Start+offset)
	}
	offsets = append(offsets, at.End)
	return func(place file.Location) ast.Span {
		last := len(offsets) - 1
		return ast.Span{Start: offsets[min(place.From, last)], End: offsets[min(place.To, last)]}
	}, nil
}
