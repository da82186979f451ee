package source

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// A scanner decodes one scalar that a parser has already accepted.
type scanner struct {
	text   string
	at     int
	value  []byte
	record bool // whether to keep pieces
	pieces []piece
}

// take moves on to end, over bytes that stand for value.
func (s *scanner) take(kind pieceKind, end int, value string) {
	p := piece{kind, len(s.value), len(s.value) + len(value), s.at, end}
	s.value = append(s.value, value...)
	s.at = end
	if !s.record {
		return
	}
	if last := len(s.pieces) - 1; kind == verbatim && last >= 0 && s.pieces[last].kind == verbatim {
		s.pieces[last].to = p.to
		s.pieces[last].end = p.end
	} else {
		s.pieces = append(s.pieces, p)
	}
}

func (s *scanner) takeVerbatim(end int) { s.take(verbatim, end, s.text[s.at:end]) }

// plain scans until the value has the size that the parser found.
func (s *scanner) plain(size int) {
	for len(s.value) < size && s.at < len(s.text) {
		s.flowText()
	}
}

func (s *scanner) quoted(double bool) {
	quote := byte('\'')
	if double {
		quote = '"'
	}
	for s.at++; s.at < len(s.text); {
		switch c := s.text[s.at]; {
		case !double && strings.HasPrefix(s.text[s.at:], "''"):
			s.take(escape, s.at+2, "'")
		case c == quote:
			s.at++
			return
		case double && c == '\\' && yamlBreak(s.text, s.at+1) > 0:
			end, breaks := s.blankLines(s.at + 1 + yamlBreak(s.text, s.at+1))
			s.take(continuation, end, breaks)
		case double && c == '\\':
			r, end := s.escapeAt(s.at)
			s.take(escape, end, string(r))
		default:
			s.flowText()
		}
	}
}

// flowText takes one byte, a run of blanks, or a folded line break.
func (s *scanner) flowText() {
	next := skip(s.text, s.at, " \t")
	if yamlBreak(s.text, next) == 0 {
		s.takeVerbatim(max(next, s.at+1))
		return
	}
	end, breaks := s.blankLines(next)
	s.take(lineBreak, end, fold(breaks))
}

// blankLines skips blanks and line breaks, and returns the breaks as decoded.
func (s *scanner) blankLines(at int) (end int, breaks string) {
	var decoded []byte
	for {
		at = skip(s.text, at, " \t")
		size := yamlBreak(s.text, at)
		if size == 0 {
			return at, string(decoded)
		}
		decoded = append(decoded, decodeBreak(s.text[at:at+size])...)
		at += size
	}
}

func decodeBreak(spelling string) string {
	if spelling == "\u2028" || spelling == "\u2029" {
		return spelling
	}
	return "\n"
}

// fold turns a lone line break into a space, and drops the first of several.
func fold(breaks string) string {
	if breaks == "\n" {
		return " "
	}
	return strings.TrimPrefix(breaks, "\n")
}

func (s *scanner) jsonString() {
	for s.at++; s.text[s.at] != '"'; {
		if s.text[s.at] != '\\' {
			s.takeVerbatim(s.at + strings.IndexAny(s.text[s.at:], `"\`))
			continue
		}
		r, end := s.escapeAt(s.at)
		if utf16.IsSurrogate(r) && strings.HasPrefix(s.text[end:], `\u`) {
			low, after := s.escapeAt(end)
			if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
				r = pair
				end = after
			}
		}
		s.take(escape, end, string(r))
	}
	s.at++
}

var (
	hexDigits    = map[byte]int{'x': 2, 'u': 4, 'U': 8}
	namedEscapes = map[byte]rune{
		'0': 0, 'a': '\a', 'b': '\b', 't': '\t', 'n': '\n', 'v': '\v', 'f': '\f', 'r': '\r', 'e': 0x1b,
		'N': '\u0085', '_': '\u00a0', 'L': '\u2028', 'P': '\u2029',
	}
)

// escapeAt decodes a backslash escape of YAML or JSON.
func (s *scanner) escapeAt(at int) (r rune, end int) {
	letter := s.text[min(at+1, len(s.text)-1)]
	end = min(at+2+hexDigits[letter], len(s.text))
	if end > at+2 {
		code, _ := strconv.ParseInt(s.text[at+2:end], 16, 32)
		return rune(code), end
	}
	if r, ok := namedEscapes[letter]; ok {
		return r, end
	}
	return rune(letter), end
}
