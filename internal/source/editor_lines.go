package source

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// In this file an entry is given by its key if it is a mapping's, and by its item if it is a list's.

// LineEnd returns where the line that holds an offset ends, before its line break.
func (e *Editor) LineEnd(at int) int { return lineEnd(e.y.File.Text, at) }

// EndOfLineAbove returns where the line before a node's first line ends.
func (e *Editor) EndOfLineAbove(n *yaml.Node) int {
	start, _ := e.Extent(n)
	above := e.Between(0, e.lineStart(start))
	return len(strings.TrimSuffix(strings.TrimSuffix(above, "\n"), "\r"))
}

// WrittenValue returns the value of a key, or the alias that stands for it.
func (e *Editor) WrittenValue(key *yaml.Node) *yaml.Node { return e.valueOf(key) }

// EntryEnd returns where the text of an entry ends.
func (e *Editor) EntryEnd(entry *yaml.Node) int {
	if e.parents[entry].Kind != yaml.MappingNode {
		_, end := e.Extent(entry)
		return end
	}
	_, end := e.Extent(e.valueOf(entry))
	return max(end, e.AfterColon(entry))
}

// CommentAfter returns the comment on the rest of a line, with the blanks before it. No scalar may be left on the line.
func (e *Editor) CommentAfter(at int) string {
	rest := e.Between(at, e.LineEnd(at))
	sign := strings.IndexByte(rest, '#')
	if sign < 0 {
		return ""
	}
	return rest[len(strings.TrimRight(rest[:sign], " \t")):]
}

// CommentsWithin lists the comments between a node's start and its end.
func (e *Editor) CommentsWithin(n *yaml.Node) []string {
	start, end := e.Extent(n)
	return e.commentsIn(start, end, n)
}

// LinesAbove returns the blank lines and comments that lead up to an entry of a block collection which is a key's
// value. They start at an offset, which is the end of the line before them.
func (e *Editor) LinesAbove(entry *yaml.Node) (start int, lines []string) {
	collection := e.parents[entry]
	switch at := slices.Index(collection.Content, entry); {
	case at == 0:
		siblings := e.parents[collection].Content
		start = e.AfterColon(siblings[slices.Index(siblings, collection)-1])
	case collection.Kind == yaml.MappingNode:
		start = e.EntryEnd(collection.Content[at-2])
	default:
		start = e.EntryEnd(collection.Content[at-1])
	}
	start = e.LineEnd(start)
	between := e.Between(start, max(start, e.EndOfLineAbove(entry)))
	for _, line := range strings.Split(between, "\n")[1:] {
		if code := strings.TrimSpace(line); code == "" || code[0] == '#' {
			lines = append(lines, strings.TrimSuffix(line, "\r"))
		}
	}
	return start, lines
}

// RemoveEntries takes some entries out of a mapping, and leaves no line, comma or blank of theirs. Comments stay.
func (e *Editor) RemoveEntries(mapping *yaml.Node, keys ...*yaml.Node) {
	leading := 0
	for leading < len(mapping.Content) && slices.Contains(keys, mapping.Content[leading]) {
		leading += 2
	}
	if leading > 0 {
		e.removeLeading(mapping, leading)
	}
	for at := leading; at < len(mapping.Content); at += 2 {
		if slices.Contains(keys, mapping.Content[at]) {
			e.removeLater(mapping, at)
		}
	}
}

// removeLeading lets the first key that stays take the place of those before it, which may be behind a dash.
func (e *Editor) removeLeading(mapping *yaml.Node, count int) {
	removed := mapping.Content[:count]
	start, _ := e.Extent(removed[0])
	end := e.EntryEnd(removed[count-2])
	if count < len(mapping.Content) {
		end, _ = e.Extent(mapping.Content[count])
	} else if next := skip(e.y.File.Text, end, " \t\r\n"); e.InFlow(mapping) && e.y.File.Text[next] == ',' {
		end = next + 1
	}
	var comments strings.Builder
	for _, comment := range e.commentsIn(start, end, removed...) {
		if e.InFlow(mapping) {
			comments.WriteString(" ")
		}
		comments.WriteString(comment + "\n" + strings.Repeat(" ", e.twins[removed[0]].Column-1))
	}
	e.Drop(removed...)
	e.Splice(start, end, comments.String())
}

func (e *Editor) removeLater(mapping *yaml.Node, at int) {
	key := mapping.Content[at]
	value := mapping.Content[at+1]
	start, _ := e.Extent(key)
	end := e.EntryEnd(key)
	if e.InFlow(mapping) {
		previous := e.EntryEnd(mapping.Content[at-2])
		comments := e.commentsIn(previous, end, key, value)
		var kept strings.Builder
		for _, comment := range comments {
			kept.WriteString(" " + comment + "\n" + strings.Repeat(" ", e.twins[key].Column-1))
		}
		e.Drop(key, value)
		e.Splice(previous, end, kept.String())
		return
	}
	var kept strings.Builder
	for _, comment := range e.commentsIn(start, e.LineEnd(end), key, value) {
		kept.WriteString("\n" + e.Indent(mapping) + comment)
	}
	e.Drop(key, value)
	e.Splice(e.EndOfLineAbove(key), e.LineEnd(end), kept.String())
}

// CommentBelow returns where the next line after an offset ends that is not blank, if that is a comment with at least
// some indentation.
func (e *Editor) CommentBelow(at, indent int) (end int, found bool) {
	text := e.y.File.Text
	next := skip(text, e.LineEnd(at), " \t\r\n")
	if next >= len(text) || text[next] != '#' || next-e.lineStart(next) < indent {
		return at, false
	}
	return e.LineEnd(next), true
}
