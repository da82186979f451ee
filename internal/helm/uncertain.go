package helm

import (
	"sort"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/argo"
)

// markUncertain tells Argo's model where the rendered tree may differ from the stand-in's.
func (s *StandIn) markUncertain() {
	documents := s.yaml.Documents
	for _, document := range documents {
		markKeys(document, "")
	}
	for i, p := range s.pieces {
		if p.kind != lines && p.kind != looseLine {
			continue
		}
		g := gap{loose: p.kind == looseLine}
		g.line, g.column = s.yaml.File.Position(s.starts[i])
		if at := g.lastBefore(documents); at >= 0 {
			g.mark(documents[at])
		}
	}
}

// markKeys finds the keys that Helm computes, and those that come twice because two branches exclude each other.
func markKeys(n *yaml.Node, under string) {
	earlier := map[string]*yaml.Node{}
	for i, child := range n.Content {
		if n.Kind != yaml.MappingNode || i%2 == 0 {
			markKeys(child, under)
			continue
		}
		key := n.Content[i-1].Value
		if argo.IsUnknown(key) {
			argo.MarkOpen(n)
			if under != "labels" && under != "annotations" && under != "nodeSelector" {
				argo.MarkAdrift(child)
			}
		}
		if hidden := earlier[key]; hidden != nil {
			argo.MarkAdrift(hidden)
			argo.MarkOpen(child)
		}
		earlier[key] = child
		markKeys(child, key)
	}
}

// A gap is where Helm prints lines of its own. If it is loose, its column says nothing.
type gap struct {
	line, column int
	loose        bool
}

func (g gap) lastBefore(nodes []*yaml.Node) int {
	return sort.Search(len(nodes), func(i int) bool { return nodes[i].Line > g.line }) - 1
}

// mark follows the collections that are open at the gap, from the outermost in.
func (g gap) mark(n *yaml.Node) {
	at := g.lastBefore(n.Content)
	if at < 0 {
		if n.Kind != yaml.ScalarNode || n.Value == "" {
			argo.MarkOpen(n)
		}
		return
	}
	child := n.Content[at]
	if g.loose && child.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 && argo.IsUnknown(child.Value) {
		return
	}
	if n.Kind == yaml.MappingNode && at%2 == 0 { // the gap is between a key and its value
		value := n.Content[at+1]
		argo.MarkOpen(value)
		if !g.loose && g.column < value.Column {
			argo.MarkAdrift(value)
		}
		return
	}
	if !g.loose && g.column < n.Column {
		for _, later := range n.Content[at+1:] {
			argo.MarkAdrift(later)
		}
	}
	if !g.loose && g.column > n.Column && child.Kind == yaml.ScalarNode && child.Style == 0 && child.Value != "" {
		argo.MarkAdrift(child) // they continue its text
	}
	// Loose lines cannot close a collection that goes on after them.
	if g.column == n.Column && !g.loose || g.loose && !g.continues(child) || n.Style&yaml.FlowStyle != 0 {
		argo.MarkOpen(n)
	}
	// Lines in a mapping's own column can only add to the list under its last key.
	if g.loose || g.column != n.Column ||
		n.Kind == yaml.MappingNode && (child.Kind == yaml.SequenceNode || child.Tag == "!!null") {
		g.mark(child)
	}
}

// continues reports whether a node has content after the gap.
func (g gap) continues(n *yaml.Node) bool {
	return n.Line > g.line || len(n.Content) > 0 && g.continues(n.Content[len(n.Content)-1])
}
