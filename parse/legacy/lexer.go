package legacy

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/varmigrate/varmigrate/ast"
)

// A lexer cuts text into tokens at the places where govaluate does, odd ones included.
type lexer struct {
	text      string
	at        int
	operators ast.Operators
	tags      map[int]*ast.Tag // by offset; each stands for a value that Argo pastes in
	calls     bool             // whether a name before ( is a function
	casbin    bool
}

func (l *lexer) fail(from int, format string, args ...any) {
	panic(ast.Errorf(l.text, ast.Span{Start: from, End: l.at}, format, args...))
}

func (l *lexer) peek() (rune, int) { return utf8.DecodeRuneInString(l.text[l.at:]) }

func (l *lexer) skipSpace() {
	l.at = len(l.text) - len(strings.TrimLeftFunc(l.text[l.at:], unicode.IsSpace))
}

// next reads the token that follows one of kind previous.
func (l *lexer) next(previous kind) token {
	l.skipSpace()
	from := l.at
	t := l.read(previous)
	t.Span = ast.Span{Start: from, End: l.at}
	return t
}

func (l *lexer) read(previous kind) token {
	r, size := l.peek()
	switch tag := l.tags[l.at]; {
	case size == 0:
		return token{kind: end}
	case tag != nil:
		l.at = tag.End
		return token{kind: name, node: tag}
	case isNumeric(r):
		return l.number()
	case unicode.IsLetter(r):
		return l.word()
	case isQuote(r):
		return l.quoted()
	case r == '[':
		return l.bracketedName()
	case r == ',':
		l.at++
		return token{kind: comma}
	case r == '(':
		l.at++
		return token{kind: open}
	case r == ')':
		l.at++
		return token{kind: closing}
	default:
		return l.symbol(previous)
	}
}

// run reads characters for as long as they belong. A backslash takes in the next one, in any token.
func (l *lexer) run(belongs func(rune) bool) string {
	var run strings.Builder
	for l.at < len(l.text) && l.tags[l.at] == nil {
		r, size := l.peek()
		if r == '\\' {
			l.at++
			r, size = l.peek()
			if size == 0 || l.tags[l.at] != nil {
				l.fail(l.at-1, "expected a character after the backslash")
			}
		} else if !belongs(r) {
			break
		}
		run.WriteRune(r)
		l.at += size
	}
	return run.String()
}

func (l *lexer) number() token {
	from := l.at
	var value float64
	var err error
	if strings.HasPrefix(l.text[from:], "0x") && from+2 < len(l.text) {
		l.at += 2
		l.skipSpace()
		var bits uint64
		bits, err = strconv.ParseUint(l.run(isHexDigit), 16, 64)
		value = float64(bits)
	} else {
		value, err = strconv.ParseFloat(l.run(isNumeric), 64)
	}
	if err != nil {
		l.fail(from, "%s is not a number", l.text[from:l.at])
	}
	return token{kind: number, node: &ast.Float{Span: ast.Span{Start: from, End: l.at}, Value: value}}
}

func (l *lexer) word() token {
	from := l.at
	word := l.run(isWordPart)
	span := ast.Span{Start: from, End: l.at}
	switch {
	case word == "true" || word == "false":
		return token{kind: boolean, node: &ast.Bool{Span: span, Value: word == "true"}}
	case word == "in" || word == "IN":
		operator, _ := l.operators.For(ast.In)
		return token{kind: comparison, operator: operator}
	case strings.Contains(word, "."):
		return token{kind: accessor, node: l.accessor(word, span)}
	case l.calls && strings.HasPrefix(strings.TrimLeftFunc(l.text[l.at:], unicode.IsSpace), "("):
		return token{kind: function, node: &ast.Name{Span: span, Name: word}}
	default:
		return token{kind: name, node: &ast.Name{Span: span, Name: word}}
	}
}

func (l *lexer) accessor(word string, span ast.Span) ast.Node {
	if strings.HasSuffix(word, ".") {
		l.fail(span.Start, "expected a field name after %s", word)
	}
	parts := strings.Split(word, ".")
	covered := ast.Span{Start: span.Start, End: span.Start + len(parts[0])}
	var node ast.Node = &ast.Name{Span: covered, Name: parts[0]}
	for i, field := range parts[1:] {
		if first, _ := utf8.DecodeRuneInString(field); !l.casbin && unicode.ToUpper(first) != first {
			l.fail(
				span.Start,
				"govaluate reads %s as the field %s, and a field must start with a capital; quote it if it is text",
				word,
				field,
			)
		}
		covered.End += 1 + len(field)
		if i == len(parts)-2 {
			covered = span // escapes make the source longer than the word
		}
		node = &ast.Member{Span: covered, X: node, Name: field}
	}
	return node
}

// delimited reads up to a closing character. It gives a template if there are tags inside, and otherwise the text.
func (l *lexer) delimited(what string, closes func(rune) bool) (string, *ast.Template, ast.Span) {
	from := l.at
	l.at++
	var parts []ast.Node
	for {
		textFrom := l.at
		text := l.run(func(r rune) bool { return !closes(r) })
		if l.at == len(l.text) {
			l.fail(from, "this %s is never closed", what)
		}
		tag := l.tags[l.at]
		if text != "" && (tag != nil || parts != nil) {
			parts = append(parts, &ast.Text{Span: ast.Span{Start: textFrom, End: l.at}, Value: text})
		}
		if tag != nil {
			parts = append(parts, tag)
			l.at = tag.End
			continue
		}
		l.at++
		span := ast.Span{Start: from, End: l.at}
		if parts != nil {
			return "", &ast.Template{Span: span, Parts: parts}, span
		}
		return text, nil, span
	}
}

func (l *lexer) quoted() token {
	text, template, span := l.delimited("string", isQuote)
	if template != nil {
		return token{kind: str, node: template}
	}
	if node, ok := readDate(text, span, l.casbin); ok {
		return token{kind: date, node: node}
	}
	return token{kind: str, node: &ast.String{Span: span, Value: text}}
}

func (l *lexer) bracketedName() token {
	text, template, span := l.delimited("[", func(r rune) bool { return r == ']' })
	if template != nil {
		return token{kind: name, node: template}
	}
	return token{kind: name, node: &ast.Name{Span: span, Name: text}}
}

// templateOpening is how a tag starts in Go's templates, Jinja, pongo2, ERB and the shell.
var templateOpening = regexp.MustCompile(`\{[{%#]|\$\{|<%`)

func (l *lexer) symbol(previous kind) token {
	from := l.at
	symbol := l.run(isSymbolPart)
	if operator, ok := l.operators.Spelt(symbol, true); ok && previous.followers()&prefix != 0 {
		return token{kind: prefix, operator: operator}
	}
	operator, ok := l.operators.Spelt(symbol, false)
	switch {
	case ok:
	case symbol == "":
		l.at++
		l.fail(from, "this ] closes nothing")
	case templateOpening.MatchString(symbol):
		l.fail(from, "%s opens a tag of a template, which must be rendered before govaluate can read the text",
			templateOpening.FindString(symbol))
	case len(symbol) > 1 && strings.ContainsAny(symbol[len(symbol)-1:], "-!~."):
		l.fail(from, "%s is not an operator; govaluate reads adjacent symbols as one, so put a space between them", symbol)
	default:
		l.fail(from, "%s is not an operator that can stand here", symbol)
	}
	return token{kind: infixKind(operator.Op), operator: operator}
}

func isQuote(r rune) bool   { return r == '\'' || r == '"' }
func isNumeric(r rune) bool { return unicode.IsDigit(r) || r == '.' }

func isHexDigit(r rune) bool {
	return unicode.IsDigit(r) || strings.ContainsRune("abcdefABCDEF", r)
}

func isWordPart(r rune) bool { return unicode.IsLetter(r) || isNumeric(r) || r == '_' }

func isSymbolPart(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsSpace(r) && !strings.ContainsRune(`()[]'"`, r)
}
