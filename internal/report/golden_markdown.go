package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/varmigrate/varmigrate/golden"
	"github.com/varmigrate/varmigrate/internal/lazy"
)

const (
	// commentLimit is GitHub's. Bytes are counted, which are never fewer than its characters.
	commentLimit = 65_536
	// frameSize is enough for what stands around one section's entries, but for its fences.
	frameSize    = 300
	longestLine  = 400
	longestEntry = 6_000
	// openLines is how many lines of a section show before the rest is folded.
	openLines = 30
)

// GoldenMarkdown writes a report as a comment on a pull request. Users' text stands only in fenced blocks, where
// nothing is markup.
func GoldenMarkdown(w io.Writer, r *golden.Report) error {
	g := newGoldenText(r)
	summary := g.summary()
	summary[0] = "**" + summary[0] + "**"
	var out strings.Builder
	out.WriteString("<!-- varmigrate golden -->\n### What this change does\n\n" + strings.Join(summary, " ") + "\n")
	blocks := mapped(g.sections(), newBlock)
	room := commentLimit - out.Len() - frameSize
	for _, b := range blocks {
		room -= frameSize + 4*len(b.fence)
	}
	for i, b := range blocks {
		// The first sections matter most, but each later one keeps some room.
		share := room
		for _, later := range blocks[i+1:] {
			share -= min(sizeOf(later.texts), room/len(blocks)/2)
		}
		room -= b.write(&out, share)
	}
	if advice := g.advice(); advice != "" {
		out.WriteString("\n" + advice + "\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// A block is a section with the text of each entry, and a fence that none of those can close.
type block struct {
	section
	texts []string
	fence string
}

var backticks = lazy.Regexp("`+")

func newBlock(s section) block {
	b := block{section: s}
	length := 3
	for _, e := range s.entries {
		var text strings.Builder
		for line := range strings.Lines(e.text()) {
			text.WriteString(cutAt(strings.TrimSuffix(line, "\n"), longestLine) + "\n")
		}
		b.texts = append(b.texts, cutAt(strings.TrimSuffix(text.String(), "\n"), longestEntry)+"\n")
		for _, run := range backticks().FindAllString(text.String(), -1) {
			length = max(length, len(run)+1)
		}
	}
	b.fence = strings.Repeat("`", length)
	return b
}

func cutAt(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size], "") + "…"
}

func sizeOf(texts []string) (size int) {
	for _, text := range texts {
		size += len(text) + len("\n")
	}
	return size
}

// write shows the first entries, folds those that follow, and counts those without room. It returns the room it took.
func (b block) write(out *strings.Builder, room int) (taken int) {
	fitting := 0
	open := 0
	lines := 0
	for _, text := range b.texts {
		if taken+len(text)+1 > room {
			break
		}
		taken += len(text) + 1
		fitting++
		lines += strings.Count(text, "\n")
		if lines <= openLines || fitting == 1 {
			open = fitting
		}
	}
	fmt.Fprintf(out, "\n#### %s (%d)\n", b.title, len(b.texts))
	b.writeFenced(out, b.texts[:open])
	if fitting > open {
		fmt.Fprintf(out, "\n<details><summary>%d more</summary>\n", fitting-open)
		b.writeFenced(out, b.texts[open:fitting])
		out.WriteString("\n</details>\n")
	}
	if left := len(b.texts) - fitting; left > 0 {
		fmt.Fprintf(out, "\n%d more did not fit in a comment. `varmigrate golden check --format json` gives all.\n", left)
	}
	return taken
}

func (b block) writeFenced(out *strings.Builder, texts []string) {
	language := "text"
	between := ""
	if b.isDiff {
		language = "diff"
		between = "\n"
	}
	if len(texts) > 0 {
		out.WriteString("\n" + b.fence + language + "\n" + strings.Join(texts, between) + b.fence + "\n")
	}
}
