package source

import "go.yaml.in/yaml/v4"

// PathTo lists the nodes from a root down to n, without following aliases. It returns nil if n is not there.
func PathTo(root, n *yaml.Node) []*yaml.Node {
	if root == nil || n == nil {
		return nil
	}
	if root == n {
		return []*yaml.Node{n}
	}
	for _, child := range root.Content {
		if path := PathTo(child, n); path != nil {
			return append([]*yaml.Node{root}, path...)
		}
	}
	return nil
}
