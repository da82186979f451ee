package jinja

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/varmigrate/varmigrate/internal/lazy"
)

// A regexTranslator rewrites a pattern of Python's re in the syntax of regexp2, which is .NET's.
// Nothing is passed through unread: the two give different meanings to much that both accept.
type regexTranslator struct {
	pattern, rest string
	flags         string
	names         map[string]int
	groups        []*regexPiece // by number less one; nil while the group is open
}

// A regexPiece is a translated part of a pattern.
type regexPiece struct {
	text   string
	width  int  // how many characters it matches, or variableWidth
	anchor bool // it cannot be repeated
}

const variableWidth = -1

var (
	regexGlobalFlags = lazy.Regexp(`^\(\?([aimsux]+)\)`)
	regexLocalFlags  = lazy.Regexp(`^\?([aimsux]*)(?:-([imsx]+))?:`)
	regexRepeat      = lazy.Regexp(`^(?:[*+?]|\{(\d+)\}|\{(\d*),(\d*)\})`)
	regexOctal       = lazy.Regexp(`^(?:0[0-7]{0,2}|[0-7]{3})`)
	regexOctalInSet  = lazy.Regexp(`^[0-7]{1,3}`)
	regexGroupNumber = lazy.Regexp(`^[1-9]\d?`)
)

func (t *regexTranslator) translate() string {
	for t.skipComments(); ; t.skipComments() {
		flags := t.takeMatch(regexGlobalFlags())
		if flags == nil {
			break
		}
		t.flags += flags[1]
	}
	whole := t.alternatives(0)
	if t.rest != "" {
		t.reject("unbalanced parenthesis")
	}
	return t.caseGroup() + whole.text + ")"
}

func (t *regexTranslator) reject(problem string) {
	fail(
		"%s at position %d of %s",
		problem,
		utf8.RuneCountInString(strings.TrimSuffix(t.pattern, t.rest)),
		Repr(t.pattern),
	)
}

func (t *regexTranslator) has(flag string) bool { return strings.Contains(t.flags, flag) }

func (t *regexTranslator) take(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

func (t *regexTranslator) takeMatch(form *regexp.Regexp) []string {
	parts := form.FindStringSubmatch(t.rest)
	if parts != nil {
		t.take(parts[0])
	}
	return parts
}

func (t *regexTranslator) takeUntil(closer string) string {
	text, rest, found := strings.Cut(t.rest, closer)
	if !found {
		t.reject("missing " + closer)
	}
	t.rest = rest
	return text
}

func (t *regexTranslator) next() rune {
	if t.rest == "" {
		t.reject("unexpected end")
	}
	r, size := utf8.DecodeRuneInString(t.rest)
	t.rest = t.rest[size:]
	return r
}

func (t *regexTranslator) skipComments() {
	for {
		if t.has("x") {
			t.rest = strings.TrimLeft(t.rest, " \t\n\r\v\f")
		}
		switch {
		case t.has("x") && t.take("#"):
			_, t.rest, _ = strings.Cut(t.rest, "\n")
		case t.take("(?#"):
			t.takeUntil(")")
		default:
			return
		}
	}
}

func (t *regexTranslator) caseGroup() string {
	if t.has("i") {
		return "(?i:"
	}
	return "(?-i:"
}

func (t *regexTranslator) alternatives(depth int) regexPiece {
	checkDepth(depth)
	first := t.sequence(depth)
	branches := []string{first.text}
	width := first.width
	for t.take("|") {
		branch := t.sequence(depth)
		branches = append(branches, branch.text)
		if branch.width != width {
			width = variableWidth
		}
	}
	return regexPiece{text: strings.Join(branches, "|"), width: width}
}

func (t *regexTranslator) sequence(depth int) regexPiece {
	var text strings.Builder
	width := 0
	for t.skipComments(); t.rest != "" && t.rest[0] != '|' && t.rest[0] != ')'; t.skipComments() {
		if regexRepeat().MatchString(t.rest) {
			t.reject("nothing to repeat")
		}
		piece := t.atom(depth)
		t.skipComments()
		if !piece.anchor {
			piece = t.repeated(piece)
		}
		text.WriteString(piece.text)
		width += piece.width
		if piece.width == variableWidth || width-piece.width == variableWidth {
			width = variableWidth
		}
	}
	return regexPiece{text: text.String(), width: width}
}

func (t *regexTranslator) repeated(piece regexPiece) regexPiece {
	count := t.takeMatch(regexRepeat())
	if count == nil {
		return piece
	}
	text := "(?:" + piece.text + ")" + strings.Replace(count[0], "{,", "{0,", 1)
	width := variableWidth
	times, err := strconv.Atoi(count[1] + count[2])
	if err == nil && count[2] == count[3] && piece.width != variableWidth {
		width = times * piece.width
	} else if piece.width == 0 {
		width = 0
	}
	if t.take("?") {
		text += "?"
	} else if t.take("+") {
		text = "(?>" + text + ")"
	}
	return regexPiece{text: text, width: width}
}

func (t *regexTranslator) atom(depth int) regexPiece {
	switch r := t.next(); {
	case r == '(':
		return t.group(depth + 1)
	case r == '[':
		return regexPiece{text: t.set(), width: 1}
	case r == '\\':
		return t.escape()
	case r == '.' && t.has("s"):
		return regexPiece{text: "(?s:.)", width: 1}
	case r == '.':
		return regexPiece{text: ".", width: 1}
	case (r == '^' || r == '$') && t.has("m"):
		return regexPiece{text: "(?m:" + string(r) + ")", anchor: true}
	case r == '^' || r == '$':
		return regexPiece{text: string(r), anchor: true}
	default:
		return regexPiece{text: regexLiteral(r), width: 1}
	}
}

func (t *regexTranslator) group(depth int) regexPiece {
	body := func(opener string) regexPiece {
		inner := t.alternatives(depth)
		if !t.take(")") {
			t.reject("missing )")
		}
		return regexPiece{text: opener + inner.text + ")", width: inner.width}
	}
	for _, look := range []string{"?=", "?!", "?<=", "?<!"} {
		if t.take(look) {
			inner := body("(" + look)
			if look[1] == '<' && inner.width == variableWidth {
				t.reject("a look-behind of no fixed width")
			}
			return regexPiece{text: inner.text}
		}
	}
	if flags := t.takeMatch(regexLocalFlags()); flags != nil {
		defer func(outer string) { t.flags = outer }(t.flags)
		off := flags[2] + strings.Repeat("a", strings.Count(flags[1], "u"))
		t.flags = string(
			slices.DeleteFunc([]rune(t.flags+flags[1]), func(r rune) bool { return strings.ContainsRune(off, r) }),
		)
		return body(t.caseGroup())
	}
	switch {
	case t.take("?>"):
		return body("(?>")
	case t.take("?P="):
		return t.backreference(t.takeUntil(")"))
	case t.take("?("):
		number := t.closedGroup(t.takeUntil(")"))
		yes := t.sequence(depth)
		no := regexPiece{}
		if t.take("|") {
			no = t.sequence(depth)
		}
		if !t.take(")") {
			t.reject("missing )")
		}
		if yes.width != no.width {
			yes.width = variableWidth
		}
		return regexPiece{text: fmt.Sprintf("(?(%d)%s|%s)", number, yes.text, no.text), width: yes.width}
	case t.take("?P<"):
		// The name is dropped, because .NET would number named groups after all the others.
		name := t.takeUntil(">")
		if !isPythonIdentifier(name) || t.names[name] > 0 {
			t.reject("a bad or repeated group name")
		}
		t.names[name] = len(t.groups) + 1
	case t.take("?"):
		t.reject("an unknown extension, or flags that are not at the start,")
	}
	index := len(t.groups)
	t.groups = append(t.groups, nil)
	captured := body("(")
	t.groups[index] = &captured
	return captured
}

func (t *regexTranslator) groupNumber(name string) int {
	if number, err := strconv.ParseUint(name, 10, 16); err == nil && int(number) <= len(t.groups) {
		return int(number)
	}
	if t.names[name] == 0 {
		t.reject("no group " + name)
	}
	return t.names[name]
}

func (t *regexTranslator) closedGroup(name string) int {
	number := t.groupNumber(name)
	if number == 0 || t.groups[number-1] == nil {
		t.reject("a reference to an open group")
	}
	return number
}

func (t *regexTranslator) backreference(name string) regexPiece {
	number := t.closedGroup(name)
	return regexPiece{text: fmt.Sprintf(`\k<%d>`, number), width: t.groups[number-1].width}
}

func regexLiteral(r rune) string {
	if r >= utf8.RuneSelf || asciiAlphanumeric(r) {
		return string(r)
	}
	return fmt.Sprintf(`\x%02x`, r)
}
