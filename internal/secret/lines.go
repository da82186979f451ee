package secret

import (
	"math"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/varmigrate/varmigrate/internal/source"
)

// Lines are the numbers of some of a file's lines, in order.
type Lines []int

func (l Lines) anyIn(first, last int) bool {
	at, _ := slices.BinarySearch(l, first)
	return at < len(l) && l[at] <= last
}

// nodesIn finds the scalars that may have a part on one of the lines, and the nodes that may lead to them. The parser
// says only where a scalar starts, so each is taken to go on until the next does.
func (l Lines) nodesIn(parsed *source.YAML) map[*yaml.Node]bool {
	found := map[*yaml.Node]bool{}
	var last *yaml.Node
	endLast := func(line int) {
		if last != nil && l.anyIn(last.Line, max(last.Line, line)) {
			found[last] = true
		}
	}
	for _, document := range parsed.Documents {
		source.EachScalar(document, func(n *yaml.Node) {
			if n.Value != "" { // an empty one may have no place of its own
				endLast(n.Line)
				last = n
			}
		})
	}
	endLast(math.MaxInt)
	for _, document := range parsed.Documents {
		addHolders(found, document)
	}
	return found
}

// addHolders adds the collections at and below a node that hold one of some nodes, or an alias, which may stand for
// one. It reports whether the node itself is among them.
func addHolders(nodes map[*yaml.Node]bool, n *yaml.Node) bool {
	holds := n.Kind == yaml.AliasNode || nodes[n]
	for _, child := range n.Content {
		holds = addHolders(nodes, child) || holds
	}
	if holds {
		nodes[n] = true
	}
	return holds
}

// hasOnlyCommonBreaks reports whether each line of a text ends in a line feed, so that YAML numbers the lines as all
// other code does.
func hasOnlyCommonBreaks(text string) bool {
	return strings.Count(text, "\r") == strings.Count(text, "\r\n") && !source.HasUnicodeBreak(text)
}
