package source

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// An Editor changes the structure of a YAML file by editing its text. Its methods take the nodes of the file as it was
// parsed.
type Editor struct {
	y       *YAML
	twins   map[*yaml.Node]*yaml.Node
	parents map[*yaml.Node]*yaml.Node
	edits   []Edit
	dropped map[*yaml.Node]bool
	// keys is made when it is first needed.
	keys map[keyPlace]*yaml.Node
}

// Editor returns an editor of the file as it is after some changes to its scalars.
func (y *YAML) Editor(changes []Change) (*Editor, error) {
	after, err := y.Rewritten(changes)
	if err != nil {
		return nil, err
	}
	nodes := countNodes(y.Documents)
	e := &Editor{
		y: after, twins: make(map[*yaml.Node]*yaml.Node, nodes), parents: make(map[*yaml.Node]*yaml.Node, nodes),
		dropped: map[*yaml.Node]bool{},
	}
	e.pair(nil, y.Documents, after.Documents)
	return e, nil
}

func (e *Editor) pair(parent *yaml.Node, before, after []*yaml.Node) {
	for i, n := range before {
		e.twins[n] = after[i]
		e.parents[n] = parent
		e.pair(n, n.Content, after[i].Content)
	}
}

// Value returns a node as it is after the changes to scalars.
func (e *Editor) Value(n *yaml.Node) *yaml.Node { return e.twins[n] }

// Parent returns the collection that holds a node.
func (e *Editor) Parent(n *yaml.Node) *yaml.Node { return e.parents[n] }

// InFlow reports whether a node is a flow collection, or in one.
func (e *Editor) InFlow(n *yaml.Node) bool {
	return n != nil && (n.Style&yaml.FlowStyle != 0 || e.y.JSON || e.InFlow(e.parents[n]))
}

// Extent returns where a node's text is, with its anchor and tag.
func (e *Editor) Extent(n *yaml.Node) (start, end int) {
	y := e.y
	twin := e.twins[n]
	text := e.y.File.Text
	start = y.start(twin)
	switch twin.Kind {
	case yaml.AliasNode:
		return start, start + len("*") + len(twin.Value)
	case yaml.ScalarNode:
		l, err := y.layout(twin)
		if err != nil {
			return start, start // it is empty
		}
		return start, start + len(strings.TrimSuffix(strings.TrimSuffix(text[start:l.end], "\n"), "\r"))
	}
	end = y.afterProperties(twin)
	if len(n.Content) > 0 {
		_, end = e.Extent(n.Content[len(n.Content)-1])
	}
	if closer := map[yaml.Kind]byte{yaml.MappingNode: '}', yaml.SequenceNode: ']'}[twin.Kind]; e.InFlow(n) &&
		strings.IndexByte("{[", text[y.afterProperties(twin)]) >= 0 {
		for ; end < len(text) && text[end] != closer; end++ {
			if text[end] == '#' {
				end = lineEnd(text, end)
			}
		}
		end++
	}
	return start, min(end, len(text))
}

// Between returns a part of the text.
func (e *Editor) Between(start, end int) string { return e.y.File.Text[start:end] }

// Spelling returns a node's text.
func (e *Editor) Spelling(n *yaml.Node) string { return e.Between(e.Extent(n)) }

func (e *Editor) lineStart(at int) int {
	start := strings.LastIndexByte(e.y.File.Text[:at], '\n') + 1
	if start == 0 && strings.HasPrefix(e.y.File.Text, "\ufeff") {
		return len("\ufeff")
	}
	return start
}

// Indent returns the blanks that lead up to the column of a block collection's keys or dashes.
func (e *Editor) Indent(collection *yaml.Node) string {
	return strings.Repeat(" ", e.y.indentOf(e.twins[collection]))
}

// Splice replaces a part of the text. The nodes in it must be dropped.
func (e *Editor) Splice(start, end int, text string) {
	e.edits = append(
		e.edits,
		Edit{start, end, strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", e.lineBreak())},
	)
}

// Drop says that nodes are meant to go. Every other scalar must read back as it was.
func (e *Editor) Drop(nodes ...*yaml.Node) {
	for _, n := range nodes {
		e.dropped[e.twins[n]] = true
	}
}

// DropExcept is [Editor.Drop] for all below a node but one part, which must still read back unless it is dropped
// itself.
func (e *Editor) DropExcept(n, kept *yaml.Node) {
	if n != kept && len(n.Content) == 0 {
		e.Drop(n)
	}
	for i := 0; n != kept && i < len(n.Content); i++ {
		e.DropExcept(n.Content[i], kept)
	}
}

// KeyAt returns the key on a line that has a name and a value.
func (e *Editor) KeyAt(name string, line int, value *yaml.Node) *yaml.Node {
	if e.keys == nil {
		e.indexKeys()
	}
	return e.keys[keyPlace{name, line, value}]
}

// A keyPlace is what [Editor.KeyAt] finds a key by.
type keyPlace struct {
	name  string
	line  int
	value *yaml.Node
}

// indexKeys keeps the leftmost of the keys that are alike.
func (e *Editor) indexKeys() {
	e.keys = map[keyPlace]*yaml.Node{}
	for n := range e.parents {
		if n.Kind != yaml.MappingNode {
			continue
		}
		for pair := range slices.Chunk(n.Content, 2) {
			key := pair[0]
			place := keyPlace{key.Value, key.Line, Resolve(pair[1])}
			if known := e.keys[place]; known == nil || key.Column < known.Column {
				e.keys[place] = key
			}
		}
	}
}

func (e *Editor) valueOf(key *yaml.Node) *yaml.Node {
	return e.parents[key].Content[slices.Index(e.parents[key].Content, key)+1]
}

func (e *Editor) lineBreak() string {
	if end := strings.IndexByte(e.y.File.Text, '\n'); end > 0 && e.y.File.Text[end-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

// Result returns the edited file. It fails unless that parses and holds, in order, every scalar that was not dropped.
func (e *Editor) Result() (*YAML, error) {
	if len(e.edits) == 0 {
		return e.y, nil
	}
	text, err := Apply(e.y.File.Text, e.edits)
	var after *YAML
	if err == nil {
		after, err = e.y.parseEdited(text)
	}
	if err != nil {
		return nil, &Error{Path: e.y.File.Path, Message: fmt.Sprintf("the edited file would not parse (%v)", err)}
	}
	rest := Scalars(&yaml.Node{Content: after.Documents})
	var missing func(nodes []*yaml.Node) *yaml.Node
	missing = func(nodes []*yaml.Node) *yaml.Node {
		for _, n := range nodes {
			switch {
			case e.dropped[n]:
			case n.Kind != yaml.ScalarNode:
				if lost := missing(n.Content); lost != nil {
					return lost
				}
			default:
				at := slices.IndexFunc(
					rest,
					func(other *yaml.Node) bool { return other.Value == n.Value && other.Tag == n.Tag },
				)
				if at < 0 {
					return n
				}
				rest = rest[at+1:]
			}
		}
		return nil
	}
	if lost := missing(e.y.Documents); lost != nil {
		return nil, e.y.ErrorAt(lost, "the edited file would not read back as intended here")
	}
	return after, nil
}
