package jinja

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/syntax"
)

type pongoKind uint8

const (
	pongoEnd pongoKind = iota
	pongoName
	pongoDigits
	pongoString
	pongoSymbol // keywords too
)

type pongoToken struct {
	ast.Span
	kind  pongoKind
	value string
}

const (
	pongoDigitBytes = "0123456789"
	pongoWordBytes  = pongoDigitBytes + "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

var (
	pongoKeywords = []string{"in", "and", "or", "not", "true", "false", "as", "export"}
	// Longer symbols come before their prefixes. No rule accepts a tag's delimiters, so an expression cannot leave its
	// tag.
	pongoSymbols = strings.Fields("== >= <= && || != <> {{ }} {% %} ( ) + - * < > / ^ , . ! | : = % [ ]")
)

// pongoScan reads all of text. The last token is of kind pongoEnd.
func pongoScan(text string) []pongoToken {
	var tokens []pongoToken
	for at := 0; ; {
		at = len(text) - len(strings.TrimLeft(text[at:], " \t\r"))
		if at == len(text) {
			return append(tokens, pongoToken{Span: ast.Span{Start: at, End: at}})
		}
		t := pongoScanToken(text, at)
		tokens = append(tokens, t)
		at = t.End
		syntax.CheckLength(text, t.Span, len(tokens))
	}
}

func pongoScanToken(text string, at int) pongoToken {
	rest := text[at:]
	spelt := func(kind pongoKind, value string) pongoToken {
		return pongoToken{ast.Span{Start: at, End: at + len(value)}, kind, value}
	}
	switch word := strings.TrimSuffix(rest, strings.TrimLeft(rest, pongoWordBytes)); {
	case slices.Contains(pongoKeywords, word):
		return spelt(pongoSymbol, word)
	case strings.Trim(word, pongoDigitBytes) != "":
		return spelt(pongoName, word) // even one that starts with a digit, such as 1e3
	case word != "":
		return spelt(pongoDigits, word)
	case rest[0] == '"' || rest[0] == '\'':
		return pongoScanString(text, at)
	}
	for _, symbol := range pongoSymbols {
		if strings.HasPrefix(rest, symbol) {
			return spelt(pongoSymbol, symbol)
		}
	}
	character, size := utf8.DecodeRuneInString(rest)
	span := ast.Span{Start: at, End: at + size}
	if character == '\n' {
		panic(ast.Errorf(text, span, "expected the expression on one line: pongo2 allows no line break in a tag"))
	}
	panic(ast.Errorf(text, span, "expected a name, a literal or an operator, found %q", character))
}

func pongoScanString(text string, start int) pongoToken {
	// pongo2's lexer takes the byte 1 for the end of its input.
	for at := start + 1; at < len(text) && text[at] != '\n' && text[at] != 1; at++ {
		switch text[at] {
		case text[start]:
			value := strings.ReplaceAll(text[start+1:at], `\"`, `"`) // in two passes, as pongo2 does it
			return pongoToken{ast.Span{Start: start, End: at + 1}, pongoString, strings.ReplaceAll(value, `\\`, `\`)}
		case '\\':
			at++
			if at == len(text) || text[at] != '"' && text[at] != '\\' {
				panic(
					ast.Errorf(
						text,
						ast.Span{Start: at - 1, End: at},
						`expected " or \ after the backslash: pongo2 has no other escapes`,
					),
				)
			}
		}
	}
	panic(ast.Errorf(text, ast.Span{Start: start, End: start + 1}, "expected a %c to close this string", text[start]))
}
