package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/varmigrate/varmigrate/golden"
	"github.com/varmigrate/varmigrate/internal/lazy"
)

const (
	// commentLimit is GitHub's. Bytes are counted, which are never fewer than its characters.
	commentLimit = 65_536
	// frameSize is enough for what stands around one section's entries.
	frameSize    = 400
	longestEntry = 1_000
)

// GoldenMarkdown writes a report as a comment on a pull request. Users' text stands only in fenced blocks, where
// nothing is markup.
func GoldenMarkdown(w io.Writer, r *golden.Report) error {
	g := newGoldenText(r)
	var out strings.Builder
	out.WriteString("<!-- varmigrate golden -->\n### What this change does\n\n" + g.verdict() + "\n\n")
	sections := slices.DeleteFunc(g.sections(), func(s section) bool { return len(s.entries) == 0 })
	if len(sections) > 0 {
		out.WriteString("| Kind | Count |\n|---|--:|\n")
	}
	sizes := make([]int, len(sections))
	fences := make([]string, len(sections))
	room := commentLimit - frameSize
	for i, s := range sections {
		fmt.Fprintf(&out, "| %s | %d |\n", s.title, len(s.entries))
		for j, entry := range s.entries {
			if len(entry) > longestEntry {
				entry = strings.ToValidUTF8(entry[:longestEntry], "") + "…"
			}
			s.entries[j] = entry + "\n"
			sizes[i] = sizes[i] + len(entry) + 1
		}
		fences[i] = fenceFor(s.entries)
		room -= frameSize + 2*len(fences[i])
	}
	room -= out.Len()
	for i, s := range sections {
		// The first sections matter most, but each later one keeps a little room.
		share := room
		shown := 0
		for _, size := range sizes[i+1:] {
			share -= min(size, 2*longestEntry)
		}
		for ; shown < len(s.entries) && len(s.entries[shown]) <= share; shown++ {
			share = share - len(s.entries[shown])
			room = room - len(s.entries[shown])
		}
		fmt.Fprintf(
			&out,
			"\n<details><summary>%s (%d)</summary>\n\n%stext\n%s%[3]s\n",
			s.title,
			len(s.entries),
			fences[i],
			strings.Join(s.entries[:shown], ""),
		)
		out.WriteString("\n</details>\n")
		if left := len(s.entries) - shown; left > 0 {
			verb := "are"
			if left == 1 {
				verb = "is"
			}
			fmt.Fprintf(
				&out,
				"\n%d more %s left out, to fit a comment. `varmigrate golden check --format json` gives all.\n",
				left,
				verb,
			)
		}
	}
	if advice := g.advice(); advice != "" {
		out.WriteString("\n" + advice + "\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

var backticks = lazy.Regexp("`+")

// fenceFor is longer than any run of backticks in the entries, so that none can close the block.
func fenceFor(entries []string) string {
	length := 3
	for _, run := range backticks().FindAllString(strings.Join(entries, ""), -1) {
		length = max(length, len(run)+1)
	}
	return strings.Repeat("`", length)
}
