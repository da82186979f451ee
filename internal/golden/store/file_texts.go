package store

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// A line of a text starts with lineStart, unless it is quoted.
const lineStart = ":"

// maxTextBytes bounds all the texts that snapshots give, since a short line may repeat a long text.
const maxTextBytes = 1 << 30

var errTooMuchText = errors.New("the snapshots hold more than 1 GiB of rendered files")

// A textName is the source that a text is stored with, and its number there. The first is 1.
type textName struct {
	source string
	number int
}

// A textIndex names each distinct text of the rendered files.
type textIndex struct {
	names    map[string]textName
	bySource map[string][]string
}

func (x *textIndex) add(source, text string) textName {
	if _, known := x.names[text]; !known {
		x.bySource[source] = append(x.bySource[source], text)
		x.names[text] = textName{source, len(x.bySource[source])}
	}
	return x.names[text]
}

// encode writes the first text of each source whole, and the others by what they share with it.
func (x *textIndex) encode(all sections) {
	for source, texts := range x.bySource {
		first := slices.Collect(strings.Lines(texts[0]))
		lines := append([]string{"text\t1"}, spellLines(first)...)
		for i, text := range texts[1:] {
			lines = append(lines, "", "text\t"+strconv.Itoa(i+2))
			lines = append(lines, spellVariant(first, slices.Collect(strings.Lines(text)))...)
		}
		all.add("texts", source, "", lines...)
	}
}

// spellLines quotes each line that an editor, a hook or git might change.
func spellLines(lines []string) []string {
	spelt := make([]string, len(lines))
	for i, whole := range lines {
		text, ended := strings.CutSuffix(whole, "\n")
		if ended && text == strings.TrimRight(text, " \t") && Printable(strings.ReplaceAll(text, "\t", " ")) {
			spelt[i] = lineStart + text
		} else {
			spelt[i] = strconv.Quote(whole)
		}
	}
	return spelt
}

func spellVariant(first, lines []string) (spelt []string) {
	count := func(word string, n int) {
		if n > 0 {
			spelt = append(spelt, word+"\t"+strconv.Itoa(n))
		}
	}
	done := 0
	for _, edit := range lcs.DiffLines(first, lines) {
		count("keep", edit.Start-done)
		count("drop", edit.End-edit.Start)
		spelt = append(spelt, spellLines(lines[edit.ReplStart:edit.ReplEnd])...)
		done = edit.End
	}
	count("keep", len(first)-done)
	if len(spelt) >= len(lines) {
		return spellLines(lines)
	}
	return spelt
}

// A textReader reads what a [textIndex] wrote.
type textReader struct {
	lines map[textName][]string
	// cellTexts holds the texts that have been joined to a dest, so that rows share them.
	cellTexts map[placedText]string
	size      int

	current textName
	// rest holds the lines of the source's first text that the current one has not yet kept or dropped.
	rest []string
}

type placedText struct {
	dest string
	name textName
}

func (r *textReader) read(source, text string) (err error) {
	word, argument, _ := strings.Cut(text, "\t")
	number, badNumber := strconv.Atoi(argument)
	switch {
	case word == "text" && badNumber == nil && number > 0:
		r.current = textName{source, number}
		r.lines[r.current] = []string{}
		r.rest = r.lines[textName{source, 1}]
		return nil
	case r.current.number == 0 || r.current.source != source:
		return errLine
	case strings.HasPrefix(text, lineStart):
		return r.add(text[len(lineStart):] + "\n")
	case strings.HasPrefix(text, `"`):
		if text, err = unfield(text); err != nil {
			return err
		}
		return r.add(text)
	case word != "keep" && word != "drop" || badNumber != nil || number < 0:
		return errLine
	}
	// A merge may have shortened the first text. That makes this one out of date, and not damaged.
	passed := r.rest[:min(number, len(r.rest))]
	r.rest = r.rest[len(passed):]
	if word == "keep" {
		return r.add(passed...)
	}
	return nil
}

func (r *textReader) add(lines ...string) error {
	const bytesOfAString = 16
	r.lines[r.current] = append(r.lines[r.current], lines...)
	return r.spend(len(lines) * bytesOfAString)
}

func (r *textReader) spend(bytes int) error {
	r.size += bytes
	if r.size > maxTextBytes {
		return errTooMuchText
	}
	return nil
}

// cellText returns the text of a [FileCell].
func (r *textReader) cellText(dest string, name textName) (string, error) {
	key := placedText{dest, name}
	if _, known := r.cellTexts[key]; known {
		return r.cellTexts[key], nil
	}
	lines, stored := r.lines[name]
	if !stored {
		lines = []string{missingText}
	}
	for _, text := range lines {
		if err := r.spend(len(text)); err != nil {
			return "", err
		}
	}
	r.cellTexts[key] = dest + "\n" + strings.Join(lines, "")
	return r.cellTexts[key], nil
}
