package source

import (
	"sort"
	"strings"
	"unicode/utf8"
)

// stride bounds the bytes that one lookup counts, however long the line is.
const stride = 128

// lineIndex converts between byte offsets and lines and columns.
type lineIndex struct {
	text   string
	starts []int // the offset of each line
	runes  []int // runes[i] characters start before offset i*stride
	ascii  bool  // in which case there is no need of runes
}

func newLineIndex(text string, breakAt func(text string, i int) int) *lineIndex {
	x := &lineIndex{
		text:   text,
		starts: make([]int, 1, strings.Count(text, "\n")+1),
		runes:  []int{0},
		ascii:  isASCII(text),
	}
	x.starts[0] = contentStart(text)
	if x.ascii && !strings.Contains(text, "\r") {
		for line := range strings.Lines(text) {
			if line[len(line)-1] == '\n' {
				x.starts = append(x.starts, x.starts[len(x.starts)-1]+len(line))
			}
		}
		return x
	}
	for i := 0; i < len(text); i++ {
		if c := text[i]; c > '\r' && c < utf8.RuneSelf {
			continue
		}
		if size := breakAt(text, i); size > 0 {
			x.starts = append(x.starts, i+size)
			i += size - 1
		}
	}
	count := 0
	for end := stride; end <= len(text); end += stride {
		count += countRuneStarts(text[end-stride : end])
		x.runes = append(x.runes, count)
	}
	return x
}

func (x *lineIndex) position(offset int) (line, column int) {
	offset = min(max(offset, x.starts[0]), len(x.text))
	line = sort.SearchInts(x.starts, offset+1)
	return line, x.runesBefore(offset) - x.runesBefore(x.starts[line-1]) + 1
}

func (x *lineIndex) offset(line, column int) int {
	if line > len(x.starts) {
		return len(x.text)
	}
	want := x.runesBefore(x.starts[max(line, 1)-1]) + max(column, 1) - 1
	if x.ascii {
		return min(want, len(x.text))
	}
	block := sort.SearchInts(x.runes, want+1) - 1
	count := x.runes[block]
	for i := block * stride; i < len(x.text); i++ {
		if utf8.RuneStart(x.text[i]) {
			if count == want {
				return i
			}
			count++
		}
	}
	return len(x.text)
}

func (x *lineIndex) runesBefore(offset int) int {
	if x.ascii {
		return offset
	}
	block := offset / stride
	return x.runes[block] + countRuneStarts(x.text[block*stride:offset])
}

func isASCII(text string) bool {
	var bits byte
	for ; len(text) >= 4; text = text[4:] {
		bits |= text[0] | text[1] | text[2] | text[3]
	}
	return bits < utf8.RuneSelf && !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

func countRuneStarts(text string) (count int) {
	for i := range len(text) {
		if utf8.RuneStart(text[i]) {
			count++
		}
	}
	return count
}

func contentStart(text string) int {
	return len(text) - len(strings.TrimPrefix(text, byteOrderMark))
}

// editorBreak returns the size of the LF, CRLF or CR at text[i], or 0.
func editorBreak(text string, i int) int {
	switch {
	case i >= len(text):
		return 0
	case strings.HasPrefix(text[i:], "\r\n"):
		return 2
	case text[i] == '\n' || text[i] == '\r':
		return 1
	}
	return 0
}

// yamlBreak is editorBreak with NEL, LS and PS, which end a line in YAML 1.1.
func yamlBreak(text string, i int) int {
	if i < len(text) && text[i] >= utf8.RuneSelf {
		if r, size := utf8.DecodeRuneInString(text[i:]); isUnicodeBreak(r) {
			return size
		}
	}
	return editorBreak(text, i)
}

func isUnicodeBreak(r rune) bool { return r == '\u0085' || r == '\u2028' || r == '\u2029' }

// HasUnicodeBreak reports whether a text has a character that ends a line only in YAML.
func HasUnicodeBreak(text string) bool {
	return strings.Contains(text, "\u0085") || strings.Contains(text, "\u2028") || strings.Contains(text, "\u2029")
}
