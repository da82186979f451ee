package assist

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The most characters of a value, of a reason and of an expression that are shown.
const (
	longValue      = 400
	shortValue     = 80
	longReason     = 240
	longExpression = 2000
)

// cut keeps the start of a long text, and returns a remark on the rest.
func cut(text string, limit int) (kept, remark string) {
	count := utf8.RuneCountInString(text)
	if count <= limit {
		return text, ""
	}
	return string([]rune(text)[:limit]), " … (" + counted(count-limit, "more character") + ")"
}

func counted(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.In(r, unicode.Zl, unicode.Zp) {
			return ' '
		}
		return r
	}, text)
}

// fenceFor returns a run of backticks that is longer than any in a text.
func fenceFor(text string, least int) string {
	run := 0
	for _, r := range text {
		if r != '`' {
			run = 0
			continue
		}
		run++
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

// code gives a user's text as a code span.
func code(text string) string { return codeUpTo(text, longValue) }

func codeUpTo(text string, limit int) string {
	text, remark := cut(oneLine(text), limit)
	fence := fenceFor(text, 1)
	if text == "" || strings.Trim(text, "` ") != text {
		text = " " + text + " "
	}
	return fence + text + fence + remark
}

// codeBlock gives a user's text as a fenced block.
func codeBlock(text string) string {
	text, remark := cut(text, longExpression)
	fence := fenceFor(text, 3)
	return fence + "text\n" + text + remark + "\n" + fence
}

// prose gives a sentence that may quote a user's text. A word that Markdown might act on is put in a code span, which
// reads better than backslashes in the editors that show those. The sentence must not start a line.
func prose(text string) string {
	text, remark := cut(oneLine(text), longReason)
	words := strings.Fields(text)
	for i, word := range words {
		if mayBeMarkup(word) {
			words[i] = code(word)
		}
	}
	return strings.Join(words, " ") + remark
}

func mayBeMarkup(word string) bool {
	if strings.ContainsAny(word, "\\`*[]<>&~$@") || strings.Contains(word, "://") || strings.Contains(word, "www.") {
		return true
	}
	// An underscore inside a word is no emphasis.
	parts := strings.FieldsFunc(word, func(r rune) bool { return !isNameLetter(r) })
	for _, part := range parts {
		if strings.Trim(part, "_") != part {
			return true
		}
	}
	return false
}

func isNameLetter(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// someOf joins the first few of some items, and counts the rest.
func someOf[T any](items []T, limit int, show func(T) string) string {
	var shown []string
	for _, item := range items[:min(limit, len(items))] {
		shown = append(shown, show(item))
	}
	text := strings.Join(shown, ", ")
	if len(items) > limit {
		text += fmt.Sprintf(" and %d more", len(items)-limit)
	}
	return text
}

func placeOf(path string, line int) string { return code(fmt.Sprintf("%s:%d", path, line)) }
