package source

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// Replace puts a text in place of a node.
func (e *Editor) Replace(n *yaml.Node, text string) {
	start, end := e.Extent(n)
	e.Drop(n)
	e.Splice(start, end, text)
}

// AfterColon returns the offset after the colon that follows a key.
func (e *Editor) AfterColon(key *yaml.Node) int {
	_, end := e.Extent(key)
	return end + strings.IndexByte(e.y.File.Text[end:], ':') + 1
}

// Add puts an entry into a collection, after the node after or else at the end. In a block, further lines of the entry
// are indented with it.
func (e *Editor) Add(collection, after *yaml.Node, entry string) {
	if after == nil && len(collection.Content) > 0 {
		after = collection.Content[len(collection.Content)-1]
	}
	if after == nil {
		_, end := e.Extent(collection)
		e.Splice(end-1, end-1, entry+",")
		return
	}
	_, end := e.Extent(after)
	if e.InFlow(collection) {
		e.Splice(end, end, ", "+entry)
		return
	}
	if collection.Kind == yaml.SequenceNode {
		entry = "- " + entry
	}
	end = lineEnd(e.y.File.Text, end)
	e.Splice(end, end, strings.ReplaceAll("\n"+entry, "\n", "\n"+e.Indent(collection)))
}

// After puts a text after a value: at once in a flow collection, and otherwise at the end of its line.
func (e *Editor) After(value *yaml.Node, text string) {
	_, end := e.Extent(value)
	if !e.InFlow(e.parents[value]) {
		end = lineEnd(e.y.File.Text, end)
	}
	e.Splice(end, end, text)
}

// AddLine puts a line below a node, in its column.
func (e *Editor) AddLine(n *yaml.Node, line string) {
	e.After(n, "\n"+strings.Repeat(" ", e.twins[n].Column-1)+line)
}

// ReplaceValue gives a key a mapping of entries as its value. A comment beside the old one stays.
func (e *Editor) ReplaceValue(key *yaml.Node, entries []string) {
	value := e.valueOf(key)
	if e.InFlow(value) {
		e.Replace(value, "{"+strings.Join(entries, ", ")+"}")
		return
	}
	_, end := e.Extent(value)
	indent := "\n" + e.Indent(e.parents[key]) + "  "
	e.Drop(value)
	e.Splice(e.AfterColon(key), end, "")
	e.After(value, indent+strings.Join(entries, indent))
}

// CommentsOf returns the comments above and within an item of a list that is a key's value, and the one at the end of
// its last line.
func (e *Editor) CommentsOf(item *yaml.Node) (above []string, beside string) {
	list := e.parents[item]
	text := e.y.File.Text
	if list.Kind != yaml.SequenceNode { // a lone value stands for a list of one
		list = item
	}
	start := e.AfterColon(e.parents[list].Content[slices.Index(e.parents[list].Content, list)-1])
	_, end := e.Extent(item)
	at := slices.Index(list.Content, item)
	if at > 0 {
		_, start = e.Extent(list.Content[at-1])
		start = min(end, lineEnd(text, start))
	}
	rest := text[end:lineEnd(text, end)]
	if comment := strings.IndexByte(rest, '#'); comment >= 0 && (!e.InFlow(list) || at == len(list.Content)-1) {
		beside = rest[len(strings.TrimRight(rest[:comment], " ")):]
	}
	return e.commentsIn(start, end, item), beside
}

// RemoveKeepingComments is [Editor.Remove] for an entry whose comments stay, on lines of their own.
func (e *Editor) RemoveKeepingComments(key *yaml.Node) {
	for _, comment := range e.Remove(key) {
		if edit := &e.edits[len(e.edits)-1]; edit.Start == e.lineStart(edit.Start) {
			edit.Text += e.Indent(e.parents[key]) + comment + e.lineBreak()
		} else {
			edit.Text += comment + e.lineBreak() + e.Indent(e.parents[key])
		}
	}
}

// Prepend puts an item at the start of a list that is not empty.
func (e *Editor) Prepend(list *yaml.Node, item string) {
	start := e.y.afterProperties(e.twins[list])
	if e.InFlow(list) {
		e.Splice(start+1, start+1, item+", ")
	} else {
		e.Splice(start, start, "- "+item+"\n"+e.Indent(list))
	}
}

// Remove takes out an item of a list, or the entry of a mapping that has the key n. It returns the comments that went
// with it.
func (e *Editor) Remove(n *yaml.Node) (comments []string) {
	collection := e.parents[n]
	last := n
	text := e.y.File.Text
	index := slices.Index(collection.Content, n)
	if collection.Kind == yaml.MappingNode {
		last = collection.Content[index+1]
	}
	e.Drop(n, last)
	start, _ := e.Extent(n)
	_, end := e.Extent(last)
	if e.InFlow(collection) {
		if next := skip(text, end, " \t\r\n"); text[next] == ',' {
			end = skip(text, next+1, " ")
		}
		e.Splice(start, end, "")
		return nil
	}
	if collection.Kind == yaml.SequenceNode {
		start = strings.LastIndexByte(text[:start], '-')
	}
	end = lineEnd(text, end)
	comments = e.commentsIn(start, end, n, last)
	if strings.TrimSpace(e.Between(e.lineStart(start), start)) != "" { // it follows a dash, so the next key moves up
		end = skip(text, end, " \r\n")
	} else {
		start = e.lineStart(start)
		end = min(len(text), end+max(1, yamlBreak(text, min(end, len(text)-1))))
	}
	e.Splice(start, end, "")
	return comments
}

// commentsIn lists the comments in a part of the text, which holds no scalars but those of the nodes.
func (e *Editor) commentsIn(start, end int, nodes ...*yaml.Node) []string {
	gaps := []byte(e.Between(start, end))
	for _, root := range nodes {
		for _, n := range Scalars(root) {
			if from, to := e.Extent(n); to > start {
				copy(gaps[max(0, from-start):], strings.Repeat(" ", to-max(start, from)))
			}
		}
	}
	var comments []string
	for line := range strings.Lines(string(gaps)) {
		if at := strings.IndexByte(line, '#'); at >= 0 {
			comments = append(comments, strings.TrimSpace(line[at:]))
		}
	}
	return comments
}

// Shift indents the lines after the first of an entry, from its key to the end of its value.
func (e *Editor) Shift(key, value *yaml.Node, blanks string) {
	at, _ := e.Extent(key)
	_, end := e.Extent(value)
	for ; at < end; at++ {
		if text := e.y.File.Text; text[at] == '\n' && yamlBreak(text, at+1) == 0 {
			e.Splice(at+1, at+1, blanks)
		}
	}
}
