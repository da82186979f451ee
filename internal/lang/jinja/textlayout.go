package jinja

import (
	"slices"
	"strings"
)

func init() {
	filters.add(table{
		"center":   func(c *Call) any { return centerText(Str(c.Value), mustInt(c.Arg(0, "width", 80)), " ") },
		"indent":   indentText,
		"truncate": truncateText,
		"wordwrap": wrapWords,
		"comment":  commentText,
	})
}

// indentation takes the text itself, or a number of spaces.
func indentation(width any) string {
	if text, ok := width.(string); ok {
		return text
	}
	return repeatText(" ", mustInt(width))
}

func indentText(c *Call) any {
	margin := indentation(c.Arg(0, "width", 4))
	first := Truth(c.Arg(1, "first", false))
	blank := Truth(c.Arg(2, "blank", false))
	var out strings.Builder
	for i, line := range splitLines(mustString(c.Value)+"\n", false) {
		if i > 0 {
			out.WriteByte('\n')
		}
		if i == 0 && first || i > 0 && (blank || line != "") {
			out.WriteString(margin)
		}
		out.WriteString(line)
		checkSize(float64(out.Len()))
	}
	return out.String()
}

func truncateText(c *Call) any {
	length := mustInt(c.Arg(0, "length", 255))
	midWord := Truth(c.Arg(1, "killwords", false))
	end := mustString(c.Arg(2, "end", "..."))
	leeway := 5
	if given := c.Arg(3, "leeway", nil); given != nil {
		leeway = mustInt(given)
	}
	if length < lengthOf(end) || leeway < 0 {
		fail("the length must hold the ending, and the leeway cannot be negative")
	}
	if lengthOf(c.Value)-leeway <= length {
		return c.Value
	}
	kept := firstCharacters(mustString(c.Value), length-lengthOf(end))
	if space := strings.LastIndex(kept, " "); space >= 0 && !midWord {
		kept = kept[:space]
	}
	return kept + end
}

// A line may end at white space, and also after a hyphen between letters or around a dash between words.
const (
	spacedChunks     = `[\t-\r ]+|[^\t-\r ]+`
	hyphenatedChunks = `(?x) [\t-\r ]+ | (?<=[\w!"'&.,?]) --+ (?=\w) | [^\t-\r ]+? (?:
		- (?: (?<=[^\W\d]{2}-) | (?<=[^\W\d]-[^\W\d]-) ) (?=[^\W\d]-?[^\W\d])
		| (?![^\t-\r ])
		| (?<=[\w!"'&.,?]) (?=--+\w) )`
)

type wordWrapper struct {
	width                    int
	breakWords, breakHyphens bool
}

func wrapWords(c *Call) any {
	hyphens := c.Arg(3, "break_on_hyphens", true)
	separator := "\n"
	wrapper := wordWrapper{mustInt(c.Arg(0, "width", 79)), Truth(c.Arg(1, "break_long_words", true)), Truth(hyphens)}
	if given := c.Arg(2, "wrapstring", nil); given != nil {
		separator = mustString(given)
	}
	chunking := regexSource{pattern: spacedChunks, mode: "search"}
	if hyphens == true { // Python asks for true itself here, and for any truthy value in a long word
		chunking.pattern = hyphenatedChunks
	}
	paragraphs := splitLines(mustString(c.Value), false)
	for i, paragraph := range paragraphs {
		var chunks [][]rune
		for match := range chunking.compile().matches([]rune(paragraph)) {
			chunks = append(chunks, match.Runes())
		}
		paragraphs[i] = joinTexts(wrapper.wrap(chunks), separator)
	}
	return joinTexts(paragraphs, separator)
}

func (w wordWrapper) wrap(chunks [][]rune) (lines []string) {
	if w.width <= 0 {
		fail("the width must be above zero")
	}
	blank := func(chunk []rune) bool {
		return !slices.ContainsFunc(chunk, func(r rune) bool { return !isPythonSpace(r) })
	}
	for len(chunks) > 0 {
		if len(lines) > 0 && blank(chunks[0]) {
			chunks = chunks[1:]
		}
		var line [][]rune
		room := w.width
		for len(chunks) > 0 && len(chunks[0]) <= room {
			line = append(line, chunks[0])
			room = room - len(chunks[0])
			chunks = chunks[1:]
		}
		switch {
		case len(chunks) == 0 || len(chunks[0]) <= w.width:
		case w.breakWords && room > 0:
			end := w.breakPoint(chunks[0][:room])
			line = append(line, chunks[0][:end])
			chunks[0] = chunks[0][end:]
		case len(line) == 0:
			line = append(line, chunks[0])
			chunks = chunks[1:]
		}
		if len(line) > 0 && blank(line[len(line)-1]) {
			line = line[:len(line)-1]
		}
		if len(line) > 0 {
			lines = append(lines, string(slices.Concat(line...)))
		}
	}
	return lines
}

// breakPoint says how much to take of the part of a long word that fits.
func (w wordWrapper) breakPoint(fitting []rune) int {
	text := string(fitting)
	if hyphen := strings.LastIndex(text, "-"); w.breakHyphens && hyphen > 0 && strings.Trim(text[:hyphen], "-") != "" {
		return lengthOf(text[:hyphen+1])
	}
	return len(fitting)
}

var commentStyles = map[string]struct{ opener, margin, closer string }{
	"plain": {
		"",
		"# ",
		"",
	},
	"erlang": {"", "% ", ""},
	"c":      {"", "// ", ""},
	"cblock": {"/*", " * ", " */"},
	"xml":    {"<!--", " - ", "-->"},
}

func commentText(c *Call) any {
	name := c.Arg(0, "style", "plain")
	style, ok := commentStyles[mustString(name)]
	if !ok {
		fail("there is no comment style %s", Repr(name))
	}
	option := func(name, fallback string) string { return mustString(c.Arg(-1, name, fallback)) }
	newline := option("newline", "\n")
	margin := option("decoration", style.margin)
	bare := strings.TrimRightFunc(margin, isPythonSpace)

	above := option("prefix", bare)
	if above != "" && above != newline {
		above += newline
	}
	above = repeatText(above, mustInt(c.Arg(-1, "prefix_count", 1)))
	if opener := option("beginning", style.opener); opener != "" {
		above = opener + newline + above
	}
	below := repeatText(newline+option("postfix", bare), mustInt(c.Arg(-1, "postfix_count", 1)))
	if closer := option("end", style.closer); closer != "" {
		below += newline + closer
	}
	c.RestNamed() // Ansible ignores these
	body := margin + replaceText(mustString(c.Value), newline, newline+margin, -1)
	return above + strings.ReplaceAll(body, margin+newline, bare+newline) + below
}
