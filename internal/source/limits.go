package source

import (
	"fmt"

	"go.yaml.in/yaml/v4"
)

const (
	maxDepth = 1000
	// maxExpansion is how many nodes aliases may add to a file. A scalar counts
	// once more for every bytesPerNode of its text.
	maxExpansion = 2_000_000
	bytesPerNode = 64
)

var tooDeep = fmt.Sprintf("is nested deeper than the limit of %d levels", maxDepth)

// extent is the size and depth of a node with its aliases expanded.
type extent struct{ nodes, depth int }

type limiter struct {
	y        *YAML
	anchored map[*yaml.Node]extent
	added    int
}

func (y *YAML) checkLimits() error {
	l := limiter{y: y, anchored: map[*yaml.Node]extent{}}
	for _, root := range y.Documents {
		if _, err := l.measure(root, 0); err != nil {
			return err
		}
	}
	return nil
}

func (l *limiter) measure(n *yaml.Node, depth int) (extent, error) {
	total := extent{nodes: 1 + len(n.Value)/bytesPerNode}
	if n.Kind == yaml.AliasNode {
		var complete bool
		total, complete = l.anchored[n.Alias]
		if !complete {
			return total, l.y.ErrorAt(n, fmt.Sprintf("the alias *%s is inside the value that it stands for", n.Value))
		}
		l.added += total.nodes
		if l.added > maxExpansion {
			return total, l.y.ErrorAt(n, fmt.Sprintf("aliases expand past the limit of %d nodes", maxExpansion))
		}
	}
	if depth+total.depth > maxDepth {
		return total, l.y.ErrorAt(n, tooDeep)
	}
	if err := l.y.checkAsLibyaml(n); err != nil {
		return total, err
	}
	for _, child := range n.Content {
		e, err := l.measure(child, depth+1)
		if err != nil {
			return total, err
		}
		total = extent{total.nodes + e.nodes, max(total.depth, e.depth+1)}
	}
	if n.Anchor != "" {
		l.anchored[n] = total
	}
	return total, nil
}
