// Package puppet reads enough of a Puppet manifest to find its lookups and the variables that it binds.
package puppet

import (
	"regexp"
	"strings"

	"github.com/varmigrate/varmigrate/internal/lazy"
	"github.com/varmigrate/varmigrate/internal/source"
)

type kind int

const (
	word kind = iota
	variable
	text
	regex
	punctuation
)

// A token's value is a name, a sign, or the whole of a text that interpolates nothing.
type token struct {
	kind       kind
	value      string
	start, end int
	// parts is set for a text that interpolates.
	parts []part
}

// A part of a text is a literal, or the tokens of an interpolation.
type part struct {
	literal string
	code    []token
}

func (t token) is(sign string) bool { return t.kind == punctuation && t.value == sign }

const maxNesting = 100

var (
	wordForm     = lazy.Regexp(`^(::)?\w+(::\w+)*`)
	regexForm    = lazy.Regexp(`^/(\\.|[^/\\\n])*/`)
	signForm     = lazy.Regexp(`(?s)^(=>|==|=~|.)`)
	heredocForm  = lazy.Regexp(`^@\([ \t]*([^:/)\r\n]+?)[ \t]*(:[^/)\r\n]*)?(/[^)\r\n]*)?\)`)
	singleQuoted = strings.NewReplacer(`\\`, `\`, `\'`, `'`)
	escapes      = map[byte]string{'n': "\n", 'r': "\r", 't': "\t", 's': " ", '\\': `\`, '$': "$", '"': `"`, '\'': "'"}
)

type lexer struct {
	file *source.File
	text string
	at   int
	// resume is where the code goes on after this line, if heredocs start on it.
	resume  int
	nesting int
	err     error
}

func tokenize(file *source.File) ([]token, error) {
	l := &lexer{file: file, text: file.Text, at: len(file.Text) - len(strings.TrimPrefix(file.Text, "\uFEFF"))}
	tokens := l.code()
	return tokens, l.err
}

func (l *lexer) fail(at int, message string) {
	if l.err == nil {
		l.err = l.file.ErrorAt(at, message)
	}
	l.at = len(l.text)
}

// code reads to the end of the text or, within a string, past the brace that closes the interpolation.
func (l *lexer) code() (tokens []token) {
	depth := 0
	for l.skipBlanks(); l.at < len(l.text); l.skipBlanks() {
		t := l.token(tokens)
		if t.is("{") {
			depth++
		} else if t.is("}") {
			depth--
			if depth < 0 && l.nesting > 0 {
				break
			}
		}
		tokens = append(tokens, t)
	}
	return tokens
}

func (l *lexer) lineEnd(from int) int {
	if i := strings.IndexByte(l.text[from:], '\n'); i >= 0 {
		return from + i
	}
	return len(l.text)
}

func (l *lexer) skipBlanks() {
	for l.at < len(l.text) {
		switch rest := l.text[l.at:]; {
		case rest[0] == '\n' && l.resume > l.at:
			l.at = l.resume
		case strings.IndexByte(" \t\r\n", rest[0]) >= 0:
			l.at++
		case rest[0] == '#':
			l.at = l.lineEnd(l.at)
		case !strings.HasPrefix(rest, "/*"):
			return
		default:
			if length := strings.Index(rest[2:], "*/"); length >= 0 {
				l.at += len("/*") + length + len("*/")
			} else {
				l.fail(l.at, "this comment is not closed")
			}
		}
	}
}

func (l *lexer) take(form *regexp.Regexp) string {
	taken := form.FindString(l.text[l.at:])
	l.at += len(taken)
	return taken
}

func (l *lexer) token(before []token) token {
	t := token{kind: text, start: l.at}
	switch rest := l.text[l.at:]; {
	case rest[0] == '\'':
		t.value = l.single()
	case rest[0] == '"':
		l.at++
		t.parts = l.interpolated(true)
		if l.at == len(l.text) {
			l.fail(t.start, "this string is not closed")
		} else {
			l.at++
		}
	case rest[0] == '@' && heredocForm().MatchString(rest):
		t.parts = l.heredoc()
	case rest[0] == '$':
		l.at++
		t.kind = variable
		t.value = l.take(wordForm())
	case rest[0] == '/' && !endsValue(before) && regexForm().MatchString(rest):
		t.kind = regex
		t.value = l.take(regexForm())
	default:
		t.kind = word
		t.value = l.take(wordForm())
		if t.value == "" {
			t.kind = punctuation
			t.value = l.take(signForm())
		}
	}
	t.end = l.at
	if len(t.parts) == 1 {
		t.value = t.parts[0].literal
		t.parts = nil
	}
	return t
}

var keywords = map[string]bool{
	"node":   true,
	"if":     true,
	"elsif":  true,
	"unless": true,
	"case":   true,
	"in":     true,
	"and":    true,
	"or":     true,
}

// endsValue reports whether a slash after some tokens divides. After a brace it starts the next option of a case.
func endsValue(tokens []token) bool {
	if len(tokens) == 0 {
		return false
	}
	last := tokens[len(tokens)-1]
	return last.is(")") || last.is("]") || last.kind != punctuation && (last.kind != word || !keywords[last.value])
}

func (l *lexer) single() string {
	start := l.at
	for l.at++; l.at < len(l.text); l.at++ {
		switch l.text[l.at] {
		case '\\':
			l.at++
		case '\'':
			l.at++
			return singleQuoted.Replace(l.text[start+1 : l.at-1])
		}
	}
	l.fail(start, "this string is not closed")
	return ""
}

// interpolated reads up to a closing quote, or else to the end. A literal stands on each side of every interpolation.
func (l *lexer) interpolated(quoted bool) (parts []part) {
	var literal strings.Builder
	for l.at < len(l.text) && (!quoted || l.text[l.at] != '"') {
		var code []token
		switch rest, start := l.text[l.at:], l.at; {
		case rest[0] == '\\' && len(rest) > 1 && escapes[rest[1]] != "":
			literal.WriteString(escapes[rest[1]])
			l.at += 2
			continue
		case strings.HasPrefix(rest, "${"):
			l.at = l.at + len("${")
			l.nesting = l.nesting + 1
			if l.nesting > maxNesting {
				l.fail(start, "strings are nested too deeply here")
			}
			code = l.code()
			l.nesting--
		case rest[0] == '$' && wordForm().MatchString(rest[1:]):
			code = []token{l.token(nil)}
		default:
			literal.WriteByte(rest[0])
			l.at++
			continue
		}
		parts = append(parts, part{literal: literal.String()}, part{code: code})
		literal.Reset()
	}
	return append(parts, part{literal: literal.String()})
}

// heredoc reads the text that starts on the next free line, and leaves the lexer after the opening tag.
func (l *lexer) heredoc() []part {
	start := l.at
	tag := heredocForm().FindStringSubmatch(l.take(heredocForm()))[1]
	first := max(l.resume, l.lineEnd(l.at)+1)
	for line := first; line < len(l.text); line = l.lineEnd(line) + 1 {
		if !strings.HasSuffix(strings.TrimSpace(l.text[line:l.lineEnd(line)]), strings.TrimSpace(strings.Trim(tag, `"`))) {
			continue
		}
		l.resume = min(l.lineEnd(line)+1, len(l.text))
		// A part with neither literal nor code keeps the text from being taken for a known one: its margin is not cut.
		parts := []part{{}, {}}
		if tag[0] == '"' {
			body := lexer{file: l.file, text: l.text[:line], at: first, nesting: l.nesting + 1}
			parts = append(parts, body.interpolated(false)...)
		}
		return parts
	}
	l.fail(start, "this heredoc has no line that ends it with "+tag)
	return nil
}
