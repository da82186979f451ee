package whitespace

import (
	"cmp"
	"strings"

	"github.com/varmigrate/varmigrate/internal/lazy"
)

// A context is as much of YAML's state as decides whether whitespace matters.
type context struct {
	// line is the end of the last line that has something visible.
	line string
	// captured is set where the text will be put into another, so that its first line may continue one.
	started, captured bool

	// owner is the column of the key or dash that the last value belongs to.
	owner int
	// inBlock is set from the header of a | or > scalar to its end. indent is that of its text, or 0 before the first
	// line.
	inBlock, keeps bool
	indent         int

	depth   int // of flow collections
	quote   byte
	comment bool
	// plain is set after a plain scalar, which a deeper line continues.
	plain bool
	// column is that of the next character, and atValue is set where a node may start.
	column  int
	atValue bool
}

const keptLine = 70

var (
	blockHeader = lazy.Regexp(`^[|>][-+0-9]{0,2}[ \t]*(#.*)?$`)
	startsEntry = lazy.Regexp(`^(-( |$)|#|[^#]*?:( |$))`)
)

// after returns the context that follows some whitespace and a visible text.
func (c context) after(blanks, text string, literal bool) context {
	if !literal {
		c = c.after(blanks, "x", true)
		c.line = lastRunes(strings.TrimSuffix(c.line, "x") + strings.Join(strings.Fields(text), " "))
		return c
	}
	for i, line := range strings.Split(blanks+text, "\n") {
		content := strings.TrimLeft(line, " \t")
		switch {
		case i == 0 && c.started:
			c.line = lastRunes(c.line + line)
			c.scan(line)
		case content != "":
			c.started = true
			c.line = lastRunes(line)
			c.comment = false
			c.startLine(len(line)-len(content), content)
		}
	}
	return c
}

func lastRunes(text string) string {
	if len(text) <= keptLine {
		return text
	}
	return "..." + strings.ToValidUTF8(text[len(text)-keptLine+len("..."):], "")
}

func (c *context) continuesBlock(column int) bool {
	return c.inBlock && column > c.owner && column >= c.indent
}

func (c *context) startLine(column int, content string) {
	if c.continuesBlock(column) {
		if c.indent == 0 {
			c.indent = column
		}
		return
	}
	if c.depth > 0 && column == 0 && startsEntry().MatchString(content) &&
		!strings.ContainsAny(content, "]}") { // the paths have lost a bracket
		c.depth = 0
	}
	c.inBlock = false
	c.indent = 0
	c.column = column
	c.atValue = c.quote == 0 && (c.depth > 0 || !c.plain || column <= c.owner || startsEntry().MatchString(content))
	c.scan(content)
}

// scan follows a part of a line.
func (c *context) scan(text string) {
	node := c.column
	for i := 0; i < len(text) && !c.comment && !c.inBlock; i++ {
		char := text[i]
		endsWord := i+1 == len(text) || text[i+1] == ' '
		switch {
		case c.quote == '"' && char == '\\':
			i++
		case c.quote != 0:
			if char == c.quote {
				c.quote = 0
			}
		case char == ' ' || char == '\t':
		case char == '#' && (i == 0 && c.atValue || i > 0 && text[i-1] == ' '):
			c.comment = true
			c.plain = false
		case char == ':' && endsWord, char == '-' && endsWord && c.atValue:
			c.owner = node
			if char == '-' {
				c.owner = c.column + i
			}
			c.atValue = true
			c.plain = false
		case c.depth > 0 && (char == ']' || char == '}'):
			c.depth = c.depth - 1
			c.atValue = false
			c.plain = false
		case c.depth > 0 && char == ',':
			c.atValue = true
			c.plain = false
		case !c.atValue:
		case char == '[' || char == '{':
			c.depth++
		case (char == '|' || char == '>') && blockHeader().MatchString(text[i:]):
			c.inBlock = true
			c.keeps = strings.Contains(strings.Fields(text[i:])[0], "+")
		default:
			node = c.column + i
			c.atValue = false
			c.plain = true
			if char == '"' || char == '\'' {
				c.quote = char
				c.plain = false
			}
		}
	}
	c.column += len(text)
}

// judge says what harm it does if got stands before the line next, in place of want.
func (c context) judge(want, got, next string, isYAML bool) Kind {
	wantBreak := isBroken(want) || !c.started && !c.captured
	gotBreak := isBroken(got) || !c.started && !c.captured
	isComment := isYAML && strings.HasPrefix(next, "#") && !c.inBlock && c.quote == 0
	betweenItems := isYAML && c.depth > 0 && c.quote == 0 && (!c.comment || wantBreak == gotBreak) &&
		(c.comment || strings.ContainsAny(c.line[len(c.line)-1:], "[{,") || strings.ContainsAny(next[:1], "]},"))
	switch {
	case betweenItems, isComment && (c.comment || want != "" && got != "" || !c.started):
		return 0
	case wantBreak != gotBreak && !c.started:
		return Captured
	case wantBreak && !gotBreak:
		return Glued
	case gotBreak && !wantBreak:
		return Split
	case !wantBreak && !c.started:
		return Shifted
	case !wantBreak:
		return InValue
	case !isYAML:
		return 0
	case lastLine(want) != lastLine(got) && c.quote == 0:
		return Shifted
	case c.changesValue(want, got, next):
		return InValue
	}
	return 0
}

// changesValue compares blank lines, which are data within a scalar.
func (c context) changesValue(want, got, next string) bool {
	column := len(lastLine(want))
	switch {
	case c.continuesBlock(column):
		return c.asBlockText(want, column) != c.asBlockText(got, column)
	case c.inBlock:
		return c.endsValueDifferently(want[:len(want)-column], got[:len(got)-column])
	}
	continues := c.quote != 0 || c.plain && column > c.owner && !startsEntry().MatchString(next)
	return continues && strings.Count(want, "\n") != strings.Count(got, "\n")
}

// endsValueDifferently compares the whole lines that follow the text of a block scalar.
func (c context) endsValueDifferently(want, got string) bool {
	want = c.asBlockText(want, len(want))
	got = c.asBlockText(got, len(got))
	if !c.keeps {
		want = strings.TrimRight(want, "\n")
		got = strings.TrimRight(got, "\n")
	}
	return c.inBlock && want != got
}

// asBlockText removes a block scalar's indentation from whitespace. fallback stands for it before its first line.
func (c context) asBlockText(blanks string, fallback int) string {
	lines := strings.Split(blanks, "\n")
	for i := 1; i < len(lines); i++ {
		lines[i] = lines[i][min(len(lines[i]), cmp.Or(c.indent, fallback)):]
	}
	return strings.Join(lines, "\n")
}
