package source

import (
	"iter"
	"slices"

	"go.yaml.in/yaml/v4"
)

// Resolve returns the node that an alias stands for, and any other as it is.
func Resolve(n *yaml.Node) *yaml.Node {
	if n != nil && n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// Get follows keys through nested mappings, and returns nil if one is missing.
// Of two equal keys in a mapping, the last wins.
func Get(n *yaml.Node, keys ...string) *yaml.Node {
	n = Resolve(n)
	for _, key := range keys {
		n = lookup(n, key)
	}
	return n
}

func lookup(mapping *yaml.Node, name string) *yaml.Node {
	content := contentOf(mapping, yaml.MappingNode)
	for i := len(content) - 2; i >= 0; i -= 2 {
		if key := Resolve(content[i]); key.Kind == yaml.ScalarNode && key.Value == name && !isMerge(key) {
			return Resolve(content[i+1])
		}
	}
	for _, base := range merged(content) {
		if value := lookup(base, name); value != nil {
			return value
		}
	}
	return nil
}

// Text returns the value of a scalar, and "" for anything else.
func Text(n *yaml.Node) string {
	n = Resolve(n)
	if n != nil && n.Kind == yaml.ScalarNode {
		return n.Value
	}
	return ""
}

// IsVaulted reports whether a node has one of the tags of a value that ansible-vault has encrypted.
func IsVaulted(n *yaml.Node) bool { return n.Tag == "!vault" || n.Tag == "!vault-encrypted" }

// Items returns the resolved items of a sequence, and nil for anything else.
func Items(n *yaml.Node) []*yaml.Node {
	items := slices.Clone(contentOf(n, yaml.SequenceNode))
	for i, item := range items {
		items[i] = Resolve(item)
	}
	return items
}

// Pairs yields the resolved keys and values of a mapping: all its own in
// order, and then those that << brings in and nothing overrides.
func Pairs(n *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		yieldPairs(n, nil, yield)
	}
}

func yieldPairs(mapping *yaml.Node, hidden map[string]bool, yield func(key, value *yaml.Node) bool) bool {
	content := contentOf(mapping, yaml.MappingNode)
	for i := 0; i+1 < len(content); i += 2 {
		key := Resolve(content[i])
		if !isMerge(key) && !hidden[key.Value] && !yield(key, Resolve(content[i+1])) {
			return false
		}
	}
	bases := merged(content)
	if hidden == nil {
		if len(bases) == 0 {
			return true
		}
		hidden = map[string]bool{}
	}
	for i := 0; i < len(content); i += 2 {
		if key := Resolve(content[i]); key.Kind == yaml.ScalarNode && !isMerge(key) {
			hidden[key.Value] = true
		}
	}
	for _, base := range bases {
		if !yieldPairs(base, hidden, yield) {
			return false
		}
	}
	return true
}

// merged returns the mappings that the << keys bring in, the strongest first.
func merged(content []*yaml.Node) (bases []*yaml.Node) {
	for i := len(content) - 2; i >= 0; i -= 2 {
		if !isMerge(content[i]) {
			continue
		}
		if value := Resolve(content[i+1]); value.Kind == yaml.SequenceNode {
			bases = append(bases, value.Content...)
		} else {
			bases = append(bases, value)
		}
	}
	return bases
}

func isMerge(key *yaml.Node) bool { return key.Tag == "!!merge" }

func contentOf(n *yaml.Node, kind yaml.Kind) []*yaml.Node {
	n = Resolve(n)
	if n != nil && n.Kind == kind {
		return n.Content
	}
	return nil
}

// Scalars lists the scalars at and below a node in order, without following aliases.
func Scalars(n *yaml.Node) (all []*yaml.Node) {
	EachScalar(n, func(scalar *yaml.Node) { all = append(all, scalar) })
	return all
}

// EachScalar visits what [Scalars] lists.
func EachScalar(n *yaml.Node, visit func(*yaml.Node)) {
	if n.Kind == yaml.ScalarNode {
		visit(n)
	}
	for _, child := range n.Content {
		EachScalar(child, visit)
	}
}

// Key returns the key of a mapping's own entry, and its value with no alias resolved. Both are nil if there is none.
func Key(mapping *yaml.Node, name string) (key, value *yaml.Node) {
	for i := len(contentOf(mapping, yaml.MappingNode)) - 2; i >= 0; i -= 2 {
		if content := Resolve(mapping).Content; content[i].Value == name {
			return content[i], content[i+1]
		}
	}
	return nil, nil
}

func countNodes(nodes []*yaml.Node) int {
	count := len(nodes)
	for _, n := range nodes {
		count += countNodes(n.Content)
	}
	return count
}
