package source

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// leadsLine holds the operators, of Jinja and expr, that an author may start a line with.
var leadsLine = strings.Fields("and or if else | & ~ + ? :")

// Respell returns the edits that replace an expression, from start to end in text, with the same one in another
// language.
// Each run of blanks for which isBreak is true stays, at the place that matches it best, so that a long expression
// keeps its lines.
func Respell(text string, start, end int, replacement string, isBreak func(start, end int) bool) []Edit {
	if !strings.ContainsAny(text[start:end], " \n") || !isBreak(start, end) {
		return []Edit{{start, end, replacement}}
	}
	before := tokensOf(text[start:end])
	after := tokensOf(replacement)
	var edits []Edit
	var twins []int
	done := 0
	written := 0 // in bytes of the old text, and tokens of the new
	for i, t := range before {
		if !t.blank || !isBreak(start+t.start, start+t.end) {
			continue
		}
		if twins == nil {
			twins = matchTokens(before, after)
		}
		from := written
		to := len(after)
		if earlier := slices.Max(append([]int{-1}, twins[:i]...)); earlier >= from {
			from = earlier + 1
		}
		if later := slices.IndexFunc(twins[i:], func(twin int) bool { return twin >= 0 }); later >= 0 {
			to = twins[i+later]
		}
		place := blankAmong(after, from, to, i+1 < len(before) && slices.Contains(leadsLine, before[i+1].key))
		if place < 0 {
			continue
		}
		edits = append(edits, Edit{start + done, start + t.start, replacement[after[written].start:after[place].start]})
		done = t.end
		written = place
		if after[place].blank {
			written++
		}
	}
	return append(edits, Edit{start + done, end, replacement[after[written].start:]})
}

type token struct {
	start, end int
	key        string
	blank      bool
}

func tokensOf(text string) []token {
	var tokens []token
	for at := 0; at < len(text); {
		key := text[at : at+tokenLength(text[at:])]
		tokens = append(tokens, token{at, at + len(key), strings.Trim(key, `"'`), strings.TrimSpace(key) == ""})
		at = at + len(key)
	}
	return tokens
}

// tokenLength measures the string, word, run of blanks or other character that a text starts with.
func tokenLength(text string) int {
	for i := 1; i < len(text) && (text[0] == '"' || text[0] == '\''); i++ {
		switch text[i] {
		case text[0]:
			return i + 1
		case '\\':
			i++
		}
	}
	word := len(
		text,
	) - len(
		strings.TrimLeftFunc(text, func(r rune) bool { return r == '_' || isWordRune(r) || unicode.IsLetter(r) }),
	)
	_, character := utf8.DecodeRuneInString(text)
	return max(word, character, len(text)-len(strings.TrimLeft(text, " \t\n\f\r")))
}

// matchTokens gives, for each old token, the index of the new one that it became, or -1.
func matchTokens(before, after []token) []int {
	keys := func(tokens []token, unmatched string) []string {
		var all []string
		for _, t := range tokens {
			if t.blank || t.end-t.start == 1 && strings.Contains("()|.", t.key) { // these say little about the place
				t.key = unmatched
			}
			all = append(all, t.key)
		}
		return all
	}
	twins := make([]int, 0, len(before))
	next := 0
	differences := compare(keys(before, "\x00"), keys(after, "\x01"))
	for _, d := range append(differences, difference{len(before), len(before), 0, 0}) {
		for ; len(twins) < d.oldStart; next++ {
			twins = append(twins, next)
		}
		twins = append(twins, slices.Repeat([]int{-1}, d.oldEnd-d.oldStart)...)
		next = d.newEnd
	}
	return twins
}

// blankAmong chooses where a line may break: at the first or last blank between two tokens, or else beside a bracket.
// It returns -1 for nowhere.
func blankAmong(tokens []token, from, to int, first bool) int {
	place := -1
	for i := max(from, 1); i < to; i++ {
		if tokens[i].blank && (place < 0 || !first) {
			place = i
		}
	}
	for i := max(from, 1); i <= min(to, len(tokens)-1) && place < 0; i++ {
		if opened, closes := tokens[i-1], tokens[i]; opened.end-opened.start == 1 && strings.Contains("([{", opened.key) ||
			closes.end-closes.start == 1 && strings.Contains(")]}", closes.key) {
			place = i
		}
	}
	return place
}
