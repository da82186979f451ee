package source

import "strings"

// blockLayout is what a literal or folded scalar has besides its pieces.
type blockLayout struct {
	indicators   string // what follows | or >
	headerEnd    int    // the end of the first line, after any comment
	contentEnd   int    // the end of the last line of text; headerEnd if none
	indent       int
	parentIndent int
}

func (s *scanner) block(folded bool, parentIndent int) blockLayout {
	b := blockLayout{parentIndent: parentIndent}
	b.indicators = s.text[s.at+1 : skip(s.text, s.at+1, "+-123456789")]
	b.headerEnd = lineEnd(s.text, s.at)
	b.indent = b.findIndent(s.text)
	s.at = b.headerEnd
	for first, previousFolds := true, false; ; first = false {
		end, breaks, more := s.blockBreaks(b.indent)
		firstBreak := yamlBreak(breaks, 0)
		folds := more && folded && !isBlank(s.text[end])
		if first {
			breaks = breaks[firstBreak:]
			firstBreak = 0
		}
		if !more {
			b.contentEnd = s.at
			if strings.Contains(b.indicators, "-") {
				breaks = ""
			} else if !strings.Contains(b.indicators, "+") {
				breaks = breaks[:firstBreak]
			}
			s.take(lineBreak, end, breaks)
			return b
		}
		if folds && previousFolds {
			breaks = fold(breaks)
		}
		s.take(lineBreak, end, breaks)
		s.takeVerbatim(lineEnd(s.text, s.at))
		previousFolds = folds
	}
}

func (b blockLayout) indentIndicator() string { return strings.Trim(b.indicators, "+-") }

func (b blockLayout) findIndent(text string) int {
	if digit := b.indentIndicator(); digit != "" {
		return max(b.parentIndent, 0) + int(digit[0]-'0')
	}
	indent := max(b.parentIndent+1, 1)
	for at := b.headerEnd; yamlBreak(text, at) > 0; {
		start := at + yamlBreak(text, at)
		at = skip(text, start, " ")
		indent = max(indent, at-start)
	}
	return indent
}

// blockBreaks reads from the end of a line to the block's next text, or to the
// start of the line that follows the block.
func (s *scanner) blockBreaks(indent int) (end int, breaks string, more bool) {
	var decoded []byte
	at := s.at
	start := s.at
	for size := yamlBreak(s.text, at); size > 0; size = yamlBreak(s.text, at) {
		decoded = append(decoded, decodeBreak(s.text[at:at+size])...)
		start = at + size
		at = skip(s.text[:min(start+indent, len(s.text))], start, " ")
	}
	if at-start == indent && at < len(s.text) {
		return at, string(decoded), true
	}
	return start, string(decoded), false
}
