package source

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

const contextLines = 3

// Diff returns a unified diff from the file's text to newText, in the form
// that git apply accepts. It is empty if they are the same.
func (f *File) Diff(newText string) string {
	if newText == f.Text {
		return ""
	}
	before := linesOf(f.Text)
	after := linesOf(newText)
	var out strings.Builder
	path := filepath.ToSlash(filepath.Clean(f.Path))
	fmt.Fprintf(&out, "--- %s\n+++ %s\n", diffLabel("a/"+path), diffLabel("b/"+path))
	differences := compare(before, after)
	out.Grow(sizeOf(differences, before, after))
	for rest := differences; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].oldStart-rest[n-1].oldEnd <= 2*contextLines {
			n++
		}
		writeHunk(&out, before, after, rest[:n])
		rest = rest[n:]
	}
	return out.String()
}

func linesOf(text string) []string {
	return slices.AppendSeq(make([]string, 0, strings.Count(text, "\n")+1), strings.Lines(text))
}

// sizeOf gives about the size of a diff, so that it need not be copied as it grows.
func sizeOf(differences []difference, before, after []string) (size int) {
	done := 0
	for _, d := range differences {
		end := min(d.oldEnd+contextLines, len(before))
		old := before[max(done, d.oldStart-contextLines):max(done, end)]
		for _, lines := range [][]string{old, after[d.newStart:d.newEnd]} {
			for _, line := range lines {
				size += len(line) + 1
			}
		}
		done = end
		size = size + len("@@ -1000,10 +1000,10 @@\n")
	}
	return size
}

func writeHunk(out *strings.Builder, before, after []string, hunk []difference) {
	first := hunk[0]
	last := hunk[len(hunk)-1]
	above := min(contextLines, first.oldStart)
	below := min(contextLines, len(before)-last.oldEnd)
	fmt.Fprintf(out, "@@ -%s +%s @@\n",
		hunkRange(first.oldStart-above, last.oldEnd+below), hunkRange(first.newStart-above, last.newEnd+below))
	done := first.oldStart - above
	for _, d := range hunk {
		writeLines(out, ' ', before[done:d.oldStart])
		writeLines(out, '-', before[d.oldStart:d.oldEnd])
		writeLines(out, '+', after[d.newStart:d.newEnd])
		done = d.oldEnd
	}
	writeLines(out, ' ', before[done:done+below])
}

func hunkRange(start, end int) string {
	switch end - start {
	case 0:
		return fmt.Sprintf("%d,0", start)
	case 1:
		return fmt.Sprint(start + 1)
	}
	return fmt.Sprintf("%d,%d", start+1, end-start)
}

func writeLines(out *strings.Builder, sign byte, lines []string) {
	for _, line := range lines {
		out.WriteByte(sign)
		out.WriteString(line)
		if !strings.HasSuffix(line, "\n") {
			out.WriteString("\n\\ No newline at end of file\n")
		}
	}
}

// diffLabel spells a path as git does: quoted as in C if it has odd
// characters, and ended by a tab if it has spaces.
func diffLabel(path string) string {
	var escaped strings.Builder
	for _, c := range []byte(path) {
		switch {
		case c == '"' || c == '\\':
			escaped.Write([]byte{'\\', c})
		case c < ' ' || c == 0x7f:
			fmt.Fprintf(&escaped, `\%03o`, c)
		default:
			escaped.WriteByte(c)
		}
	}
	switch {
	case escaped.Len() > len(path):
		return `"` + escaped.String() + `"`
	case strings.Contains(path, " "):
		return path + "\t"
	}
	return path
}
