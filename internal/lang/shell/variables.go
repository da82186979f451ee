package shell

import (
	"regexp"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lazy"
)

var (
	plainWords = lazy.Regexp(`^[\pL\pN_@%+=:,./*?\[\] -]*$`)
	plainWord  = lazy.Regexp(`^[\pL\pN_@%+=:,./-]*$`)
	name       = lazy.Regexp(`^[A-Za-z_]\w*$`)
	// ownVariable matches those that a shell sets by itself, whatever the environment holds.
	ownVariable = lazy.Regexp(
		`^(_|BASH.*|COMP_.*|EPOCH.*|E?UID|FUNCNAME|GROUPS|HIST.*|IFS|LINENO|MAPFILE|(OLD)?PWD|OPT(ARG|ERR|IND)|PIPESTATUS|` +
			`PPID|PS\d|S?RANDOM|REPLY|SECONDS|SHELLOPTS|SHLVL|DIRSTACK)$`,
	)
)

// IsQuoted reports whether the hole stands in quotes or in a here-document.
func (h Hole) IsQuoted() bool { return h.quoting != splitWord && h.quoting != oneWord }

// IsPlain reports whether a value, pasted into the hole, gives the same words as a variable that holds it.
func (h Hole) IsPlain(value string) bool {
	switch h.quoting {
	case singleQuoted:
		return !strings.Contains(value, "'")
	case doubleQuoted:
		return !strings.ContainsAny(value, "\"$`\\")
	case hereDocument:
		return !strings.ContainsAny(value, "$`\\\t") // <<- drops the tabs that start a line
	case splitWord:
		return plainWords().MatchString(value)
	default:
		return plainWord().MatchString(value)
	}
}

// OnlyReads reports whether a variable of the environment is sure to keep its value all through the script.
func (s *Script) OnlyReads(variable string) bool {
	if s.sources || !name().MatchString(variable) || ownVariable().MatchString(variable) {
		return false
	}
	text := []byte(s.text)
	for _, hole := range s.Holes {
		copy(text[hole.Start:], strings.Repeat(" ", hole.End-hole.Start))
	}
	mentions := regexp.MustCompile(`\$`+variable+`\b|\$\{`+variable+`\}|\b`+variable+`\b`).FindAll(text, -1)
	return !slices.ContainsFunc(mentions, func(mention []byte) bool { return mention[0] != '$' })
}

// Expansion returns the text that reads a variable in place of a hole, and the span that it replaces. The spans of
// different holes do not overlap.
func (s *Script) Expansion(hole Hole, variable string) (ast.Span, string) {
	switch hole.quoting {
	case singleQuoted:
		return s.expansionInSingleQuotes(hole, variable)
	case oneWord:
		return hole.Span, `"$` + variable + `"`
	default:
		// An unquoted variable is split, globbed and dropped if it is empty, just as the pasted text was.
		return hole.Span, reference(variable, s.text[hole.End:])
	}
}

var continuesName = lazy.Regexp(`^[\w\[{\\]`)

// reference spells a variable, in braces if what follows could be taken for a part of its name.
func reference(variable, following string) string {
	if continuesName().MatchString(following) {
		return "${" + variable + "}"
	}
	return "$" + variable
}

func (s *Script) expansionInSingleQuotes(hole Hole, variable string) (ast.Span, string) {
	before := s.text[hole.quotes.Start+1 : hole.Start]
	after := s.text[hole.End : hole.quotes.End-1]
	if len(s.within(hole.quotes)) == 1 && !strings.ContainsAny(before+after, "\"$`\\!{\n") {
		return hole.quotes, `"` + before + reference(variable, after) + after + `"`
	}
	span := hole.Span
	text := `"$` + variable + `"`
	if before == "" {
		span.Start--
	} else {
		text = "'" + text
	}
	if after == "" {
		span.End++
	} else {
		text += "'"
	}
	return span, text
}
