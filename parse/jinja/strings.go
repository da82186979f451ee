package jinja

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// decode gives the value of a string token under Python's escapes. Unknown ones such as \d stay as they are.
func (p *parser) decode(t token) string {
	rest := t.text[1 : len(t.text)-1]
	if strings.Contains(rest, "\r") {
		rest = lineEnds.Replace(rest)
	}
	if p.rawStrings || !strings.Contains(rest, `\`) {
		return rest
	}
	var value strings.Builder
	for {
		before, escape, found := strings.Cut(rest, `\`)
		value.WriteString(before)
		if !found {
			return value.String()
		}
		first, length := utf8.DecodeRuneInString(escape)
		switch digits := map[rune]int{'x': 2, 'u': 4, 'U': 8}[first]; {
		case first == '\n':
		case strings.ContainsRune(`\'"abfnrtv`, first):
			value.WriteByte("\\'\"\a\b\f\n\r\t\v"[strings.IndexRune(`\'"abfnrtv`, first)])
		case '0' <= first && first <= '7':
			length = min(3, len(escape)-len(strings.TrimLeft(escape, "01234567")))
			code, _ := strconv.ParseInt(escape[:length], 8, 32)
			value.WriteRune(rune(code))
		case digits > 0:
			length = min(1+digits, len(escape))
			code, err := strconv.ParseUint(escape[1:length], 16, 31)
			if err != nil || length <= digits || !utf8.ValidRune(rune(code)) {
				p.fail(t, `expected the %d hex digits of a character after \%c`, digits, first)
			}
			value.WriteRune(rune(code))
		case first == 'N':
			p.fail(t, `the escape \N{name} is not supported; write the character itself`)
		case first >= utf8.RuneSelf:
			// Jinja2 escapes the character before it decodes, and so pairs this backslash with the one that it added.
			value.WriteString(pythonEscape(first))
		default:
			value.WriteString(`\` + string(first))
		}
		rest = escape[length:]
	}
}

func pythonEscape(r rune) string {
	switch {
	case r < 0x100:
		return fmt.Sprintf(`\x%02x`, r)
	case r < 0x10000:
		return fmt.Sprintf(`\u%04x`, r)
	default:
		return fmt.Sprintf(`\U%08x`, r)
	}
}
