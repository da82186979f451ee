package jinja

import (
	"fmt"
	"strings"

	"github.com/varmigrate/varmigrate/internal/lazy"
)

// The text that libyaml will not write in each style.
var (
	notPlain       = lazy.Regexp("^(---|\\.\\.\\.|[ #,\\[\\]{}&*!|>'\"%@`]|[-?]( |$))|:( |$)| #| $|[\n\u2028\u2029]")
	spaceThenBreak = lazy.Regexp(" [\n\u2028\u2029]")
	breakThenSpace = lazy.Regexp("[\n\u2028\u2029] ")
)

func isYAMLBreak(r rune) bool { return strings.ContainsRune("\n\r\u0085\u2028\u2029", r) }

func needsYAMLEscape(r rune) bool {
	return r < ' ' && r != '\n' || 0x7f <= r && r < 0xa0 || r == 0xfeff || r > 0xfffd
}

// yamlText gives the text of a scalar, without quotes.
func yamlText(v any) string {
	switch v := v.(type) {
	case *Undefined:
		panic(v)
	case nil:
		return "null"
	case string, bool, int, timestamp:
		return fmt.Sprint(v)
	case float64:
		text := formatFloat(v)
		if strings.Contains(text, ".") {
			return text
		}
		return strings.NewReplacer("e", ".0e", "inf", ".inf", "nan", ".nan").Replace(text)
	default:
		fail("'%s' cannot be written as a YAML scalar", TypeName(v))
		return ""
	}
}

// scalar writes v in the first style that can hold it. A simple key is never folded.
func (w *yamlWriter) scalar(v any, indent int, simpleKey bool) {
	text := yamlText(v)
	_, isString := v.(string)
	escaped := strings.ContainsFunc(text, needsYAMLEscape) || spaceThenBreak().MatchString(text)
	if w.quoteStyle == "" && !escaped && (!isString || plainTag(text) == "!!str") &&
		!notPlain().MatchString(text) && (!w.inFlow || !strings.ContainsAny(text, ",?[]{}:")) {
		w.token("")
		w.fold(text, indent, simpleKey)
		return
	}
	if !isString {
		w.token("!")
	}
	switch {
	case w.quoteStyle == "|" && !escaped && !simpleKey && !w.inFlow && text != "" && !strings.HasSuffix(text, " "):
		w.literal([]rune(text), indent)
	case (w.quoteStyle == "" || w.quoteStyle == "'") && !escaped && !breakThenSpace().MatchString(text):
		w.token("'")
		w.fold(strings.ReplaceAll(text, "'", "''"), indent, simpleKey)
		w.put("'")
	default:
		w.doubleQuoted([]rune(text), indent, simpleKey)
	}
}

// foldsAt reports whether the character at i is a space that may stand for the end of a full line.
func (w *yamlWriter) foldsAt(text []rune, i int) bool {
	return text[i] == ' ' && w.column > w.width && 0 < i && i < len(text)-1 && text[i-1] != ' '
}

func (w *yamlWriter) fold(content string, indent int, oneLine bool) {
	text := []rune(content)
	for i, r := range text {
		switch {
		case !oneLine && w.foldsAt(text, i) && text[i+1] != ' ':
			w.startLine(indent)
		case isYAMLBreak(r):
			if r == '\n' && (i == 0 || !isYAMLBreak(text[i-1])) {
				w.lineBreak('\n') // a single break would be read as a space
			}
			w.lineBreak(r)
			if i == len(text)-1 || !isYAMLBreak(text[i+1]) {
				w.startLine(indent)
			}
		default:
			w.put(string(r))
		}
	}
}

var yamlEscapes = map[rune]string{
	0: `\0`, '\a': `\a`, '\b': `\b`, '\t': `\t`, '\n': `\n`, '\v': `\v`, '\f': `\f`, '\r': `\r`, 0x1b: `\e`,
	'"': `\"`, '\\': `\\`, 0x85: `\N`, 0x2028: `\L`, 0x2029: `\P`,
}

func (w *yamlWriter) doubleQuoted(text []rune, indent int, oneLine bool) {
	w.token(`"`)
	for i, r := range text {
		switch {
		case !oneLine && w.foldsAt(text, i):
			w.startLine(indent)
			if text[i+1] == ' ' {
				w.put(`\`)
			}
		case yamlEscapes[r] != "":
			w.put(yamlEscapes[r])
		case !needsYAMLEscape(r):
			w.put(string(r))
		case r <= 0xff:
			w.put(fmt.Sprintf(`\x%02X`, r))
		case r <= 0xffff:
			w.put(fmt.Sprintf(`\u%04X`, r))
		default:
			w.put(fmt.Sprintf(`\U%08X`, r))
		}
	}
	w.put(`"`)
}

func (w *yamlWriter) literal(text []rune, indent int) {
	w.token("|")
	w.openEnded = false
	if text[0] == ' ' || isYAMLBreak(text[0]) {
		w.put(fmt.Sprint(w.step))
	}
	switch last := len(text) - 1; {
	case !isYAMLBreak(text[last]):
		w.put("-")
	case last == 0 || isYAMLBreak(text[last-1]):
		w.put("+")
		w.openEnded = true
	}
	w.lineBreak('\n')
	for _, r := range text {
		if isYAMLBreak(r) {
			w.lineBreak(r)
			w.spaced = true
			continue
		}
		if w.column == 0 {
			w.startLine(indent)
		}
		w.put(string(r))
	}
}
