package source

import (
	"errors"
	"sort"
	"strings"

	"go.yaml.in/yaml/v4"
)

const blockStyles = yaml.LiteralStyle | yaml.FoldedStyle

// A layout says which bytes of the file spell each part of a scalar's value.
type layout struct {
	style      yaml.Style // 0 for plain; never has TaggedStyle
	start, end int        // with the quotes or block header, without anchor and tag
	pieces     []piece
	inFlow     bool
	block      blockLayout
	folded     string // the result of [YAML.Folded], once it is asked for
}

// A piece is the part of a value from `from` to `to`, spelled by the bytes of
// the file from start to end.
type piece struct {
	kind       pieceKind
	from, to   int
	start, end int
}

type pieceKind uint8

const (
	verbatim     pieceKind = iota
	escape                 // \n, or '' in single quotes
	lineBreak              // one or more, with the indentation after them
	continuation           // a line break after a backslash
	fresh                  // not in the file yet
)

// A place is where a scalar stands in the tree.
type place struct {
	parent *yaml.Node
	inFlow bool
}

func (l *layout) offset(i int) int {
	at := sort.Search(len(l.pieces), func(n int) bool { return l.pieces[n].to > max(i, 0) })
	switch {
	case len(l.pieces) == 0:
		return l.start
	case at == len(l.pieces):
		return l.pieces[at-1].end
	case l.pieces[at].kind == verbatim:
		return l.pieces[at].start + max(i, 0) - l.pieces[at].from
	}
	return l.pieces[at].start
}

// layout scans a scalar again, since the YAML library keeps only its start.
func (y *YAML) layout(n *yaml.Node) (*layout, error) {
	if l := y.layouts[n]; l != nil {
		return l, nil
	}
	if y.places == nil {
		y.places = make(map[*yaml.Node]place, countNodes(y.Documents))
		y.layouts = map[*yaml.Node]*layout{}
		y.recordPlaces(y.Documents, place{})
	}
	where, ok := y.places[n]
	if !ok {
		return nil, errors.New("it is not a scalar of this file")
	}
	l := &layout{style: n.Style &^ yaml.TaggedStyle, inFlow: where.inFlow}
	if l.style == 0 && n.Value == "" {
		return nil, errors.New("it has no text")
	}
	l.start = y.afterProperties(n)
	if start, ok := y.bareAt(n, l.start); ok {
		end := start + len(n.Value)
		l.end = end + start - l.start
		l.pieces = []piece{{verbatim, 0, len(n.Value), start, end}}
		y.layouts[n] = l
		return l, nil
	}
	s := scanner{text: y.File.Text, at: l.start, record: true}
	switch {
	case l.style == 0:
		s.plain(len(n.Value))
	case y.JSON:
		s.jsonString()
	case l.style&blockStyles != 0:
		l.block = s.block(l.style == yaml.FoldedStyle, y.indentOf(where.parent))
	default:
		s.quoted(l.style == yaml.DoubleQuotedStyle)
	}
	if string(s.value) != n.Value {
		return nil, errors.New("its text could not be found in the file")
	}
	l.end = s.at
	l.pieces = s.pieces
	y.layouts[n] = l
	return l, nil
}

// bareAt returns where the value of a scalar starts, if it is spelt just as it is, as most are. at is where the scalar
// starts.
func (y *YAML) bareAt(n *yaml.Node, at int) (start int, ok bool) {
	rest := y.File.Text[at:]
	special := "\n"
	switch n.Style &^ yaml.TaggedStyle {
	case 0:
	case yaml.SingleQuotedStyle:
		special = "\n'"
		at = at + 1
	case yaml.DoubleQuotedStyle:
		special = "\n\"\\"
		at = at + 1
	default:
		return 0, false
	}
	if n.Kind != yaml.ScalarNode || n.Value == "" || at > len(y.File.Text) || strings.ContainsAny(n.Value, special) {
		return 0, false
	}
	after, ok := strings.CutPrefix(y.File.Text[at:], n.Value)
	return at, ok && (special == "\n" || strings.HasPrefix(after, rest[:1]))
}

func (y *YAML) recordPlaces(nodes []*yaml.Node, where place) {
	for _, n := range nodes {
		if n.Kind == yaml.ScalarNode {
			y.places[n] = where
		}
		y.recordPlaces(n.Content, place{n, where.inFlow || n.Style&yaml.FlowStyle != 0})
	}
}

// indentOf returns the indentation of a block collection, or -1 for none.
func (y *YAML) indentOf(collection *yaml.Node) int {
	if collection == nil {
		return -1
	}
	_, column := y.lines().position(y.afterProperties(collection))
	return column - 1
}

// afterProperties returns where a node starts once its anchor and tag are skipped.
func (y *YAML) afterProperties(n *yaml.Node) int {
	text := y.File.Text
	at := y.start(n)
	limit := len(y.File.Text)
	if len(n.Content) > 0 {
		// The first key may have properties of its own.
		limit = y.start(n.Content[0])
	}
	for at < limit {
		switch c := text[at]; {
		case c == '&' && n.Anchor != "":
			at += len("&") + len(n.Anchor)
		case c == '!':
			for at < limit && !isBlank(text[at]) && yamlBreak(text, at) == 0 {
				at++
			}
		case c == '#':
			at = lineEnd(text, at)
		case isBlank(c) || yamlBreak(text, at) > 0:
			at += max(yamlBreak(text, at), 1)
		default:
			return at
		}
	}
	return min(at, limit)
}

func isBlank(c byte) bool { return c == ' ' || c == '\t' }

// skip returns the first offset from at on whose byte is not in set.
func skip(text string, at int, set string) int {
	for at < len(text) && strings.IndexByte(set, text[at]) >= 0 {
		at++
	}
	return at
}

func lineEnd(text string, at int) int {
	for at < len(text) && yamlBreak(text, at) == 0 {
		at++
	}
	return at
}
