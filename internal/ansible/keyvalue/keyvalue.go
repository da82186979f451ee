// Package keyvalue splits a task's arguments that are written as key=value in one string.
package keyvalue

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/varmigrate/varmigrate/ast"
	"github.com/varmigrate/varmigrate/internal/lazy"
)

// An Argument is one key=value.
type Argument struct {
	// Key and Value have their escapes decoded, and Value is without its quotes.
	Key, Value string
	// KeySpan and ValueSpan are places in the text. ValueSpan leaves the quotes out.
	KeySpan, ValueSpan ast.Span
}

var commandOptions = []string{
	"creates",
	"removes",
	"chdir",
	"executable",
	"warn",
	"stdin",
	"stdin_add_newline",
	"strip_empty_ends",
}

// Split returns the arguments in text, and the places of the other words. With freeForm, as for command and shell,
// only their options are arguments. A quote or tag that is never closed, which Ansible refuses, runs to the end.
func Split(text string, freeForm bool) (args []Argument, rest []ast.Span) {
	for _, word := range words(text) {
		if arg, ok := argument(text, word); ok && (!freeForm || slices.Contains(commandOptions, arg.Key)) {
			args = append(args, arg)
		} else {
			rest = append(rest, word)
		}
	}
	return args, rest
}

var tags = [...][2]string{{"{{", "}}"}, {"{%", "%}"}, {"{#", "#}"}}

// words splits at the spaces and line breaks that are outside quotes and tags. As in Ansible, a tab does not split,
// quotes count inside tags, and tags count inside quotes.
func words(text string) []ast.Span {
	var spans []ast.Span
	var quote byte
	var open [len(tags)]int
	for next := 0; next < len(text); {
		start, end := next, len(text)
		if length := strings.IndexAny(text[start:], " \n"); length >= 0 {
			end = start + length
		}
		piece := text[start:end]
		next = end + 1
		if piece == "" || piece == `\` && quote == 0 {
			continue
		}
		if quote == 0 && open == [len(tags)]int{} {
			spans = append(spans, ast.Span{Start: start})
		}
		spans[len(spans)-1].End = end
		quote = quoteAfter(piece, quote)
		if !strings.ContainsAny(piece, "{}") {
			continue
		}
		for i, tag := range tags {
			open[i] = max(0, open[i]+strings.Count(piece, tag[0])-strings.Count(piece, tag[1]))
		}
	}
	return spans
}

func quoteAfter(piece string, quote byte) byte {
	for i, c := range []byte(piece) {
		switch {
		case c != '"' && c != '\'' || i > 0 && piece[i-1] == '\\':
		case quote == 0:
			quote = c
		case quote == c:
			quote = 0
		}
	}
	return quote
}

func argument(text string, word ast.Span) (Argument, bool) {
	equals := word.Start + 1
	for ; equals < word.End; equals++ {
		// The = of {{= belongs to the tag.
		if before := text[word.Start:equals]; text[equals] == '=' &&
			!strings.HasSuffix(before, `\`) && !strings.HasSuffix(before, "{{") && !strings.HasSuffix(before, "{{-") {
			break
		}
	}
	// Ansible would split a word such as {{ a == b }} too, and then refuse the key.
	if equals >= word.End || opensTag(text[word.Start:equals]) {
		return Argument{}, false
	}
	arg := Argument{KeySpan: trim(text, word.Start, equals), ValueSpan: trim(text, equals+1, word.End)}
	arg.Key = strings.TrimSpace(decode(arg.KeySpan.In(text)))
	arg.Value = strings.TrimSpace(decode(arg.ValueSpan.In(text)))
	if v := arg.Value; len(v) > 1 && (v[0] == '"' || v[0] == '\'') && v[len(v)-1] == v[0] && v[len(v)-2] != '\\' {
		arg.Value = v[1 : len(v)-1]
		if written := arg.ValueSpan.In(text); written[0] == v[0] && written[len(written)-1] == v[0] {
			arg.ValueSpan = ast.Span{Start: arg.ValueSpan.Start + 1, End: arg.ValueSpan.End - 1}
		}
	}
	return arg, true
}

func opensTag(text string) bool {
	return slices.ContainsFunc(
		tags[:],
		func(tag [2]string) bool { return strings.Count(text, tag[0]) > strings.Count(text, tag[1]) },
	)
}

func trim(text string, start, end int) ast.Span {
	start = end - len(strings.TrimLeftFunc(text[start:end], unicode.IsSpace))
	return ast.Span{Start: start, End: start + len(strings.TrimSpace(text[start:end]))}
}

var escape = lazy.Regexp(`\\(?:[abfnrtv\\'"]|x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8})`)

func decode(text string) string {
	return escape().ReplaceAllStringFunc(text, func(written string) string {
		if char, _, _, err := strconv.UnquoteChar(written, written[1]); err == nil {
			return string(char)
		}
		return written
	})
}
