package helm

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/varmigrate/varmigrate/ast"
)

// A piece is a stretch of a template's output that has one origin.
type piece struct {
	kind   pieceKind
	text   string
	at     int // in the template's output
	branch *branch
	action *action // nil for the template's own text

	start int // of text in the file
	// offsets gives the place in the file of each byte of a literal, and of its end.
	offsets []int
	quote   byte // of a literal
	// spell gives the text in a literal that prints a given one, if there is any.
	spell func(string) (string, bool)
}

type pieceKind int

const (
	verbatim  pieceKind = iota // the template's own text
	literal                    // from a Go string
	added                      // known, and added by a function such as quote
	unknown                    // a placeholder for a value
	lines                      // a placeholder for lines at a known indentation
	looseLine                  // likewise, at any
)

func (p *piece) end() int { return p.at + len(p.text) }

func (p *piece) known() bool { return p.kind <= added }

// extent is the part of the file that the piece comes from.
func (p *piece) extent() ast.Span {
	if p.action != nil {
		return p.action.Span
	}
	return ast.Span{Start: p.start, End: p.start + len(p.text)}
}

// source gives the place in the file of an offset of the output.
func (p *piece) source(offset int, isEnd bool) int {
	switch {
	case p.kind == verbatim:
		return p.start + offset - p.at
	case p.kind == literal:
		return p.offsets[offset-p.at]
	case isEnd:
		return p.action.End
	}
	return p.action.Start
}

// newLiteral decodes the Go string that stands at an offset of the file.
func newLiteral(quoted string, start int) *piece {
	p := &piece{kind: literal, quote: quoted[0]}
	var text []byte
	for rest := quoted[1 : len(quoted)-1]; rest != ""; {
		at := start + len(quoted) - 1 - len(rest)
		switch {
		case p.quote == '"' && rest[0] == '\\':
			r, multibyte, tail, _ := strconv.UnquoteChar(rest, '"') // the parser has accepted it
			rest = tail
			if multibyte {
				text = utf8.AppendRune(text, r)
			} else {
				text = append(text, byte(r))
			}
		case p.quote == '`' && rest[0] == '\r': // Go drops it
			rest = rest[1:]
		default:
			text = append(text, rest[0])
			rest = rest[1:]
		}
		for len(p.offsets) < len(text) {
			p.offsets = append(p.offsets, at)
		}
	}
	p.text = string(text)
	p.offsets = append(p.offsets, start+len(quoted)-1)
	p.spell = func(text string) (string, bool) {
		if p.quote == '`' {
			return text, !strings.ContainsAny(text, "`\r")
		}
		return goEscaped(text), true
	}
	return p
}

func goEscaped(text string) string {
	quoted := strconv.Quote(text)
	return quoted[1 : len(quoted)-1]
}

// slice returns a part of a literal.
func (p *piece) slice(start, end int) *piece {
	part := *p
	part.text = p.text[start:end]
	part.offsets = p.offsets[start : end+1]
	return &part
}

// convert passes each known character of the piece through a function. undo is its inverse on a whole text.
func (p *piece) convert(each func(string) string, undo func(string) (string, bool)) {
	var text strings.Builder
	var offsets []int
	for at, r := range p.text {
		text.WriteString(each(string(r)))
		for p.kind == literal && len(offsets) < text.Len() {
			offsets = append(offsets, p.offsets[at])
		}
	}
	p.text = text.String()
	if p.kind == literal {
		p.offsets = append(offsets, p.offsets[len(p.offsets)-1])
		p.spellThrough(undo)
	}
}

func (p *piece) spellThrough(undo func(string) (string, bool)) {
	inner := p.spell
	p.spell = func(text string) (string, bool) {
		text, undone := undo(text)
		text, spelt := inner(text)
		return text, undone && spelt
	}
}
