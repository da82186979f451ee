package source

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

const decodedBreaks = "\n\u2028\u2029"

// A blockWriter spells the new value of a literal or folded scalar.
type blockWriter struct {
	*layout
	text    string // the file
	value   string
	newline string
	indent  int
	kept    map[int]segment // the old line breaks, by their offset in value
}

// spellBlock keeps the block and adjusts its header. A value that no block
// can hold, such as one with a control character, gets double quotes.
func (l *layout) spellBlock(text string, segments []segment, value string) string {
	w := blockWriter{layout: l, text: text, value: value, indent: l.block.indent, kept: map[int]segment{}}
	// The last line of a file may have no break to copy.
	w.newline = "\n"
	if i := strings.IndexAny(text[l.start:], "\r\n"); i >= 0 {
		w.newline = text[l.start+i:][:editorBreak(text, l.start+i)]
	} else if strings.HasSuffix(text[:strings.LastIndexByte(text, '\n')+1], "\r\n") {
		w.newline = "\r\n"
	}
	if w.wasEmpty() && l.block.indentIndicator() == "" {
		w.indent = max(w.indent, l.block.parentIndent+2)
	}
	at := 0
	possible := true
	for _, s := range segments {
		if s.kind == lineBreak && s.value != "" {
			w.kept[at] = s
		}
		if s.kind == fresh &&
			strings.ContainsFunc(s.value, func(r rune) bool { return r != '\n' && r != '\t' && mustEscape(r) }) {
			possible = false
		}
		at += len(s.value)
	}

	comment := text[l.start+1+len(l.block.indicators) : l.block.headerEnd]
	content := strings.TrimRight(value, decodedBreaks)
	indentation, ok := w.indentation(content)
	if !possible || !ok {
		return `"` + escapeDouble(value) + `"` + comment + text[l.block.contentEnd:l.end]
	}
	chomping, tail := w.ending(value[len(content):])
	indicators := indentation + chomping
	if indicators != "" && chomping+indentation == l.block.indicators {
		indicators = l.block.indicators
	}
	return text[l.start:l.start+1] + indicators + comment + w.body(content) + tail
}

func (w *blockWriter) wasEmpty() bool { return w.block.contentEnd == w.block.headerEnd }

// indentation returns the header's digit, which text that starts with a blank needs.
func (w *blockWriter) indentation(content string) (digit string, ok bool) {
	if content == "" {
		return "", false
	}
	digit = w.block.indentIndicator()
	if digit != "" || !isBlank(strings.TrimLeft(content, decodedBreaks)[0]) {
		return digit, true
	}
	digit = strconv.Itoa(w.indent - max(w.block.parentIndent, 0))
	return digit, len(digit) == 1
}

// ending returns the chomping indicator and the text after the last line of
// content that together give these final line breaks.
func (w *blockWriter) ending(breaks string) (chomping, tail string) {
	last := w.pieces[len(w.pieces)-1]
	tail = w.text[last.start:last.end]
	all := decodeBreaks(tail)
	old := strings.Trim(w.block.indicators, "123456789")
	switch {
	case old == "+" && breaks == all:
		return old, tail
	case breaks == "" && all == "":
		return old, tail
	case breaks == "":
		return "-", tail
	case breaks == all[:yamlBreak(all, 0)]:
		return "", tail
	case len(breaks) == yamlBreak(breaks, 0):
		return "", w.spellBreaks(breaks)
	}
	return "+", w.spellBreaks(breaks)
}

// body spells content from the end of the header to the end of its last line.
func (w *blockWriter) body(content string) string {
	var out strings.Builder
	folded := w.style == yaml.FoldedStyle
	lineFolds := false // whether a break after the current line would fold
	for at := 0; at < len(content); {
		end := len(content) - len(strings.TrimLeft(content[at:], decodedBreaks))
		breaks := content[at:end]
		old := w.kept[at].spelling
		switch {
		case at == 0:
			breaks = "\n" + breaks
			if first := w.pieces[0]; !w.wasEmpty() {
				old = w.text[first.start:first.end]
			}
		case end > at:
			if lineFolds && !isBlank(content[end]) && breaks[0] == '\n' {
				breaks = "\n" + breaks
			}
		case lineFolds && w.kept[at].value == " " && at+1 < len(content) &&
			!isBlank(content[at+1]) && yamlBreak(content, at+1) == 0:
			breaks = "\n"
			end = at + 1
		default:
			out.WriteByte(content[at])
			at++
			continue
		}
		if decodeBreaks(old) != breaks {
			old = w.spellBreaks(breaks)
		}
		// The old break may have ended the block, with no indentation after it.
		out.WriteString(strings.TrimRight(old, " ") + strings.Repeat(" ", w.indent))
		out.WriteByte(content[end])
		at = end + 1
		lineFolds = folded && !isBlank(content[end])
	}
	return out.String()
}

func (w *blockWriter) spellBreaks(breaks string) string {
	return strings.ReplaceAll(breaks, "\n", w.newline)
}

func decodeBreaks(spelling string) string {
	_, breaks := (&scanner{text: spelling}).blankLines(0)
	return breaks
}
