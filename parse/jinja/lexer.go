package jinja

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lang/syntax"
	"github.com/varmigrate/varmigrate/internal/lazy"
)

type tokenKind int

const (
	endToken tokenKind = iota // the tag's closing delimiter, or the end of a bare expression
	nameToken
	stringToken
	integerToken
	floatToken
	symbolToken
)

type token struct {
	ast.Span
	kind tokenKind
	text string
}

// is reports whether t is the given word or symbol.
func (t token) is(text string) bool { return t.text == text && t.kind != endToken }

var (
	floatPattern   = lazy.Regexp(`^(?i)(\d+_)*\d+((\.(\d+_)*\d+)?e[+-]?(\d+_)*\d+|\.(\d+_)*\d+)`)
	integerPattern = lazy.Regexp(`^(?i)(0b(_?[01])+|0o(_?[0-7])+|0x(_?[\da-f])+|[1-9](_?\d)*|0(_?0)*)`)
)

// closerOf returns the bracket that closes an opening one, and "" for any other token.
func closerOf(symbol string) string {
	switch symbol {
	case "(":
		return ")"
	case "[":
		return "]"
	case "{":
		return "}"
	}
	return ""
}

func isSpace(r rune) bool { return unicode.IsSpace(r) || '\x1c' <= r && r <= '\x1f' }

func isNamePart(r rune) bool {
	if r < utf8.RuneSelf {
		return r == '_' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
	}
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

// scan reads the tokens from an offset up to closer, which does not count inside brackets.
// In an expr tag it only needs to find strings and brackets, and lets any other character pass.
func (p *parser) scan(opened ast.Span, closer string) {
	p.tokens = p.tokens[:0]
	p.at = 0
	brackets := make([]token, 0, 8)
	for at := opened.End; ; {
		rest := strings.TrimLeftFunc(p.text[at:], isSpace)
		at = len(p.text) - len(rest)
		if length, closed := closes(rest, closer); closed && len(brackets) == 0 {
			p.tokens = append(
				p.tokens,
				token{Span: ast.Span{Start: at, End: at + length}, kind: endToken, text: rest[:length]},
			)
			return
		}
		if rest == "" && len(brackets) > 0 {
			p.fail(brackets[len(brackets)-1], "this %s is never closed", brackets[len(brackets)-1].text)
		} else if rest == "" {
			p.fail(opened, "this tag is never closed; expected %s", closer)
		}
		kind, length := p.measure(at)
		t := token{Span: ast.Span{Start: at, End: at + length}, kind: kind, text: rest[:length]}
		switch {
		case kind != symbolToken:
		case closerOf(t.text) != "":
			brackets = append(brackets, t)
		case !strings.Contains(")]}", t.text):
		case len(brackets) == 0:
			p.fail(t, "this %s closes nothing", t.text)
		case closerOf(brackets[len(brackets)-1].text) != t.text:
			p.fail(t, "expected %s, found %s", closerOf(brackets[len(brackets)-1].text), t.text)
		default:
			brackets = brackets[:len(brackets)-1]
		}
		p.tokens = append(p.tokens, t)
		at = t.End
		syntax.CheckLength(p.text, t.Span, len(p.tokens))
	}
}

func closes(rest, closer string) (length int, ok bool) {
	switch {
	case closer == "":
		return 0, rest == ""
	case strings.HasPrefix(rest, closer):
		return len(closer), true
	default:
		marked := rest != "" && (rest[0] == '-' || rest[0] == '+' && closer == "%}")
		return 1 + len(closer), marked && strings.HasPrefix(rest[1:], closer)
	}
}

func (p *parser) measure(at int) (tokenKind, int) {
	rest := p.text[at:]
	first, size := utf8.DecodeRuneInString(rest)
	switch {
	case '0' <= first && first <= '9':
		if len(rest) == 1 || strings.IndexByte(" )],}", rest[1]) >= 0 { // as most are
			return integerToken, 1
		}
		// After a dot a number is an index, as in a.0.1.
		if length := len(floatPattern().FindString(rest)); length > 0 && !strings.HasSuffix(p.text[:at], ".") {
			return floatToken, length
		}
		return integerToken, len(integerPattern().FindString(rest))
	case isNamePart(first):
		return nameToken, len(rest) - len(strings.TrimLeftFunc(rest, isNamePart))
	case first == '\'' || first == '"' || first == '`' && p.inExpr:
		for i := 1; i < len(rest); i++ {
			if rest[i] == rest[0] {
				return stringToken, i + 1
			} else if rest[i] == '\\' && first != '`' {
				i++
			}
		}
		p.fail(ast.Span{Start: at, End: at + 1}, "this string is never closed")
	}
	for _, symbol := range []string{"//", "**", "==", "!=", ">=", "<="} {
		if strings.HasPrefix(rest, symbol) {
			return symbolToken, 2
		}
	}
	if !strings.ContainsRune("+-*/%~[](){}<>=.:|,;", first) && !p.inExpr {
		hint := map[rune]string{
			'&': "; Jinja writes and",
			'!': "; Jinja writes not",
			'?': "; Jinja writes A if C else B",
		}[first]
		p.fail(ast.Span{Start: at, End: at + size}, "unexpected character %q%s", first, hint)
	}
	return symbolToken, size
}
