package lsp

import (
	"slices"
	"sort"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// An encoding says what a column counts: bytes, UTF-16 code units or characters.
type encoding string

const (
	encodingUTF8  encoding = "utf-8"
	encodingUTF16 encoding = "utf-16"
	encodingUTF32 encoding = "utf-32"
)

// chooseEncoding takes the client's first choice. Every client must be able to count in UTF-16.
func chooseEncoding(offered []encoding) encoding {
	for _, e := range offered {
		if slices.Contains([]encoding{encodingUTF8, encodingUTF16, encodingUTF32}, e) {
			return e
		}
	}
	return encodingUTF16
}

// first returns the size of a text's first character, in bytes and in columns.
func (e encoding) first(text string) (size, columns int) {
	r, size := utf8.DecodeRuneInString(text)
	switch e {
	case encodingUTF8:
		return size, size
	case encodingUTF16:
		return size, utf16.RuneLen(r)
	}
	return size, 1
}

const byteOrderMark = "\ufeff"

// A mapper converts between the byte offsets of a text and the protocol's positions.
type mapper struct {
	text     string
	encoding encoding
	starts   []int // the offset of each line
}

// newMapper is for a text as the client sent it, in which every character counts.
func newMapper(text string, e encoding) *mapper {
	m := &mapper{text: text, encoding: e, starts: []int{0}}
	for i := range len(text) {
		if text[i] == '\n' || text[i] == '\r' && !strings.HasPrefix(text[i+1:], "\n") {
			m.starts = append(m.starts, i+1)
		}
	}
	return m
}

// newDiskMapper is for the text of a file that is not open. An editor drops the byte-order mark when it opens one.
func newDiskMapper(text string, e encoding) *mapper {
	m := newMapper(text, e)
	if strings.HasPrefix(text, byteOrderMark) {
		m.starts[0] = len(byteOrderMark)
	}
	return m
}

// line returns where a line, counted from 0, starts and where its line break does.
func (m *mapper) line(n int) (start, end int) {
	if n >= len(m.starts) {
		return len(m.text), len(m.text)
	}
	start = m.starts[max(n, 0)]
	end = len(m.text)
	if next := max(n, 0) + 1; next < len(m.starts) {
		end = m.starts[next]
	}
	return start, start + len(strings.TrimRight(m.text[start:end], "\r\n"))
}

// offset takes a position past the end of its line to mean that end, and one inside a character to mean its start.
func (m *mapper) offset(p position) int {
	at, end := m.line(p.Line)
	return m.advance(at, end, p.Character, m.encoding)
}

func (m *mapper) advance(at, end, columns int, e encoding) int {
	for at < end {
		size, width := e.first(m.text[at:end])
		if width > columns {
			break
		}
		at += size
		columns -= width
	}
	return at
}

// offsetOfColumn is for a place as the commands print it: from 1, in characters, and without a byte-order mark.
func (m *mapper) offsetOfColumn(line, column int) int {
	at, end := m.line(line - 1)
	if at == 0 && strings.HasPrefix(m.text, byteOrderMark) {
		at = len(byteOrderMark)
	}
	return m.advance(at, end, column-1, encodingUTF32)
}

func (m *mapper) position(offset int) position {
	offset = min(max(offset, m.starts[0]), len(m.text))
	p := position{Line: sort.SearchInts(m.starts, offset+1) - 1}
	at, end := m.line(p.Line)
	for at < min(offset, end) {
		size, width := m.encoding.first(m.text[at:end])
		at += size
		p.Character += width
	}
	return p
}

func (m *mapper) rangeOf(start, end int) textRange {
	return textRange{Start: m.position(start), End: m.position(max(start, end))}
}

// restOfLine is the range for a place that has no end. It leaves out indentation.
func (m *mapper) restOfLine(line, column int) textRange {
	_, end := m.line(line - 1)
	rest := strings.TrimLeft(m.text[m.offsetOfColumn(line, column):end], " \t")
	return m.rangeOf(end-len(rest), end)
}

// applyChanges makes the changes of one notification. Each counts its positions in the result of the one before.
func applyChanges(text string, changes []contentChange, e encoding) string {
	for _, change := range changes {
		if change.Range == nil {
			text = change.Text
			continue
		}
		m := newMapper(text, e)
		start := m.offset(change.Range.Start)
		end := m.offset(change.Range.End)
		text = text[:min(start, end)] + change.Text + text[max(start, end):]
	}
	return text
}
